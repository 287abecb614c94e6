package session

import (
	"context"
	"time"

	"botmux/adapters"
	"botmux/terminal"
)

// glanceLasts is how long the screen that showed a message gone from the box stands for the next one.
const glanceLasts = 10 * time.Millisecond

// A glance is a screen and, unless its process has exited, what the adapter makes of it.
type glance struct {
	terminal.Screen
	look adapters.Look
	at   time.Time
}

// glance returns terminal.ErrGone only when that is certain. It does without the screen's styles for as long as the adapter can.
func (d *driver) glance(ctx context.Context) (seen glance, err error) {
	if err := d.attach(ctx); err != nil {
		return seen, err
	}
	reader, can := d.pane.(terminal.PlainReader)
	plain := can && d.plain
	if plain {
		seen.Screen, err = reader.PlainScreen(ctx)
	} else {
		seen.Screen, err = d.pane.Screen(ctx)
	}
	if err != nil || seen.Exit != nil {
		return seen, err
	}
	seen.look, seen.at = d.conn.Look(seen.Screen, time.Now()), d.now()
	if d.plain = seen.look.Plain; plain && !d.plain {
		return d.glance(ctx)
	}
	if look := &seen.look; look.State == adapters.Unrecognized || look.State == adapters.Blocked && look.Dialog.ID == "" {
		look.Dialog = adapters.UnknownDialog(seen.Lines)
	}
	return seen, nil
}

// recentGlance is for an observation, after which no key is pressed without another look.
func (d *driver) recentGlance(ctx context.Context) (glance, error) {
	if d.last != nil && d.now().Sub(d.last.at) < glanceLasts {
		return *d.last, nil
	}
	return d.glance(ctx)
}
