package adapters

import (
	"context"

	"botmux/terminal"
)

// Keyboard is the keys that most CLIs take. A Conn embeds it and overrides what differs.
type Keyboard struct{}

// Put pastes text in one piece.
func (Keyboard) Put(ctx context.Context, pane terminal.Pane, text string) error {
	return pane.Paste(ctx, Padded(text))
}

// Submit presses Enter.
func (Keyboard) Submit(ctx context.Context, pane terminal.Pane, _ Submission) error {
	return pane.Press(ctx, terminal.Enter)
}

// Clear presses Ctrl+C, which some CLIs take for "quit" if the box is empty.
func (Keyboard) Clear(ctx context.Context, pane terminal.Pane) error {
	return pane.Press(ctx, terminal.CtrlC)
}

// Interrupt presses Esc.
func (Keyboard) Interrupt(ctx context.Context, pane terminal.Pane) error {
	return pane.Press(ctx, terminal.Escape)
}

// Padded ends text with a space, so that Enter is taken neither by a completion
// list (after `@name` or `/name`) nor as a line break (after a backslash).
func Padded(text string) string { return text + " " }

// A Step is one input on the way through a dialog.
type Step struct {
	Keys        []terminal.Key
	Type, Paste string
	Then        string // what the screen must show before the next Step
}

// Steps takes the steps in order, and stops at the first that does not lead where it should.
func Steps(ctx context.Context, pane terminal.Pane, steps ...Step) error {
	for _, step := range steps {
		var err error
		switch {
		case step.Type != "":
			err = pane.Type(ctx, step.Type)
		case step.Paste != "":
			err = pane.Paste(ctx, step.Paste)
		default:
			err = pane.Press(ctx, step.Keys...)
		}
		if err == nil && step.Then != "" {
			err = AwaitScreen(ctx, pane, func(s terminal.Screen) bool { return Shows(s.Lines, step.Then) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
