package scratch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
)

// A recipe is what one CLI needs in its HOME and its environment. {url} stands for the mock model's address.
type recipe struct {
	files map[string]string
	env   []string
}

func recipeFor(cli string) (recipe, bool) {
	r, ok := map[string]recipe{
		"claude-code": {
			files: map[string]string{".claude.json": `{"hasCompletedOnboarding":true}`},
			env: []string{
				"ANTHROPIC_BASE_URL={url}", "ANTHROPIC_AUTH_TOKEN=dummy", "CLAUDE_CODE_MAX_RETRIES=2",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
			},
		},
		"codex": {
			files: map[string]string{".codex/config.toml": codexConfig},
			env:   []string{"MOCK_MODEL_KEY=dummy"},
		},
		"gemini": {
			files: map[string]string{".gemini/settings.json": geminiSettings},
			env:   []string{"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=dummy"},
		},
		"opencode": {
			files: map[string]string{".config/opencode/opencode.json": opencodeConfig},
			env: []string{
				"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
				"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			},
		},
		"copilot": {
			env: []string{
				"COPILOT_PROVIDER_BASE_URL={url}/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=mock",
				"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			},
		},
		"pi": {
			files: map[string]string{".pi/agent/models.json": piModels, ".pi/agent/settings.json": piSettings},
			env:   []string{"PI_OFFLINE=1"},
		},
		"qwen": {
			files: map[string]string{".qwen/settings.json": qwenSettings},
			env:   []string{"OPENAI_BASE_URL={url}/v1", "OPENAI_API_KEY=dummy", "OPENAI_MODEL=mock"},
		},
	}[cli]
	return r, ok
}

const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_MODEL_KEY"
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
`

const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "model": {"name": "gemini-2.5-pro"},
  "privacy": {"usageStatisticsEnabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "telemetry": {"enabled": false}
}`

const opencodeConfig = `{
  "autoupdate": false,
  "share": "disabled",
  "model": "mock/mock",
  "enabled_providers": ["mock"],
  "provider": {
    "mock": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": "{url}/v1", "apiKey": "dummy"},
      "models": {"mock": {"name": "Mock"}}
    }
  }
}`

const piModels = `{
  "providers": {
    "mock": {
      "baseUrl": "{url}/v1", "api": "openai-completions", "apiKey": "dummy",
      "models": [{"id": "mock"}, {"id": "deep", "reasoning": true, "thinkingLevelMap": {"xhigh": "xhigh"}}]
    }
  }
}`

const piSettings = `{"defaultProvider": "mock", "defaultModel": "mock", "enableInstallTelemetry": false}`

const qwenSettings = `{
  "general": {"enableAutoUpdate": false},
  "memory": {"enableManagedAutoMemory": false},
  "privacy": {"usageStatisticsEnabled": false},
  "security": {"auth": {"selectedType": "openai"}},
  "telemetry": {"enabled": false},
  "ui": {"enableFollowupSuggestions": false}
}`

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
