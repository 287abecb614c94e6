package pty

import (
	"context"
	"fmt"
	"strings"
	"time"

	"botmux/terminal"
)

// writeTimeout bounds the wait for a program that does not read its input.
const writeTimeout = 10 * time.Second

var keyBytes = map[terminal.Key]string{
	terminal.Enter: "\r", terminal.AltEnter: "\x1b\r", terminal.Escape: "\x1b",
	terminal.Tab: "\t", terminal.ShiftTab: "\x1b[Z", terminal.Space: " ", terminal.Backspace: "\x7f",
	terminal.CtrlC: "\x03", terminal.CtrlJ: "\n", terminal.CtrlU: "\x15",
}

// arrowLetters end a sequence whose start depends on the terminal's mode.
var arrowLetters = map[terminal.Key]string{terminal.Up: "A", terminal.Down: "B", terminal.Right: "C", terminal.Left: "D"}

func (p *pane) inMode(mode terminal.Mode) (set bool) {
	_ = p.look(func(e *emulator) { set = e.modes[mode] }) // the write that follows reports a pane that is gone
	return set
}

func (p *pane) Paste(ctx context.Context, pieces ...string) error {
	var start, end string
	if p.inMode(terminal.ModeBracketedPaste) {
		start, end = terminal.PasteStart, terminal.PasteEnd
	}
	var input strings.Builder
	for _, piece := range terminal.PasteablePieces(pieces) {
		input.WriteString(start + piece + end)
	}
	return p.write(ctx, input.String())
}

func (p *pane) Type(ctx context.Context, line string) error {
	return p.write(ctx, terminal.Typeable(line))
}

func (p *pane) Press(ctx context.Context, keys ...terminal.Key) error {
	arrow := "\x1b["
	if p.inMode(terminal.ModeCursorKeys) {
		arrow = "\x1bO"
	}
	var input strings.Builder
	for _, key := range keys {
		switch {
		case arrowLetters[key] != "":
			input.WriteString(arrow + arrowLetters[key])
		case keyBytes[key] != "":
			input.WriteString(keyBytes[key])
		case key.Sequence() != "":
			input.WriteString(key.Sequence())
		default:
			return fmt.Errorf("unknown key %q", key)
		}
	}
	return p.write(ctx, input.String())
}

func (p *pane) write(ctx context.Context, input string) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	var exited bool
	if err := p.look(func(*emulator) { exited = p.exit != nil }); err != nil {
		return err
	}
	if exited {
		return terminal.ErrExited
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.tty.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	_, err := p.tty.WriteString(input)
	return err
}
