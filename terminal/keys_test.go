package terminal

import "testing"

func TestAKeyIsTheSameHoweverItIsSpelt(t *testing.T) {
	for name, want := range map[string]Key{"Return": Enter, "ESC": Escape, "escape": Escape, "down": Down} {
		if got, ok := ParseKey(name); !ok || got != want || got.Sequence() != "" {
			t.Errorf("%s is %q", name, got)
		}
	}
	for name, want := range map[string]string{
		"ctrl+enter": "\x1b[13;5u", "Control+Return": "\x1b[13;5u", "meta+enter": "\x1b[13;3u", "shift+ctrl+s": "\x1b[115;6u", "y": "\x1b[121;1u",
	} {
		if got, ok := ParseKey(name); !ok || got.Sequence() != want {
			t.Errorf("%s sends %q", name, got.Sequence())
		}
	}
	for _, name := range []string{"", "ctrl+", "ctl+s", "f13", "ctrl+up", "\x00", "\xff"} {
		if got, ok := ParseKey(name); ok {
			t.Errorf("%q is %q", name, got)
		}
	}
}
