package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session/backoff"
	"botmux/terminal"
)

const (
	// drawWithin is how long a CLI gets to draw what was pasted, plus drawPerKB for long texts.
	drawWithin = 5 * time.Second
	drawPerKB  = 250 * time.Millisecond
	// enterWithin is how long it gets to act on Enter before Enter is pressed again.
	enterWithin = 2 * time.Second
	maxEnters   = 3
	// enterHeadStart is left to the CLI after Enter. Looking sooner would only compete with it for the processor.
	enterHeadStart = 30 * time.Millisecond
)

// look reads the screen just before a key. Every write in this file begins with one.
func (d *driver) look(ctx context.Context) (adapters.Look, error) {
	if err := d.connect(); err != nil {
		return adapters.Look{}, err
	}
	screen, err := d.screen(ctx)
	switch {
	case err != nil:
		return adapters.Look{}, err
	case screen.Exit != nil:
		return adapters.Look{}, terminal.ErrExited
	}
	return d.interpret(screen), nil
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
	deadline := time.Now().Add(limit)
	pauses := backoff.Pauses{First: time.Millisecond, Longest: 100 * time.Millisecond}
	for {
		late := time.Now().After(deadline)
		look, err := d.look(ctx)
		if err != nil || wanted(look) || late {
			return look, err
		}
		if !backoff.Sleep(ctx, pauses.Next()) {
			return look, ctx.Err()
		}
	}
}

func takesInput(look adapters.Look) bool {
	return look.State == adapters.Ready || look.State == adapters.Working
}

func (d *driver) submission(t typing) (adapters.Submission, error) {
	if t.message.Command != "" {
		return adapters.Submission{Text: terminal.Pasteable(t.message.Command)}, nil
	}
	input, _, err := inputs.Load(d.DB, t.message.Key)
	if err != nil || input.Token == "" {
		return adapters.Submission{}, errors.Join(errNotNow, err) // withdrawn meanwhile
	}
	traits := d.adapter.Traits()
	submission := adapters.Submission{Token: input.Token, Direct: traits.Direct && d.info.Foreign == nil}
	switch {
	case d.info.Adopted():
		submission.Text = sharedEnvelope(input)
	case t.brief:
		profile, _ := d.Profile(d.info.Bot)
		submission.Text = envelope(input, instructions(d.info, profile, traits))
	default:
		submission.Text = envelope(input, "")
	}
	return submission, nil
}

func (d *driver) paste(ctx context.Context, t typing) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	if !takesInput(look) || look.State == adapters.Working && !t.ahead {
		return errNotNow
	}
	message, err := d.submission(t)
	if err != nil || message.Direct {
		return err
	}
	if look.Draft != "" {
		if t.message.Tries > 0 && stillHolds(look, message.Text) {
			return nil // an earlier daemon pasted it
		}
		if look.Folded {
			return errDraft
		}
		if !leftover(look, t) {
			return errNotNow
		}
		if err := d.clear(ctx, look); err != nil {
			return err
		}
	}
	if err := d.conn.Put(ctx, d.pane, message.Text); err != nil {
		return err
	}
	limit := drawWithin + time.Duration(len(message.Text)>>10)*drawPerKB
	look, err = d.await(ctx, limit, func(look adapters.Look) bool { return holds(look, message.Text) || look.State == adapters.Blocked })
	if err == nil && !holds(look, message.Text) {
		return errNotHeld
	}
	return err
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
	if err == nil && !empty(look) {
		return errors.New("the input box could not be cleared")
	}
	return err
}

// enter is safe during a turn: should a dialog open at the last moment, a CLI that
// takes messages ahead gives Enter to the text in its box, and not to the dialog.
func (d *driver) enter(ctx context.Context, t typing) error {
	look, err := d.firstLook(ctx)
	if err != nil {
		return err
	}
	message, err := d.submission(t)
	switch {
	case err != nil:
		return err
	case !takesInput(look):
		return errNotNow
	case message.Direct:
		return d.conn.Submit(ctx, d.pane, message)
	case !holds(look, message.Text), !t.fresh && !stillHolds(look, message.Text):
		return errNotHeld
	}
	left := func(look adapters.Look) bool { return !holds(look, message.Text) }
	for range maxEnters {
		if err := d.conn.Submit(ctx, d.pane, message); err != nil {
			return err
		}
		backoff.Sleep(ctx, enterHeadStart)
		if look, err = d.await(ctx, enterWithin, left); err != nil || left(look) {
			return err
		}
		if !takesInput(look) {
			return errors.New("a dialog opened while the text was being submitted")
		}
	}
	_ = d.clear(ctx, look) // or it would be glued to the next message
	return errStuck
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
	if look.Dialog.ID != job.dialog || job.dialog == "" && look.State != adapters.Working {
		return errNotNow
	}
	if err := d.pane.Press(ctx, job.keys...); err != nil || job.dialog == "" {
		return err
	}
	// Until the CLI has drawn the key's effect, the old screen would justify the same key again.
	_, err = d.await(ctx, enterWithin, func(look adapters.Look) bool { return look.Dialog.ID != job.dialog })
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
	case look.State == adapters.Blocked && look.Dialog.ID == job.dialog:
		return d.conn.Decide(ctx, d.pane, look.Dialog, job.decision)
	case !takesInput(look) || draftDialog(look).ID != job.dialog || !job.decision.Allow:
		return errNotNow
	case look.State == adapters.Working:
		return texts.SessionIsBusy
	}
	return d.clear(ctx, look)
}
