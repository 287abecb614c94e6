package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/terminal"
)

var keyNames = map[terminal.Key]string{
	terminal.Enter: "Enter", terminal.AltEnter: "M-Enter", terminal.Escape: "Escape",
	terminal.Tab: "Tab", terminal.ShiftTab: "BTab", terminal.Space: "Space", terminal.Backspace: "BSpace",
	terminal.Up: "Up", terminal.Down: "Down", terminal.Left: "Left", terminal.Right: "Right",
	terminal.CtrlC: "C-c", terminal.CtrlJ: "C-j", terminal.CtrlU: "C-u",
}

// piecesPerCall bounds a script, which tmux parses in quadratic time while serving nobody else.
const piecesPerCall = 500

func (p *pane) Paste(ctx context.Context, pieces ...string) error {
	buffer := "botmux-" + rand.Text()
	for batch := range slices.Chunk(terminal.PasteablePieces(pieces), piecesPerCall) {
		var commands strings.Builder
		for _, piece := range batch {
			fmt.Fprintf(&commands, "set-buffer -b %s -- %s ; paste-buffer -dpr -b %[1]s -t %[3]s ; ", buffer, quote(piece), quote(p.id))
		}
		if err := p.write(ctx, commands.String()); err != nil {
			return err
		}
	}
	return nil
}

func (p *pane) Type(ctx context.Context, line string) error {
	return p.sendKeys(ctx, "-l -- "+quote(terminal.Typeable(line)))
}

func (p *pane) Press(ctx context.Context, keys ...terminal.Key) error {
	names := make([]string, len(keys))
	for i, key := range keys {
		if names[i] = keyNames[key]; key.Sequence() != "" {
			names[i] = quote(key.Sequence()) // tmux sends what is no key's name as it is
		} else if names[i] == "" {
			return fmt.Errorf("unknown key %q", key)
		}
	}
	if len(keys) == 0 { // a bare send-keys would repeat the key that ran it
		return nil
	}
	return p.sendKeys(ctx, strings.Join(names, " "))
}

func (p *pane) sendKeys(ctx context.Context, args string) error {
	return p.write(ctx, "send-keys -t "+quote(p.id)+" "+args)
}

// write runs commands if the pane can take input. The check is made inside tmux,
// with nothing in between, because pasting into a dead pane crashes tmux 3.3.
// Copy mode would swallow keys and strip a paste of its markers.
func (p *pane) write(ctx context.Context, commands string) error {
	if err := p.guestReading(); err != nil {
		return err
	}
	state := "#{?" + p.isThis() + ",#{?pane_dead,dead,#{?pane_synchronized,synchronized,ok}},gone}"
	// tmux 3.3 never frees the commands that if-shell runs, so ours are not among them. Instead it opens a lock, and opening that twice ends the chain.
	out, err := p.client.source(ctx, fmt.Sprintf(
		"display-message -p -t %[1]s '%[2]s' ; wait-for -L %[4]s ; if-shell -F -t %[1]s '#{!=:%[2]s,ok}' 'wait-for -U %[4]s' ; wait-for -U %[4]s ; copy-mode -q -t %[1]s ; %[3]s",
		quote(p.id), state, commands, p.client.gate))
	switch strings.TrimSpace(out) {
	case "ok":
		return p.explain(err)
	case "dead":
		return terminal.ErrExited
	case "gone":
		return terminal.ErrGone
	case "synchronized":
		return texts.PaneSynchronized
	}
	return cmp.Or(p.explain(err), fmt.Errorf("tmux display-message printed %q", out))
}
