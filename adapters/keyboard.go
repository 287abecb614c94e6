package adapters

import (
	"context"
	"strings"
	"unicode"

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

// Typable removes what a TUI would act on or stumble over: control characters
// other than LF and tab, and invisible formatting other than the joiners within words and emoji.
func Typable(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || unicode.Is(unicode.Join_Control, r):
			return r
		case r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
}
