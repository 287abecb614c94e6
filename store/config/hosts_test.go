package config

import (
	"os"
	"strings"
	"testing"
)

func TestAKubernetesHostsEntrySaysWhatIsWrongWithIt(t *testing.T) {
	for entry, want := range map[string]string{
		`{"kubernetes": {"context": "prod", "namespace": "bots", "template": "pod.yaml"}}`: "",
		`{"kubernetes": {"image": "botmux", "keepDays": 0}}`:                               "",
		`{"kubernetes": {}}`:                              `{"kubernetes": {"image": "botmux"}}`,
		`{"kubernetes": {"context": "prod"}}`:             `needs an "image"`,
		`{"kubernetes": {"image": "a", "namespce": "b"}}`: `did you mean "namespace"`,
		`{"kubernetes": {"image": "a", "keepDays": -1}}`:  "0 or more",
		`{"kubernetes": {"image": "a"}, "ssh": "box"}`:    "exactly one of",
		`{"kubernetes": {"image": "a"}, "home": "/tmp"}`:  "each session's volume",
	} {
		home := Home{Dir: t.TempDir()}
		if err := os.WriteFile(home.SettingsFile(), []byte(`{"hosts": {"pods": `+entry+`}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		_, warnings, err := LoadSettings(home)
		if said := strings.Join(warnings, "\n"); err != nil || !strings.Contains(said, want) || want == "" && said != "" {
			t.Errorf("%s: %q, %v", entry, said, err)
		}
	}
}
