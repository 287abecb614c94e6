package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"botmux/session"
)

// leaveTmux undoes what tmux has set in a terminal, for when it cannot do so itself: the other screen, the mouse, pastes and the cursor.
const leaveTmux = "\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[?25h\x1b[m"

// joinAfar is attach for a session on another machine. It goes through the daemon's link, so it needs no terminal from the transport.
func (app *App) joinAfar(ctx context.Context, id string, tty *os.File) error {
	before, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(tty.Fd()), before) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	typed, keys, resized := make(chan []byte), make(chan session.Keys), make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	go func() { // it ends with the process
		defer cancel()
		for {
			input := make([]byte, 4096)
			n, err := tty.Read(input)
			if err != nil {
				return
			}
			typed <- input[:n]
		}
	}()
	size := func() session.Keys {
		cols, rows, _ := term.GetSize(int(tty.Fd()))
		return session.Keys{Cols: cols, Rows: rows, Term: app.Home.Env["TERM"]}
	}
	go func() {
		defer close(keys)
		for next := size(); ctx.Err() == nil; {
			select {
			case keys <- next:
			case <-ctx.Done():
			}
			select {
			case input := <-typed:
				next = session.Keys{Input: input}
			case <-resized:
				next = size()
			case <-ctx.Done():
			}
		}
	}()
	if err := app.Client().Join(ctx, id, keys, app.Stdout); err != nil {
		app.Printf("%s\r", leaveTmux)
		return errors.New("the link to that session was lost; its CLI goes on, so attach again once `botmux status` shows its host up")
	}
	return nil
}
