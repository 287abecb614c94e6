package declared

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// A standIn is what the input box shows for a text: the CLI's own name for a command, or the markers of several pastes.
type standIn struct{ shown, text string }

// is allows for the hint at a command's arguments, which some CLIs draw after it: in brackets, or beyond the cursor.
func (s standIn) is(draft string) bool {
	hint, begins := strings.CutPrefix(bridge.Squeeze(draft), bridge.Squeeze(s.shown))
	if !begins || s.shown == "" {
		return false
	}
	return hint == "" || s.shown[0] == '/' && (strings.ContainsAny(hint[:1], "[<") || strings.HasPrefix(draft, s.shown+"  "))
}

// ownCommand returns a slash command as this CLI calls it, and any other text as it is.
func (d declaration) ownCommand(text string) string {
	if own, differs := d.Commands[text+"$"]; differs { // only without arguments
		return own
	}
	name, _, _ := strings.Cut(text, " ")
	if own, differs := d.Commands[name]; differs {
		return own + text[len(name):]
	}
	return text
}

func (c *conn) Put(ctx context.Context, pane terminal.Pane, text string) error {
	c.typed, c.standIn = text, standIn{shown: c.ownCommand(text), text: text}
	var err error
	switch padded := adapters.Padded(c.standIn.shown); {
	case c.Typing.Newline != "":
		err = c.typeLines(ctx, pane, padded)
	case c.Typing.PasteBytes > 0 && len(padded) > c.Typing.PasteBytes:
		err = c.pastePieces(ctx, pane, padded)
	default:
		err = pane.Paste(ctx, padded)
	}
	delay := time.Duration(c.Typing.EnterDelayMs) * time.Millisecond
	if err == nil && c.Typing.Dismiss != "" && strings.HasPrefix(text, "/") && !strings.Contains(text, " ") {
		err = c.dismissSuggestions(ctx, pane, delay)
	}
	if err != nil {
		return err
	}
	return adapters.Pause(ctx, delay)
}

// dismissSuggestions keeps Enter from picking an argument that the CLI offers for a bare command.
func (c *conn) dismissSuggestions(ctx context.Context, pane terminal.Pane, delay time.Duration) error {
	// The list may push the box out of where it is looked for, so any row will do.
	shown := func(screen terminal.Screen) bool {
		return slices.ContainsFunc(screen.Lines, func(row string) bool {
			return c.Screen.Prompt.matches(row) && c.standIn.is(terminal.Pasteable(c.Screen.Prompt.ReplaceAllString(row, "")))
		})
	}
	if err := cmp.Or(adapters.AwaitScreen(ctx, pane, shown), adapters.Pause(ctx, delay)); err != nil {
		return err
	}
	return pane.Press(ctx, c.Typing.Dismiss)
}

func (c *conn) typeLines(ctx context.Context, pane terminal.Pane, text string) error {
	for i, line := range strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n") {
		var steps []adapters.Step
		if i > 0 {
			steps = append(steps, adapters.Step{Keys: []terminal.Key{c.Typing.Newline}})
		}
		if err := adapters.Steps(ctx, pane, append(steps, adapters.Step{Type: line})...); err != nil {
			return err
		}
		if err := adapters.Pause(ctx, time.Duration(c.Typing.LineDelayMs)*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// pastePieces waits for each piece to show, since a CLI takes pastes that come together for one.
func (c *conn) pastePieces(ctx context.Context, pane terminal.Pane, text string) error {
	shown := ""
	grown := func(screen terminal.Screen) bool {
		_, draft, _ := c.inputBox(c.rows(screen))
		if draft == "" || draft == shown {
			return false
		}
		shown = draft
		return true
	}
	for _, piece := range pieces(text, c.Typing.PasteBytes) {
		if err := pane.Paste(ctx, piece); err != nil {
			return err
		}
		if err := adapters.AwaitScreen(ctx, pane, grown); err != nil {
			return err
		}
	}
	c.standIn.shown = shown
	return nil
}

// pieces cuts text between characters. Where it can, it does not cut after a line break, which a CLI may trim.
func pieces(text string, size int) (cut []string) {
	for len(text) > size {
		end := size
		for end > 1 && !utf8.RuneStart(text[end]) {
			end--
		}
		end = cmp.Or(len(strings.TrimRight(text[:end], "\n")), end)
		cut, text = append(cut, text[:end]), text[end:]
	}
	return append(cut, text)
}
