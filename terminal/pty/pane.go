package pty

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"botmux/terminal"
	"botmux/terminal/process"
)

// lastWordsWait is how long output is awaited after the exit, if a child keeps the terminal open.
const lastWordsWait = 2 * time.Second

type pane struct {
	cmd     *exec.Cmd
	tty     *os.File
	forget  func()
	running sync.WaitGroup
	writing sync.Mutex

	mu       sync.Mutex
	emulator *emulator // nil once the pane is gone
	exit     *terminal.Exit
	watchers map[*func()]struct{}
}

func start(spec terminal.Spec) (*pane, error) {
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir, cmd.Env = spec.Dir, spec.Environ("xterm-256color")
	tty, err := process.StartInTerminal(cmd, terminal.Cols, terminal.Rows)
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", spec.Argv[0], err)
	}
	p := &pane{cmd: cmd, tty: tty, emulator: newEmulator(), watchers: map[*func()]struct{}{}}
	replies, drained := p.emulator.replies, make(chan struct{})
	p.running.Go(func() {
		for reply := range replies {
			_ = p.write(context.Background(), reply) // lost only on a program that does not read
		}
	})
	p.running.Go(func() {
		defer close(drained)
		p.drain()
	})
	p.running.Go(func() { p.await(drained) })
	return p, nil
}

func (p *pane) drain() {
	buf := make([]byte, 4096)
	for {
		n, err := p.tty.Read(buf)
		if err != nil {
			return
		}
		p.change(func() {
			if p.emulator != nil {
				p.emulator.write(buf[:n])
			}
		})
	}
}

func (p *pane) await(drained <-chan struct{}) {
	_ = p.cmd.Wait() // the state says more
	select {
	case <-drained:
	case <-time.After(lastWordsWait):
	}
	exit := &terminal.Exit{Status: p.cmd.ProcessState.ExitCode()}
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit = terminal.ExitBySignal(status.Signal())
	}
	p.change(func() { p.exit = exit })
}

func (p *pane) change(apply func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	apply()
	for changed := range p.watchers {
		(*changed)()
	}
}

// look calls read with the pane locked, unless the pane is gone.
func (p *pane) look(read func(*emulator)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.emulator == nil {
		return terminal.ErrGone
	}
	read(p.emulator)
	return nil
}

func (p *pane) PID() int { return p.cmd.Process.Pid }

func (p *pane) Screen(context.Context) (screen terminal.Screen, err error) {
	err = p.look(func(e *emulator) {
		picture := e.picture()
		screen = terminal.Screen{Title: e.title, Width: picture.Cols, CursorX: picture.CursorX, CursorY: picture.CursorY, Exit: p.exit}
		screen.Lines, screen.Solid = terminal.Unstyle(picture.Rows)
	})
	return screen, err
}

func (p *pane) Scrollback(_ context.Context, n int) (rows []string, err error) {
	err = p.look(func(e *emulator) { rows = e.scrollback(n) })
	return rows, err
}

func (p *pane) History(ctx context.Context, n int) ([]string, error) {
	rows, err := p.Scrollback(ctx, n)
	lines, _ := terminal.Unstyle(rows)
	return terminal.TrimBlank(joinWrapped(lines)), err
}

func (p *pane) Watch(changed func()) (stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchers[&changed] = struct{}{}
	if p.exit != nil {
		changed()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watchers, &changed)
	}
}

func (p *pane) Kill(ctx context.Context) error {
	var exited bool
	if gone := p.look(func(*emulator) { exited = p.exit != nil }) != nil; gone {
		return nil
	}
	if err := process.EndSession(ctx, p.PID(), exited); err != nil {
		return err
	}
	p.forget()
	_ = p.tty.Close()
	p.change(func() {
		if p.emulator != nil {
			p.emulator.close()
			p.emulator = nil
		}
	})
	p.running.Wait()
	return nil
}
