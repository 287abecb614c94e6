package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/backoff"
	"botmux/terminal"
)

const (
	// drawWithin is how long a CLI gets to draw what was pasted, plus drawPerKB for long texts.
	drawWithin = 5 * time.Second
	drawPerKB  = 250 * time.Millisecond
	// enterWithin is how long it gets to act on Enter before Enter is pressed again.
	enterWithin = 2 * time.Second
	// enterHeadStart is left to the CLI after Enter. Looking sooner would only compete with it for the processor.
	enterHeadStart = 30 * time.Millisecond
	// The pause before the first look at a paste grows by at most drawStep from one to the next, up to longestDrawPause.
	drawStep         = 8 * time.Millisecond
	longestDrawPause = 30 * time.Millisecond
)

// look reads the screen just before a key. Every write in this file begins with one.
func (d *driver) look(ctx context.Context) (adapters.Look, error) {
	if err := d.connect(); err != nil {
		return adapters.Look{}, err
	}
	seen, err := d.glance(ctx)
	if d.last = &seen; err == nil && seen.Exit != nil {
		err = terminal.ErrExited
	}
	return seen.look, err
}

// firstLook marks a failure as one that came before any key.
func (d *driver) firstLook(ctx context.Context) (adapters.Look, error) {
	look, err := d.look(ctx)
	if err != nil {
		err = fmt.Errorf("%w: %w", errNotNow, err)
	}
	return look, err
}

// await reads the screen until it satisfies wanted or limit has passed, and returns the last look.
func (d *driver) await(ctx context.Context, limit time.Duration, wanted func(adapters.Look) bool) (adapters.Look, error) {
	deadline := d.now().Add(limit)
	pauses := backoff.Pauses{First: 2 * time.Millisecond, Longest: 100 * time.Millisecond}
	for {
		late := d.now().After(deadline)
		look, err := d.look(ctx)
		if err != nil || wanted(look) || late {
			return look, err
		}
		if !d.sleep(ctx, pauses.Next()) {
			return look, ctx.Err()
		}
	}
}

func drawLimit(text string) time.Duration { return drawWithin + time.Duration(len(text)>>10)*drawPerKB }

func takesInput(look adapters.Look) bool {
	return look.State == adapters.Ready || look.State == adapters.Working
}

func (d *driver) submission(t typing) adapters.Submission {
	if t.Message.Command != "" {
		return adapters.Submission{Text: terminal.Pasteable(t.Message.Command)}
	}
	submission := adapters.Submission{Token: t.Message.Token, Direct: t.Direct}
	input := d.Input
	if t.Role != nil {
		input.Context = t.Role.inMessage(input.Context)
	}
	if d.Info.Adopted() {
		submission.Text = sharedEnvelope(input)
		return submission
	}
	var briefing string
	if t.Brief {
		briefing = instructions(d.Info, d.Profile, d.adapter.Traits())
	}
	submission.Text = envelope(d.withOwnFiles(input), briefing)
	return submission
}

func (d *driver) paste(ctx context.Context, t typing) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	if !takesInput(look) || look.State == adapters.Working && !t.Ahead {
		return errNotNow
	}
	message := d.submission(t)
	if message.Direct {
		return nil
	}
	next := pasted{Token: t.Message.Token, Text: message.Text}
	switch last := d.note.get(); {
	case personsDraft(look, last):
		return errNotNow
	case last == next && stillHolds(look, next.Text) && t.Message.Command == "": // a mark on its way would spoil a command
		return nil // an earlier try, which began with an empty box, has come to its end
	case last.Token != "":
		return d.sweep(ctx, look, last)
	case look.Draft != "":
		if err := d.clear(ctx, look); err != nil {
			return err
		}
	}
	if err := d.note.set(next); err != nil {
		return fmt.Errorf("%w: %w", errNotNow, err)
	}
	if err := d.conn.Put(ctx, d.pane, next.Text); err != nil {
		return err
	}
	look, err = d.awaitDrawn(ctx, next.Text)
	if err == nil && !holds(look, next.Text) {
		return errNotHeld
	}
	return err
}

// awaitDrawn first leaves the CLI most of the time that its last paste took, since each look costs more than the wait.
func (d *driver) awaitDrawn(ctx context.Context, text string) (adapters.Look, error) {
	began := d.now()
	d.sleep(ctx, d.drawTook*7/8)
	seen := began
	look, err := d.await(ctx, drawLimit(text), func(look adapters.Look) bool {
		seen = d.now()
		return holds(look, text) || look.State == adapters.Blocked
	})
	d.drawTook = min(seen.Sub(began), d.drawTook+drawStep, longestDrawPause)
	return look, err
}

// sweep empties the input box of a paste that may still be arriving.
func (d *driver) sweep(ctx context.Context, look adapters.Look, last pasted) error {
	if look.State != adapters.Ready {
		return errLeftover
	}
	look, err := d.catchUp(ctx, last.Text)
	if err == nil {
		err = d.clear(ctx, look)
	}
	return cmp.Or[error](err, errSwept)
}

// catchUp returns once the CLI has read all that was sent to it before. A terminal keeps
// its input in order, so that is when a mark, pasted now, shows.
func (d *driver) catchUp(ctx context.Context, earlier string) (adapters.Look, error) {
	mark := newMark()
	if err := d.conn.Put(ctx, d.pane, mark); err != nil {
		return adapters.Look{}, err
	}
	shown := func(look adapters.Look) bool { return strings.Contains(bridge.Squeeze(look.Draft), mark) }
	look, err := d.await(ctx, drawLimit(earlier), func(look adapters.Look) bool { return shown(look) || look.State == adapters.Blocked })
	if err == nil && !shown(look) {
		err = errors.New("the CLI does not read its input")
	}
	return look, err
}

// clear waits for an idle CLI, since the keys that empty the box also interrupt a turn.
func (d *driver) clear(ctx context.Context, look adapters.Look) error {
	if look.State != adapters.Ready || look.Draft == "" {
		return errNotNow
	}
	if err := d.conn.Clear(ctx, d.pane); err != nil {
		return err
	}
	empty := func(look adapters.Look) bool { return look.State == adapters.Ready && look.Draft == "" }
	look, err := d.await(ctx, drawWithin, empty)
	switch {
	case err != nil:
		return err
	case !empty(look):
		return errors.New("the input box could not be cleared")
	}
	return d.note.set(pasted{})
}

// enter presses Enter once. That is safe during a turn: should a dialog open at the last
// moment, a CLI that takes messages ahead gives Enter to the text in its box, and not to the dialog.
func (d *driver) enter(ctx context.Context, job enterJob) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	message := d.submission(job.typing)
	if last := d.note.get(); last.Token == job.Message.Token {
		message.Text = last.Text // it may have been edited since
	}
	switch {
	case !takesInput(look):
		return errNotNow
	case message.Direct:
		return d.conn.Submit(ctx, d.pane, message)
	case job.Fresh && !holds(look, message.Text):
		return errNotHeld
	case !job.Fresh && !stillHolds(look, message.Text):
		return errors.Join(errNotHeld, d.note.set(pasted{}))
	}
	if err := d.conn.Submit(ctx, d.pane, message); err != nil {
		return err
	}
	d.sleep(ctx, enterHeadStart)
	left := func(look adapters.Look) bool { return !holds(look, message.Text) }
	switch look, err = d.await(ctx, enterWithin, left); {
	case err != nil:
		return err
	case left(look):
		return d.note.set(pasted{})
	case !takesInput(look):
		return errors.New("a dialog opened while the text was being submitted")
	case !job.Last:
		return errStillHeld
	}
	// A CLI that is only slow would still act on Enter.
	if look, err = d.catchUp(ctx, ""); err != nil || left(look) {
		return err
	}
	return errStuck // the text stays as proof, until the next paste sweeps it away
}

func (d *driver) unqueue(ctx context.Context) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	queue, can := d.conn.(adapters.Unqueuer)
	switch {
	case !can:
		return errors.ErrUnsupported
	case look.State != adapters.Working || look.Draft != "":
		return errNotNow
	}
	return queue.Unqueue(ctx, d.pane)
}

func (d *driver) interrupt(ctx context.Context) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	if look.State != adapters.Working && look.State != adapters.Blocked {
		return errNotNow
	}
	return d.conn.Interrupt(ctx, d.pane)
}

func (d *driver) press(ctx context.Context, job pressJob) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	if look.Dialog.ID != job.Dialog || job.Dialog == "" && look.State != adapters.Working {
		return errNotNow
	}
	if job.Dismiss {
		err = d.conn.Interrupt(ctx, d.pane)
	} else {
		err = d.pane.Press(ctx, job.Keys...)
	}
	if err != nil || job.Dialog == "" {
		return err
	}
	// Until the CLI has drawn the key's effect, the old screen would justify the same key again.
	_, err = d.await(ctx, enterWithin, func(look adapters.Look) bool { return look.Dialog.ID != job.Dialog })
	if errors.Is(err, terminal.ErrExited) {
		return nil
	}
	return err
}

func (d *driver) decide(ctx context.Context, job decideJob) error {
	look, err := d.firstLook(ctx)
	switch {
	case err != nil:
		return err
	case look.State == adapters.Blocked && look.Dialog.ID == job.Dialog:
		return d.conn.Decide(ctx, d.pane, look.Dialog, job.Decision)
	case !takesInput(look) || draftDialog(look).ID != job.Dialog || !job.Decision.Allow:
		return errNotNow
	case look.State == adapters.Working:
		return texts.SessionIsBusy
	}
	return d.clear(ctx, look)
}
