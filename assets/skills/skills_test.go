package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/assets/prompt"
	"botmux/assets/texts"
)

func TestAConfinedAgentIsNotTaughtWhatItCannotDo(t *testing.T) {
	for _, confined := range []bool{false, true} {
		for _, lang := range []texts.Lang{texts.Zh, texts.En} {
			dir, taught := t.TempDir(), prompt.Instructions(lang, "Claude")
			if confined {
				taught = prompt.Confined(taught)
			}
			if err := Install(dir, confined); err != nil {
				t.Fatal(err)
			}
			paths, _ := filepath.Glob(filepath.Join(dir, "*", "SKILL.md"))
			for _, path := range paths {
				text, _ := os.ReadFile(path)
				taught += string(text)
			}
			for word, want := range map[string]bool{
				"botmux schedule": !confined, "botmux workflow": !confined, "--chat-id": !confined, "--scope ambient": !confined,
				"--mention-back": true, "--download": true, texts.Text{Zh: "沙箱", En: "in a sandbox"}.In(lang): confined,
			} {
				if strings.Contains(taught, word) != want {
					t.Errorf("confined: %t, %s: taught %q: %t", confined, lang, word, !want)
				}
			}
		}
	}
}
