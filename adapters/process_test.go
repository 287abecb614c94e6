package adapters

import (
	"strings"
	"testing"
)

func TestAProgramIsKnownByItsNameWithOrWithoutAnExtension(t *testing.T) {
	for line, want := range map[string]bool{
		"/bin/cli --flag":             true,
		"node --flag /lib/cli.js":     true,
		"/lib/bin/.cached":            true,
		"bash /home/ann/wrapper.sh x": true,
		"vim cli":                     false,
		"node --version":              false,
		"":                            false,
	} {
		if got := Runs(strings.Fields(line), "cli", ".cached", "wrapper.sh"); got != want {
			t.Errorf("%q: %t", line, got)
		}
	}
}
