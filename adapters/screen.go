package adapters

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// AwaitScreen returns once the screen shows what the last key should have led
// to. A dialog that takes several keys gets each only after this check.
func AwaitScreen(ctx context.Context, pane terminal.Pane, shows func(terminal.Screen) bool) error {
	const patience, pause = 10 * time.Second, 25 * time.Millisecond
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		screen, err := pane.Screen(ctx)
		if err != nil || shows(screen) {
			return err
		}
		if err := Pause(ctx, pause); err != nil {
			return err
		}
	}
	return texts.ScreenUnexpected
}

// Pause waits for d, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for the CLI: %w", ctx.Err())
	}
}

// LastRow returns the index of the last row that matches, or -1.
func LastRow(rows []string, match func(row string) bool) int {
	for i, row := range slices.Backward(rows) {
		if match(row) {
			return i
		}
	}
	return -1
}

// Starting matches the rows that begin with one of the prefixes.
func Starting(prefixes ...string) func(row string) bool {
	return func(row string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(row, prefix) })
	}
}

// Shows reports whether rows hold text, however it was wrapped.
func Shows(rows []string, text string) bool {
	return strings.Contains(bridge.Squeeze(strings.Join(rows, "")), bridge.Squeeze(text))
}

// Speech returns, as Markdown, the blocks of rows that begin with bullet and go
// on indented, except those that skip names. If the screen has scrolled, rows
// that begin in mid-block count too, unless they are the end of a prompt of ours.
func Speech(rows []string, bullet string, skip func(block []string) bool) string {
	const indent = "  "
	var spoken []string
	for first := true; len(rows) > 0; first = false {
		end := 1 + slices.IndexFunc(rows[1:], func(row string) bool { return row != "" && !strings.HasPrefix(row, indent) })
		if end == 0 {
			end = len(rows)
		}
		block := slices.Clone(rows[:end])
		rows = rows[end:]
		text, bulleted := strings.CutPrefix(block[0], bullet+" ")
		scrolled := first && strings.HasPrefix(block[0]+indent, indent) && !bridge.HasToken(strings.Join(block, ""))
		if !bulleted && !scrolled || skip != nil && skip(block) {
			continue
		}
		block[0] = text
		for i, row := range block {
			block[i] = strings.TrimPrefix(row, indent)
		}
		if block = terminal.TrimBlank(block); len(block) > 0 {
			spoken = append(spoken, strings.Join(block, "\n"))
		}
	}
	paragraphs := strings.Split(strings.Join(spoken, "\n\n"), "\n\n")
	for i, paragraph := range paragraphs {
		if isTable(paragraph) && !strings.Contains(paragraph, "```") {
			paragraphs[i] = "```\n" + strings.Trim(paragraph, "\n") + "\n```" // its columns line up only in a fixed-width font
		} else {
			paragraphs[i] = terminal.Markdown(paragraph)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// isTable reports whether a paragraph has several rows, of which one is only a drawn line.
func isTable(paragraph string) bool {
	rows := strings.Split(paragraph, "\n")
	return len(rows) > 1 && slices.ContainsFunc(rows, func(row string) bool {
		return strings.ContainsFunc(row, terminal.IsDrawing) && strings.TrimFunc(row, terminal.IsDrawingOrSpace) == ""
	})
}
