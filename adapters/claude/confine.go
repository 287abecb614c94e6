package claude

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
)

const (
	baseURLVar = "ANTHROPIC_BASE_URL"
	headersVar = "ANTHROPIC_CUSTOM_HEADERS"
	bearerVar  = "ANTHROPIC_AUTH_TOKEN"
	keyVar     = "ANTHROPIC_API_KEY"
	oauthVar   = "CLAUDE_CODE_OAUTH_TOKEN"
)

// ProjectFiles implements adapters.Confinable.
func (Adapter) ProjectFiles() (names, fragile []string) { return []string{".claude", ".mcp.json"}, nil }

// Carry implements adapters.Confinable.
func (a Adapter) Carry(conversation string, from, to map[string]string) error {
	path, found := files{a.ConfigDir(from), from["PWD"]}.transcript(conversation)
	if !found {
		return adapters.ErrNoConversation
	}
	return adapters.CarryFile(path, a.ConfigDir(from), a.ConfigDir(to))
}

// Confine implements adapters.Confinable. The owner's hooks, plugins and MCP servers stay outside, with the secrets that they hold.
func (a Adapter) Confine(spec adapters.ConfineSpec) (adapters.Confinement, error) {
	if a.Needs != nil {
		return a.Needs(spec), nil
	}
	config, env := a.ConfigDir(spec.Env), maps.Clone(spec.Env)
	settings := adapters.ReadObject(filepath.Join(config, "settings.json"))
	set, _ := settings["env"].(map[string]any)
	for name, value := range set {
		env[name], _ = value.(string)
	}
	c := adapters.Confinement{
		Shared:   adapters.Share(".claude", config, "CLAUDE.md", "rules", "skills", "agents", "commands", "output-styles"),
		Env:      adapters.Settings(env, "ANTHROPIC_", "CLAUDE_CODE_", "DISABLE_", "BASH_MAX_", "BASH_DEFAULT_", "MAX_THINKING_", "API_TIMEOUT_"),
		Withheld: []string{bearerVar, keyVar, oauthVar, headersVar}, WritesRunDir: true,
	}
	variable, model := a.credential(env)
	if variable == "" {
		return c, texts.SandboxNeedsKey.With(a.Name, "claude setup-token", oauthVar+", "+keyVar)
	}
	model.URL, model.Headers = cmp.Or(env[baseURLVar], "https://api.anthropic.com"), map[string]string{}
	for line := range strings.Lines(env[headersVar]) {
		if name, value, found := strings.Cut(line, ":"); found {
			model.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	maps.Copy(c.Env, map[string]string{
		variable: spec.Placeholder, baseURLVar: c.Lend(spec, model), "IS_SANDBOX": "1",
		// Or an operator would be asked about its other hosts.
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
	})
	adapters.Only(settings, "model", "modelSettings", "effortLevel", "alwaysThinkingEnabled", "permissions",
		"language", "outputStyle", "attribution", "includeCoAuthoredBy", "theme")
	settings["cleanupPeriodDays"] = 3650 // the folder goes with its session
	c.Files = map[string][]byte{
		".claude/settings.json": adapters.JSON(settings),
		".claude.json": adapters.JSON(map[string]any{
			"hasCompletedOnboarding": true,
			// The CLI asks once about each key, which it knows by its end.
			"customApiKeyResponses": map[string]any{"approved": []string{spec.Placeholder[max(0, len(spec.Placeholder)-20):]}},
		}),
	}
	return c, nil
}

// credential finds what the CLI would sign in with, and the variable that takes such a secret: "" if it cannot be lent.
func (a Adapter) credential(env map[string]string) (variable string, model adapters.Model) {
	if usesCloud(env) {
		return "", model
	}
	for _, variable := range []string{bearerVar, keyVar, oauthVar} {
		if env[variable] != "" {
			return variable, adapters.Model{Secret: env[variable]}
		}
	}
	if login := filepath.Join(a.ConfigDir(env), ".credentials.json"); adapters.ReadObject(login)["claudeAiOauth"] != nil {
		return oauthVar, adapters.Model{Login: login, LoginKeys: []string{"claudeAiOauth", "accessToken"}}
	}
	if key := adapters.FirstRecord[struct{ PrimaryAPIKey string }](a.stateFile(env)).PrimaryAPIKey; key != "" {
		return keyVar, adapters.Model{Secret: key}
	}
	return "", model
}
