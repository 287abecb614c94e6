package terminal_test

import (
	"testing"

	"botmux/terminal"
)

func TestInputKeepsWordsAndEmojiAndDropsWhatActs(t *testing.T) {
	const text = "a\r\nb\tc\x1b[201~\x03\u200b\u202e\xff👩\u200d💻"
	if got, want := terminal.Pasteable(text), "a\nb\tc[201~\ufffd👩\u200d💻"; got != want {
		t.Errorf("pasted %q, want %q", got, want)
	}
	if got, want := terminal.Typeable(text), "abc[201~\ufffd👩\u200d💻"; got != want {
		t.Errorf("typed %q, want %q", got, want)
	}
}
