package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A key that has no constant is spelt as this prefix, its code point and its modifiers.
const codedKey = "code:"

// The modifiers' bits, and the code points of keys with a name, are those of the "CSI u" encoding.
var (
	modifierBits = map[string]int{
		"shift": 1, "alt": 2, "opt": 2, "option": 2, "meta": 2, "ctrl": 4, "control": 4, "cmd": 8, "command": 8, "super": 8, "win": 8,
	}
	namedCodes = map[string]rune{"enter": '\r', "return": '\r', "esc": '\x1b', "escape": '\x1b', "tab": '\t', "space": ' ', "backspace": '\x7f'}
	plainKeys  = map[rune]Key{'\r': Enter, '\x1b': Escape, '\t': Tab, ' ': Space, '\x7f': Backspace}
)

// ParseKey reads a key as people write it in a CLI's key bindings, such as
// "Ctrl+Enter". All spellings of one key give the same Key.
func ParseKey(name string) (key Key, ok bool) {
	parts := strings.Split(strings.ToLower(name), "+")
	base, modifiers := parts[len(parts)-1], 0
	for _, modifier := range parts[:len(parts)-1] {
		if modifierBits[modifier] == 0 {
			return "", false
		}
		modifiers |= modifierBits[modifier]
	}
	code, named := namedCodes[base]
	switch arrow := Key(base); {
	case modifiers == 0 && named:
		return plainKeys[code], true
	case modifiers == 0 && (arrow == Up || arrow == Down || arrow == Left || arrow == Right):
		return arrow, true
	case !named:
		if code, _ = utf8.DecodeRuneInString(base); base != string(code) || code == utf8.RuneError || !unicode.IsGraphic(code) {
			return "", false
		}
	}
	return Key(fmt.Sprintf("%s%d;%d", codedKey, code, 1+modifiers)), true
}

// Sequence is what a terminal sends for a key from ParseKey that has no constant, and otherwise "".
// Unlike the older encodings, this one tells Ctrl+Enter and Ctrl+J from Enter.
func (k Key) Sequence() string {
	var code, modifiers uint
	if _, err := fmt.Sscanf(string(k), codedKey+"%d;%d", &code, &modifiers); err != nil {
		return ""
	}
	return fmt.Sprintf("\x1b[%d;%du", code, modifiers)
}
