package adapters_test

import (
	"path/filepath"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/adapters/codex"
	"botmux/adapters/gemini"
	"botmux/adapters/opencode"
	"botmux/adapters/scripted"
	"botmux/store/config"
)

func TestALoginIsToldFromFilesAndVariables(t *testing.T) {
	const (
		yes, no, unknown = adapters.LoggedIn, adapters.LoggedOut, adapters.LoginUnknown
		ownProvider      = "model_provider = 'own'\n[model_providers.own]\nenv_key = 'OWN_KEY'"
		byKey            = `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`
	)
	for _, c := range []struct {
		cli                     adapters.Adapter
		variable, file, content string
		want                    adapters.Login
	}{
		{claude.New(), "ANTHROPIC_BASE_URL=http://gateway", "", "", no},
		{claude.New(), "ANTHROPIC_AUTH_TOKEN=x", "", "", yes},
		{claude.New(), "", ".claude/.credentials.json", `{"claudeAiOauth": {}}`, yes},
		{claude.New(), "", ".claude/settings.json", `{"env": {"ANTHROPIC_API_KEY": "x"}}`, yes},
		{claude.New(), "CLAUDE_CODE_USE_BEDROCK=1", "", "", unknown},
		{codex.Adapter{}, "", ".codex/config.toml", "model = 'x'", no},
		{codex.Adapter{}, "", ".codex/auth.json", `{"OPENAI_API_KEY": null, "tokens": {}}`, yes},
		{codex.Adapter{}, "", ".codex/config.toml", ownProvider, no},
		{codex.Adapter{}, "OWN_KEY=x", ".codex/config.toml", ownProvider, yes},
		{codex.Adapter{}, "", ".codex/config.toml", "cli_auth_credentials_store = 'keyring'", unknown},
		{gemini.Adapter{}, "GEMINI_API_KEY=x", "", "", no},
		{gemini.Adapter{}, "GEMINI_API_KEY=x", ".gemini/settings.json", byKey, yes},
		{gemini.Adapter{}, "", ".gemini/settings.json", byKey, unknown},
		{opencode.Adapter{}, "", "", "", unknown},
		{opencode.Adapter{}, "OPENAI_API_KEY=x", "", "", yes},
		{opencode.Adapter{}, "", ".local/share/opencode/auth.json", `{"github-copilot": {"type": "oauth"}}`, yes},
		{scripted.New("botmux"), "", "", "", unknown},
	} {
		env := map[string]string{"HOME": t.TempDir()}
		if name, value, set := strings.Cut(c.variable, "="); set {
			env[name] = value
		}
		if c.file != "" {
			if err := config.WriteFile(filepath.Join(env["HOME"], c.file), []byte(c.content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := adapters.LoginOf(c.cli, env); got != c.want {
			t.Errorf("%s with %s %s %s: %s, want %s", c.cli.Traits().ID, c.variable, c.file, c.content, got, c.want)
		}
	}
}
