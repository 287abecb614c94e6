package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"botmux/control"
	"botmux/lark/api"
	"botmux/store/config"
)

const (
	startTimeout = 60 * time.Second
	stopTimeout  = 30 * time.Second
	pollInterval = 10 * time.Millisecond
	maxOutput    = 1 << 20
)

// Start returns once a new daemon answers.
func (s *Service) Start(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := s.launch(ctx, cancel); err != nil {
		return err
	}
	_, err := control.GetStatus.Call(ctx, control.NewClient(s.home, startTimeout), api.None{})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("the daemon did not come up; see `botmux logs` and %s", s.output())
}

func (s *Service) launch(ctx context.Context, ended func(error)) error {
	if !s.managed(ctx) {
		return s.detach(ctx, ended)
	}
	// A session's environment is not the user's, and must not be recorded.
	if !s.home.InSession() {
		if err := s.install(ctx); err != nil {
			return err
		}
	}
	return s.manager.start(ctx)
}

func (s *Service) detach(ctx context.Context, ended func(error)) error {
	output, start, err := openOutput(s.output())
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), s.self, "run", "--quiet")
	cmd.Dir, cmd.Env = "/", environ(daemonEnv(s.home))
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		err := cmd.Wait()
		all, _ := os.ReadFile(s.output())
		said := strings.TrimPrefix(strings.TrimSpace(string(all[min(start, int64(len(all))):])), "botmux: ")
		ended(fmt.Errorf("the daemon did not start (%w): %s", err, said))
	}()
	return nil
}

// openOutput returns the file and where new output will begin.
func openOutput(path string) (*os.File, int64, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, 0, err
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxOutput {
		flags |= os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, 0, err
	}
	end, _ := file.Seek(0, io.SeekEnd)
	return file, end, nil
}

// daemonEnv leaves out the terminal and the service in which the command runs.
// What a session added is left out of the CLIs' environment by package shellenv.
func daemonEnv(home config.Home) map[string]string {
	env := maps.Clone(home.Env)
	env["BOTMUX_HOME"] = home.Dir
	for _, key := range []string{"TMUX", "TMUX_PANE", "NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID", "INVOCATION_ID"} {
		delete(env, key)
	}
	return env
}

// Stop returns once the daemon has gone, whoever started it. The CLIs in tmux go on.
func (s *Service) Stop(ctx context.Context) error {
	if s.managed(ctx) {
		if err := s.manager.stop(ctx); err != nil {
			return err
		}
	}
	pid, running := control.Running(s.home)
	if !running {
		return nil
	}
	if pid == 0 {
		return errors.New("the daemon runs in another container; stop it there")
	}
	// Every message is on disk, so a daemon that hangs can be killed.
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("stop the daemon (pid %d): %w", pid, err)
		}
		gone := await(ctx, stopTimeout, func() bool {
			holder, running := control.Running(s.home)
			return !running || holder != pid
		})
		if gone || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return fmt.Errorf("the daemon (pid %d) does not stop", pid)
}

func await(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(pollInterval) {
		if done() {
			return true
		}
	}
	return false
}

// RenewSignal tells `botmux run` to stop and then run its binary anew, in the
// same process and with the environment that it began with.
const RenewSignal = syscall.SIGUSR2

// Renew restarts a running daemon in place. It is for a caller inside a
// session, whose environment is unfit for a daemon and who may not outlive this one.
func (s *Service) Renew(ctx context.Context) error {
	client := control.NewClient(s.home, startTimeout)
	before, err := control.GetStatus.Call(ctx, client, api.None{})
	if err != nil {
		return err
	}
	if err := syscall.Kill(before.PID, RenewSignal); err != nil {
		return fmt.Errorf("signal the daemon (pid %d): %w", before.PID, err)
	}
	if !await(ctx, startTimeout, func() bool {
		after, err := control.GetStatus.Call(ctx, client, api.None{})
		return err == nil && !after.Started.Equal(before.Started)
	}) {
		return fmt.Errorf("the daemon did not come back; see `botmux logs` and %s", s.output())
	}
	return nil
}
