package terminal

import (
	"strings"
	"unicode"
)

// Key names a key. The names appear in card buttons and in CLI declarations.
type Key string

// The keys that botmux presses.
const (
	Enter     Key = "enter"
	AltEnter  Key = "alt+enter"
	Escape    Key = "esc"
	Tab       Key = "tab"
	ShiftTab  Key = "shift+tab"
	Space     Key = "space"
	Backspace Key = "backspace"
	Up        Key = "up"
	Down      Key = "down"
	Left      Key = "left"
	Right     Key = "right"
	CtrlC     Key = "ctrl+c"
	CtrlJ     Key = "ctrl+j"
	CtrlU     Key = "ctrl+u"
)

// Keys lists them.
func Keys() []Key {
	return []Key{Enter, AltEnter, Escape, Tab, ShiftTab, Space, Backspace, Up, Down, Left, Right, CtrlC, CtrlJ, CtrlU}
}

// The markers around a bracketed paste.
const (
	PasteStart = "\x1b[200~"
	PasteEnd   = "\x1b[201~"
)

// Pasteable returns text without what a TUI would act on or stumble over: control characters
// other than LF and tab, and invisible formatting other than the joiners within words and emoji.
// An escape could end a paste early, and the rest would then act as keys.
func Pasteable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\u2028' || r == '\u2029':
			return '\n'
		case r == '\n' || r == '\t' || unicode.Is(unicode.Join_Control, r):
			return r
		case unicode.IsControl(r) || unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// PasteablePieces makes each piece Pasteable, and leaves out those of which nothing is left.
func PasteablePieces(pieces []string) (clean []string) {
	for _, piece := range pieces {
		if piece = Pasteable(piece); piece != "" {
			clean = append(clean, piece)
		}
	}
	return clean
}

// Typeable is Pasteable without LF and tab, which are keys outside a paste.
func Typeable(line string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Pasteable(line), "\n", ""), "\t", "")
}
