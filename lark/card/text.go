package card

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Escape returns Markdown that shows text as it is.
func Escape(text string) string {
	var out strings.Builder
	previous := '\n'
	text = Printable(text)
	for i, r := range text {
		opensBlock := previous == '\n' && strings.ContainsRune("#-+= \t", r)
		opensEmoji := r == ':' && i+1 < len(text) && 'A' <= text[i+1] && text[i+1] <= 'Z'
		if opensBlock || opensEmoji || strings.ContainsRune("<>&*_[]`~|\\", r) {
			out.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}

// Fence returns Markdown that shows text as a code block.
func Fence(language, text string) string {
	text = Printable(text)
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if !isWord(strings.TrimRight(language, "+#")) {
		language = ""
	}
	fence := strings.Repeat("`", max(3, longest+1))
	return fence + language + "\n" + Disarm(strings.TrimSuffix(text, "\n")) + "\n" + fence
}

// Disarm drops control characters, and breaks mention tags with a zero-width space.
// It is for text messages and code, where entities would show and a tag may still be live.
func Disarm(text string) string {
	pieces := strings.Split(Printable(text), "<")
	for i, piece := range pieces[1:] {
		name := piece
		if end := strings.IndexAny(piece, " \t\r\n\f>"); end >= 0 {
			name = piece[:end]
		}
		if strings.EqualFold(name, "at") || strings.EqualFold(name, "person") {
			pieces[i+1] = "\u200b" + piece
		}
	}
	return strings.Join(pieces, "<")
}

// Line returns text on one line, cut to at most limit characters.
func Line(text string, limit int) string {
	// Cutting first keeps the cost independent of the text's length.
	head := Printable(Head(strings.TrimSpace(text), 4*utf8.UTFMax*limit))
	runes := []rune(strings.Join(strings.Fields(head), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}

// Head returns at most the first size bytes of text, cut between characters.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for back := 0; back < utf8.UTFMax && size > 0 && !utf8.RuneStart(text[size]); back++ {
		size--
	}
	return text[:size]
}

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
