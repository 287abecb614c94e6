package scratch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
)

// NeedsLogin guesses that a CLI has no account to work with in the environment
// env, so that the mock model can be offered. When in doubt, it says no.
func NeedsLogin(cli string, env map[string]string) bool {
	signs, known := map[string]struct {
		variables []string          // prefixes of those that name an account or another home
		files     map[string]string // below HOME, with a word in each
	}{
		"claude-code": {
			[]string{"ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CONFIG_DIR"},
			map[string]string{".claude.json": "hasCompletedOnboarding"},
		},
		"codex": {
			[]string{"OPENAI_API_KEY", "CODEX_"},
			map[string]string{".codex/auth.json": "", ".codex/config.toml": ""},
		},
		"gemini": {
			[]string{"GEMINI_", "GOOGLE_"},
			map[string]string{".gemini/settings.json": "selected"},
		},
	}[cli]
	for name := range env {
		for _, prefix := range signs.variables {
			if strings.HasPrefix(name, prefix) {
				return false
			}
		}
	}
	for name, word := range signs.files {
		if data, err := os.ReadFile(filepath.Join(env["HOME"], name)); err == nil && bytes.Contains(data, []byte(word)) {
			return false
		}
	}
	return known
}
