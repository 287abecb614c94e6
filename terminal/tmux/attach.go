package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"botmux/terminal"
	"botmux/terminal/process"
)

// maxBacklog is how far a viewer may fall behind. tmux would queue without limit
// for a client that is not read, so ours always is.
const maxBacklog = 1 << 20

// errResized ends a view when `botmux attach` gives the window another size.
var errResized = errors.New("the window was resized")

// An attachment is a tmux client in a pty of the window's size. tmux draws the
// screen and its modes for it, and keeps the CLI's terminal queries to itself.
type attachment struct {
	pane       *ownPane
	cmd        *exec.Cmd
	tty        *os.File
	cols, rows int
	ready      chan struct{} // there is output, or err
	drained    chan struct{}
	stirred    chan struct{} // the window may have another size
	unwatch    func()

	mu      sync.Mutex
	backlog []byte
	err     error
}

func (p *ownPane) windowSize(ctx context.Context) (cols, rows int, err error) {
	f, _, err := p.capture(ctx, []string{"#{window_width}", "#{window_height}"}, "-E", "0")
	if err != nil {
		return 0, 0, err
	}
	return number(f[0]), number(f[1]), nil
}

func (p *ownPane) Attach(ctx context.Context) (terminal.View, error) {
	cols, rows, err := p.windowSize(ctx)
	if err != nil {
		return nil, err
	}
	cmd := p.client.command(context.WithoutCancel(ctx), "attach-session", "-f", "ignore-size", "-t", p.id)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	tty, err := process.StartInTerminal(cmd, cols, rows)
	if err != nil {
		return nil, fmt.Errorf("tmux attach-session: %w", err)
	}
	a := &attachment{
		pane: p, cmd: cmd, tty: tty, cols: cols, rows: rows,
		ready: make(chan struct{}, 1), drained: make(chan struct{}), stirred: make(chan struct{}, 1),
	}
	a.unwatch = p.Watch(func() { terminal.Nudge(a.stirred) })
	go a.drain()
	return a, nil
}

func (a *attachment) drain() {
	defer close(a.drained)
	buf := make([]byte, 32<<10)
	for {
		n, err := a.tty.Read(buf)
		a.mu.Lock()
		switch {
		case a.err != nil:
		case err != nil:
			a.err = fmt.Errorf("tmux detached the viewer: %w", err)
		case len(a.backlog)+n > maxBacklog:
			a.backlog, a.err = nil, terminal.ErrTooSlow
			_ = a.cmd.Process.Kill()
		default:
			a.backlog = append(a.backlog, buf[:n]...)
		}
		a.mu.Unlock()
		terminal.Nudge(a.ready)
		if err != nil {
			return
		}
	}
}

func (a *attachment) Next(ctx context.Context) (terminal.Frame, error) {
	for {
		a.mu.Lock()
		data, err := a.backlog, a.err
		a.backlog = nil
		a.mu.Unlock()
		if len(data) > 0 {
			return terminal.Frame{Cols: a.cols, Rows: a.rows, Data: data}, nil
		}
		if err != nil {
			return terminal.Frame{}, err
		}
		select {
		case <-ctx.Done():
			return terminal.Frame{}, ctx.Err()
		case <-a.ready:
		case <-a.stirred:
			if cols, rows, err := a.pane.windowSize(ctx); err == nil && (cols != a.cols || rows != a.rows) {
				return terminal.Frame{}, errResized
			}
		}
	}
}

func (a *attachment) Send(_ context.Context, input []byte) error {
	_, err := a.tty.Write(input)
	return err
}

func (a *attachment) Close() {
	a.unwatch()
	_ = a.cmd.Process.Kill()
	_ = a.tty.Close()
	_ = a.cmd.Wait()
	<-a.drained
}
