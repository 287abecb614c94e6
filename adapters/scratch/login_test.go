package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALoginIsMissedOnlyWhereThereIsNoSignOfOne(t *testing.T) {
	empty, used := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(used, ".claude.json"), []byte(`{"hasCompletedOnboarding":true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		cli  string
		env  map[string]string
		want bool
	}{
		{"claude-code", map[string]string{"HOME": empty}, true},
		{"claude-code", map[string]string{"HOME": used}, false},
		{"claude-code", map[string]string{"HOME": empty, "ANTHROPIC_API_KEY": "dummy"}, false},
		{"codex", map[string]string{"HOME": used}, true},
		{"unknown", map[string]string{"HOME": empty}, false},
	} {
		if got := NeedsLogin(c.cli, c.env); got != c.want {
			t.Errorf("NeedsLogin(%s, %v) = %v", c.cli, c.env, got)
		}
	}
}
