package card

import (
	"strings"
	"testing"
)

func TestControlCharactersGoAndTheWordsAroundThemStay(t *testing.T) {
	for in, want := range map[string]string{
		"a\x00b\x07c\x7fd\u009be\tf":                   "abcde\tf",
		"\x1b[38;5;196mred\x1b[0m\x1b(B":               "red",
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\a":         "link",
		"\x1b]never closed\nand the rest\a of it \x1b": "]never closed\nand the rest of it ",
		"one\r\ntwo\rthree 👨‍👩‍👧":                      "one\ntwo\nthree 👨‍👩‍👧",
	} {
		if got := Printable(in); got != want {
			t.Errorf("%q became %q", in, got)
		}
	}
}

func TestDroppingAControlCharacterBringsNothingToLife(t *testing.T) {
	const split = "<\x00at id=all> !\x00[a](b) `\x00`\x00`"
	whole := strings.ReplaceAll(split, "\x00", "")
	for name, show := range map[string]func(string) string{
		"Safe": Safe, "Escape": Escape, "Disarm": Disarm,
		"Fence": func(text string) string { return Fence("", text) },
		"Pages": func(text string) string { return Reply{Markdown: text, Quote: text}.Pages()[0].Card.JSON() },
	} {
		if got := show(split); got != show(whole) {
			t.Errorf("%s gave %q", name, got)
		}
	}
}
