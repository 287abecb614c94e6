package claude

import (
	"context"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/terminal"
)

// A paste that is longer, or has more lines, is wrapped in <pasted_content>, and
// the model is then told that it may not be the user's own words.
const (
	pieceRunes    = 380 // each may count twice
	pieceNewlines = 2
)

// Put implements adapters.Conn.
func (c *conn) Put(ctx context.Context, pane terminal.Pane, text string) error {
	return pane.Paste(ctx, pieces(adapters.Padded(text))...)
}

// pieces cuts text into pastes that the CLI takes as they are.
func pieces(text string) (cut []string) {
	start, runes, newlines := 0, 0, 0
	for i, r := range text {
		if runes == pieceRunes || r == '\n' && newlines == pieceNewlines || endsImageName(text[start:i], r) {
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
