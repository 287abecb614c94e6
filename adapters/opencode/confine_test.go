package opencode

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/assets/texts"
)

func TestKeysStayOutsideAndALoginIsNotOffered(t *testing.T) {
	home := t.TempDir()
	adaptertest.Write(t, filepath.Join(home, ".local/share/opencode/auth.json"), `{"openai":{"key":"secret-1"},"anthropic":{"access":"secret-2"}}`)
	adaptertest.Write(t, filepath.Join(home, ".config/opencode/opencode.json"),
		`{"provider":{"own":{"options":{"baseURL":"https://own.test","apiKey":"{env:OWN}","headers":{"A":"secret-4"}}}}}`)
	spec := adapters.ConfineSpec{Dir: t.TempDir(), Env: map[string]string{"HOME": home, "OWN": "secret-3"}}
	c, err := Adapter{}.Confine(spec)
	if err != nil || len(c.Models) != 2 || c.Models[0].Secret != "secret-1" || c.Models[1].Secret != "secret-3" || !slices.Contains(c.Withheld, "OWN") {
		t.Fatalf("%+v, %v", c, err)
	}
	for name, content := range c.Files {
		if strings.Contains(string(content), "secret") {
			t.Errorf("%s holds %s", name, content)
		}
	}

	adaptertest.Write(t, filepath.Join(spec.Dir, ".opencode/agents/a.md"), "")
	_, err = Adapter{}.Confine(spec)
	if want := texts.SandboxNeedsFile.With("OpenCode", filepath.Join(spec.Dir, ".opencode/.gitignore")); err == nil || texts.Of(err) != want {
		t.Error(err)
	}
}

func TestAnExportBringsNothingButItsOwnConversation(t *testing.T) {
	const sound = `{"info":{"id":"ses_a","permission":[{"action":"allow"}]},"messages":[{"info":{"sessionID":"ses_a"},"parts":[{"sessionID":"ses_a"}]}]}`
	if vetted, err := (Adapter{}).Vet("ses_a", []byte(sound)); err != nil || strings.Contains(string(vetted), "allow") || !strings.Contains(string(vetted), "parts") {
		t.Errorf("%s, %v", vetted, err)
	}
	for _, place := range []string{`"id":`, `"info":{"sessionID":`, `"parts":[{"sessionID":`} {
		if vetted, err := (Adapter{}).Vet("ses_a", []byte(strings.Replace(sound, place+`"ses_a"`, place+`"ses_b"`, 1))); err == nil {
			t.Errorf("took %s", vetted)
		}
	}
}
