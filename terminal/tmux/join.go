package tmux

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/term"

	"botmux/terminal"
)

// Below this size a CLI starts to leave out the hints by which its state is read.
const (
	minCols = 80
	minRows = 24
)

// Join shows a session's pane in the person's own terminal, of type termName,
// until they detach. Meanwhile the pane takes that terminal's size.
func (s *Server) Join(ctx context.Context, id string, tty *os.File, termName string) error {
	p, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // a closed window must still restore the size
	defer stop()
	fit := func() {
		if cols, rows, err := term.GetSize(int(tty.Fd())); err == nil {
			p.resize(ctx, max(cols, minCols), max(rows, minRows))
		}
	}
	fit()
	defer p.resize(context.WithoutCancel(ctx), terminal.Cols, terminal.Rows)

	// The bare environment has no TMUX, so this works inside another tmux too.
	cmd := p.client.command(ctx, "attach-session", "-t", p.id)
	cmd.Env = append(cmd.Env, "TERM="+termName)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // lets tmux restore the terminal
	cmd.WaitDelay = commandTimeout
	detached := make(chan error, 1)
	go func() { detached <- cmd.Run() }()
	for {
		select {
		case <-resized:
			fit()
		case err := <-detached:
			if err != nil && ctx.Err() == nil {
				return fmt.Errorf("tmux attach-session: %w", err)
			}
			return nil
		}
	}
}

// resize is a courtesy: at any size tmux shows the part around the cursor.
func (p *ownPane) resize(ctx context.Context, cols, rows int) {
	_ = p.ifThis(ctx, "resize-window", "-x "+strconv.Itoa(cols)+" -y "+strconv.Itoa(rows))
}
