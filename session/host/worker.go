package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/sys/unix"

	"botmux/session/backoff"
	"botmux/store/config"
)

const (
	// A worker needs keep-alives only to end when its daemon has vanished for good.
	workerKeepAlive = 10 * time.Minute
	// An earlier worker has fenceGrace to end by itself, and fenceLimit to be gone.
	fenceGrace = time.Second
	fenceLimit = 30 * time.Second
)

// Worker is the far end of a link.
type Worker struct {
	Here
	Version string
	// Setup is called before any other call is served, and again when the daemon's configuration changes.
	Setup    func(Setup)
	Ops      []Served
	Handlers map[string]Handler
	// Connected, if set, is given the way back to the daemon before any call is served.
	Connected func(*Link)
}

// Serve answers the daemon at the other end of conn, until it or ctx ends.
func (w Worker) Serve(ctx context.Context, conn io.ReadWriteCloser) error {
	setup := setupOp
	setup.Run = func(_ context.Context, _ Here, setup Setup) (About, error) {
		w.Setup(setup)
		return About{Version: w.Version, Platform: Platform, Home: w.Home.Dir, UserDir: w.Home.UserDir()}, nil
	}
	ops := map[string]Handler{}
	for _, op := range append([]Served{setup}, w.Ops...) {
		name, handler := op.Handler(w.Here)
		if ops[name] != nil || w.Handlers[name] != nil {
			return errors.Join(errors.New("two ops are called "+name), conn.Close())
		}
		ops[name] = handler
	}
	link, err := newLink(ctx, "of the daemon", conn, workerKeepAlive, yamux.Server)
	if err != nil {
		return err
	}
	if w.Connected != nil {
		w.Connected(link)
	}
	err = link.serve(w.Log, math.MaxInt64, func(name string) Handler {
		if handler := ops[name]; handler != nil {
			return handler
		}
		return w.Handlers[name]
	})
	w.Log.Info("the link has ended", "why", err)
	return nil
}

// Fence makes this process the home's only worker until the file is closed. An earlier one may hang on a link that is
// half dead, and still get jobs from it, so it is ended, and this waits until it is gone.
func Fence(ctx context.Context, home config.Home) (*os.File, error) {
	if err := config.PrivateDir(home.RunDir()); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(home.RunDir(), "worker.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	var asked int32
	for began := time.Now(); time.Since(began) < fenceLimit && ctx.Err() == nil; backoff.Sleep(ctx, 5*time.Millisecond) {
		err = unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
		if err == nil {
			return file, nil
		} else if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) {
			break
		}
		holder := unix.Flock_t{Type: unix.F_WRLCK}
		switch {
		case unix.FcntlFlock(file.Fd(), unix.F_GETLK, &holder) != nil || holder.Type == unix.F_UNLCK || holder.Pid <= 0: // the last: not on this machine, or in another container
		case holder.Pid != asked:
			asked = holder.Pid
			_ = syscall.Kill(int(holder.Pid), syscall.SIGTERM)
		case time.Since(began) > fenceGrace:
			_ = syscall.Kill(int(holder.Pid), syscall.SIGKILL)
		}
	}
	_ = file.Close()
	return nil, fmt.Errorf("cannot lock %s; if another worker holds it, end that one: %w", file.Name(), errors.Join(err, ctx.Err()))
}
