package claude

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// A paste that is longer, or has more lines, is wrapped in <pasted_content>, and
// the model is then told that it may not be the user's own words.
const (
	pieceRunes    = 380 // each may count twice
	pieceNewlines = 2
)

// The CLI lays out the whole input box again for each piece. Past slowest, which is pieces times
// characters and about two seconds, only the pieces at each end go in as they are.
const (
	slowest   = 60_000_000
	endPieces = 60
)

// Put implements adapters.Conn.
func (c *conn) Put(ctx context.Context, pane terminal.Pane, text string) error {
	return pane.Paste(ctx, pieces(adapters.Padded(text))...)
}

// Unqueue implements adapters.Unqueuer. Up moves the queue into the input box, from
// which Ctrl+U erases a row or its line break; the key that clears it would interrupt the turn.
func (c *conn) Unqueue(ctx context.Context, pane terminal.Pane) error {
	draft := ""
	for keys := []terminal.Key{terminal.Up}; ; {
		if err := pane.Press(ctx, keys...); err != nil {
			return err
		}
		before := draft
		if err := adapters.AwaitScreen(ctx, pane, func(s terminal.Screen) bool { draft = cut(s).draft; return draft != before }); err != nil {
			return err
		}
		// A draft that is too tall to see is left whole, so that it is still known for ours after the turn.
		if first, _, _ := strings.Cut(draft, "\n"); !bridge.HasToken(first) || strings.Contains(first, "<message_end") {
			return nil
		}
		keys = slices.Repeat([]terminal.Key{terminal.CtrlU}, 2*(strings.Count(draft, "\n")+2))
	}
}

// pieces cuts text into pastes. The middle of a huge text is pasted whole, and so is folded and marked as pasted.
func pieces(text string) []string {
	small := split(text, pieceRunes, pieceNewlines)
	if len(small)*utf8.RuneCountInString(text) <= slowest {
		return small
	}
	middle := strings.Join(small[endPieces:len(small)-endPieces], "")
	return slices.Concat(small[:endPieces], split(middle, len(middle), len(middle)), small[len(small)-endPieces:])
}

func split(text string, mostRunes, mostNewlines int) (cut []string) {
	start, runes, newlines := 0, 0, 0
	for i, r := range text {
		if runes == mostRunes || r == '\n' && newlines == mostNewlines || endsImageName(text[start:i], r) {
			cut = append(cut, text[start:i])
			start, runes, newlines = i, 0, 0
		}
		if runes++; r == '\n' {
			newlines++
		}
	}
	return append(cut, text[start:])
}

// endsImageName reports whether next completes an image's extension. A paste
// that holds an image's path is replaced by the image, so no piece may hold one.
func endsImageName(piece string, next rune) bool {
	if !strings.ContainsRune("gGfFpP", next) {
		return false
	}
	end := strings.ToLower(piece[max(0, len(piece)-len(".jpe")):] + string(next))
	return slices.ContainsFunc([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, func(ext string) bool { return strings.HasSuffix(end, ext) })
}
