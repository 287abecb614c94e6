package card

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// escapeSequence matches what sets a colour, moves the cursor or names a window.
// One that is never closed does not match, so it cannot swallow the text after it.
var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x00-\x1f]*(?:\x07|\x1b\\)|[()][0-9A-Z])`)
})

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// Printable returns text without escape sequences and control characters. All text passes through it
// before it is made safe, and never after: taking a character out could then join the halves of a tag.
func Printable(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	text = strings.ReplaceAll(escapeSequence().ReplaceAllLiteralString(text, ""), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case isControl(r):
			return -1
		}
		return r
	}, text)
}

// spelledOut is for text that someone approves. It names each character that
// would hide or reorder some of it, since to drop one would change what is shown.
func spelledOut(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if isControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&out, "‹U+%04X›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
