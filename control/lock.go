package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"botmux/store/config"
)

const (
	// predecessorWait covers a daemon that has been killed but is not yet gone.
	predecessorWait = 500 * time.Millisecond
	lockRetry       = 10 * time.Millisecond
)

func lockPath(home config.Home) string { return filepath.Join(home.RunDir(), "daemon.lock") }

// Lock makes this process the home's only daemon until the file is closed.
// The kernel keeps the lock and knows its holder, so there is no pid file to go stale.
func Lock(ctx context.Context, home config.Home) (*os.File, error) {
	if err := config.PrivateDir(home.RunDir()); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(lockPath(home), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(predecessorWait); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(lockRetry) {
		if err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err == nil {
			return file, nil
		}
	}
	_ = file.Close()
	if pid, running := Running(home); running {
		return nil, fmt.Errorf("botmux is already running in %s (pid %d), and Feishu would share the messages out between the two; "+
			"use `botmux restart`, or set another BOTMUX_HOME", home.Dir, pid)
	}
	return nil, fmt.Errorf("lock %s: %w", lockPath(home), errors.Join(err, ctx.Err()))
}

// Running returns the pid of the home's daemon, or 0 if it runs in another pid
// namespace. The daemon's own process must not ask: that would release its lock.
func Running(home config.Home) (pid int, running bool) {
	file, err := os.Open(lockPath(home))
	if err != nil {
		return 0, false
	}
	defer func() { _ = file.Close() }()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) != nil || lock.Type == unix.F_UNLCK {
		return 0, false
	}
	return max(int(lock.Pid), 0), true
}
