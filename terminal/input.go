package terminal

import (
	"strings"
	"unicode"
)

// The markers around a bracketed paste.
const (
	PasteStart = "\x1b[200~"
	PasteEnd   = "\x1b[201~"
)

// Pasteable returns the pieces that have anything left once control characters
// other than LF and tab are removed. An escape could end a paste early, and the
// rest would then act as keys.
func Pasteable(pieces []string) []string {
	var clean []string
	for _, piece := range pieces {
		if piece = withoutControls(piece, "\n\t"); piece != "" {
			clean = append(clean, piece)
		}
	}
	return clean
}

// Typeable returns line without control characters, each of which is a key.
func Typeable(line string) string { return withoutControls(line, "") }

func withoutControls(text, except string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(except, r) {
			return -1
		}
		return r
	}, text)
}
