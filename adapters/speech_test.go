package adapters_test

import (
	"strings"
	"testing"

	"botmux/adapters"
)

func TestADrawnTableKeepsItsColumnsAndOtherSpeechStaysText(t *testing.T) {
	for screen, want := range map[string]string{
		"• a_b:\n\n  File  Use\n  ━━━━  ━━━\n  a_b   one\n\n  *done*": "a\\_b:\n\n```\nFile  Use\n━━━━  ━━━\na_b   one\n```\n\n\\*done\\*",
		"• ┌───┐\n  │ a │\n  └───┘":                                   "```\n┌───┐\n│ a │\n└───┘\n```",
		"• ────\n  ```": "────\n\\`\\`\\`",
	} {
		if got := adapters.Speech(strings.Split(screen, "\n"), "•", nil); got != want {
			t.Errorf("%q became %q, want %q", screen, got, want)
		}
	}
}
