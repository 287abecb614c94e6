package tmux

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"botmux/terminal"
	"botmux/terminal/process"
)

// pane is what our own panes and foreign ones share. Every call proves, inside
// tmux, that the id still names the pane that we mean.
type pane struct {
	client *client
	id     string // tmux's %id
	// proof is a format that expands to want in this pane and no other.
	proof, want string
	// vanished reports whether a server that does not answer has certainly taken the pane with it.
	vanished func() bool
	// guest is the CLI in a foreign pane, which the pane's shell outlives.
	guest *process.ID
	// read is the second in which the screen was last read. What it printed before that is no news.
	read atomic.Int64
}

// isThis is a format that is true only in this pane.
func (p *pane) isThis() string { return "#{==:" + p.proof + "," + p.want + "}" }

// explain turns a failure that proves the pane gone into ErrGone.
func (p *pane) explain(err error) error {
	if err != nil && (strings.Contains(err.Error(), "can't find pane") ||
		strings.Contains(err.Error(), "no current target") || errors.Is(err, errNoServer) && p.vanished()) {
		return terminal.ErrGone
	}
	return err
}

// capture returns the formats and the rows that capture-pane prints with flags.
func (p *pane) capture(ctx context.Context, formats []string, flags ...string) (fields, rows []string, err error) {
	first, rest, err := p.client.capture(ctx,
		[]string{"display-message", "-p", "-t", p.id, strings.Join(append([]string{p.isThis()}, formats...), "\t")},
		append([]string{"capture-pane", "-t", p.id}, flags...),
	)
	if err != nil {
		return nil, nil, p.explain(err)
	}
	fields = strings.SplitN(first, "\t", len(formats)+1)
	switch {
	case fields[0] == "0":
		return nil, nil, terminal.ErrGone
	case fields[0] != "1" || len(fields) <= len(formats):
		return nil, nil, fmt.Errorf("tmux display-message printed %q", first)
	}
	return fields[1:], splitLines(rest), nil
}

func (p *pane) Screen(ctx context.Context) (terminal.Screen, error) { return p.screen(ctx, "-e") }

func (p *pane) screen(ctx context.Context, flags ...string) (terminal.Screen, error) {
	began := time.Now().Unix()
	fields, rows, err := p.capture(ctx, []string{
		"#{pane_width}", "#{cursor_x}", "#{cursor_y}", "#{pane_dead}", "#{pane_dead_status}", "#{pane_dead_signal}",
		"#{session_attached}",
		"#{?#{==:#{pane_title},#{host}},,#{pane_title}}", // until a program sets one, the title is the host's name
	}, flags...)
	if err != nil {
		return terminal.Screen{}, err
	}
	p.read.Store(began)
	screen := terminal.Screen{Width: number(fields[0]), CursorX: number(fields[1]), CursorY: number(fields[2]), Title: fields[7]}
	screen.Attached = number(fields[6]) > 0
	screen.Lines, screen.Solid = terminal.Unstyle(rows)
	if fields[3] == "1" {
		screen.Exit = parseExit(fields[4], fields[5])
	}
	return screen, nil
}

func parseExit(status, signal string) *terminal.Exit {
	switch {
	case status != "":
		return &terminal.Exit{Status: number(status)}
	case number(signal) > 0:
		return terminal.ExitBySignal(syscall.Signal(number(signal)))
	case signal != "": // a name, on systems that have them
		return &terminal.Exit{Status: -1, Signal: "SIG" + strings.ToUpper(signal)}
	}
	return &terminal.Exit{Status: -1}
}

func (p *pane) History(ctx context.Context, n int) ([]string, error) {
	_, rows, err := p.capture(ctx, nil, "-J", "-S", strconv.Itoa(-n))
	lines, _ := terminal.Unstyle(rows)
	return terminal.TrimBlank(lines), err
}

func (p *pane) Scrollback(ctx context.Context, n int) ([]string, error) {
	_, rows, err := p.capture(ctx, nil, "-e", "-S", strconv.Itoa(-n))
	return rows, err
}

func (p *pane) Watch(changed func()) (stop func()) { return p.client.poller.watch(p, changed) }
