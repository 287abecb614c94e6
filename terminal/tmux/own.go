package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"

	"botmux/terminal"
	"botmux/terminal/process"
)

// ownPane is a pane that botmux started.
type ownPane struct {
	pane
	pid        int
	launchFile string
}

func (s *Server) pane(id, tag string, pid int) *ownPane {
	return &ownPane{
		pane: pane{client: s.client, id: id, proof: tagFormat, want: tag, vanished: s.isDown},
		pid:  pid, launchFile: s.launchFile(tag),
	}
}

func (p *ownPane) PID() int { return p.pid }

func (p *ownPane) Screen(ctx context.Context) (terminal.Screen, error) {
	return p.screenWithExit(ctx, "-e")
}

func (p *ownPane) PlainScreen(ctx context.Context) (terminal.Screen, error) {
	return p.screenWithExit(ctx)
}

func (p *ownPane) screenWithExit(ctx context.Context, flags ...string) (terminal.Screen, error) {
	screen, err := p.screen(ctx, flags...)
	if err != nil || screen.Exit == nil || *screen.Exit != (terminal.Exit{Status: -1}) {
		return screen, err
	}
	// tmux 3.3 sometimes misses a child's exit until another child ends. On the link, the wait for that would hold up every pane.
	if _, err := p.client.invoke(ctx, "", "run-shell", "true"); err != nil {
		return screen, p.explain(err)
	}
	return p.screen(ctx, flags...)
}

func (p *ownPane) Kill(ctx context.Context) error {
	_ = os.Remove(p.launchFile) // there only if the launcher has not read it
	fields, _, err := p.capture(ctx, []string{"#{pane_dead}"}, "-E", "0")
	if err == nil {
		err = process.EndSession(ctx, p.pid, fields[0] == "1")
	}
	if err == nil {
		err = p.ifThis(ctx, "kill-pane", "")
	}
	if errors.Is(err, terminal.ErrGone) {
		return nil
	}
	return err
}

// ifThis runs a command on the pane, unless its id has gone to another.
func (p *ownPane) ifThis(ctx context.Context, command, flags string) error {
	_, err := p.client.source(ctx, fmt.Sprintf("if-shell -F -t %[1]s '%[2]s' { %[3]s -t %[1]s %[4]s }", quote(p.id), p.isThis(), command, flags))
	return p.explain(err)
}
