package codex

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"botmux/adapters"
	"botmux/assets/texts"
)

const keyVar = "OPENAI_API_KEY"

// provider is a member of model_providers.
type provider struct {
	URL        string            `toml:"base_url"`
	KeyVar     string            `toml:"env_key"`
	Token      string            `toml:"experimental_bearer_token"`
	UsesLogin  bool              `toml:"requires_openai_auth"`
	Headers    map[string]string `toml:"http_headers"`
	HeaderVars map[string]string `toml:"env_http_headers"`
}

// ProjectFiles implements adapters.Confinable.
func (Adapter) ProjectFiles() (names, fragile []string) { return []string{".codex"}, nil }

// Carry implements adapters.Confinable.
func (Adapter) Carry(conversation string, from, to map[string]string) error {
	return adapters.CarryFile(locate(home(from), conversation), home(from), home(to))
}

// Confine implements adapters.Confinable. A ChatGPT login cannot be used: Codex has to read that file, and so could its agent.
func (a Adapter) Confine(spec adapters.ConfineSpec) (adapters.Confinement, error) {
	var owner struct {
		Provider  string              `toml:"model_provider"`
		OpenAI    string              `toml:"openai_base_url"`
		Providers map[string]provider `toml:"model_providers"`
	}
	settings := map[string]any{}
	text, _ := os.ReadFile(filepath.Join(home(spec.Env), "config.toml"))
	_, _ = toml.Unmarshal(text, &owner), toml.Unmarshal(text, &settings) // Codex itself reports what is wrong with it
	id := owner.Provider
	chosen, custom := owner.Providers[id]
	if !custom { // a provider that is built in cannot be changed, so ours has another name
		id, chosen = "botmux", provider{URL: owner.OpenAI, UsesLogin: true}
	}
	c := adapters.Confinement{
		Shared:   adapters.Share(".codex", home(spec.Env), "AGENTS.md", "prompts", "rules"),
		Withheld: []string{keyVar, "CODEX_API_KEY", chosen.KeyVar},
		Env:      map[string]string{keyVar: spec.Placeholder},
	}
	model := chosen.model(spec.Env)
	for _, variable := range chosen.HeaderVars {
		c.Withheld = append(c.Withheld, variable)
	}
	if model.Secret == "" && (chosen.UsesLogin || chosen.KeyVar != "") || !custom && cmp.Or(owner.Provider, "openai") != "openai" {
		return c, texts.SandboxNeedsKey.With(a.Traits().Name, "https://platform.openai.com/api-keys", cmp.Or(chosen.KeyVar, keyVar))
	}
	entry := adapters.Only(adapters.Member(adapters.Member(settings, "model_providers"), id),
		"wire_api", "query_params", "request_max_retries", "stream_max_retries", "stream_idle_timeout_ms")
	entry["name"], entry["base_url"], entry["env_key"] = id, c.Lend(spec, model), keyVar
	adapters.Only(settings, "model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "model_context_window",
		"model_auto_compact_token_limit", "service_tier", "personality", "developer_instructions", "web_search", "approval_policy",
		"sandbox_mode", "sandbox_workspace_write", "default_permissions", "permissions", "features", "tui", "notice", "projects")
	_, main := adapters.Repository(spec.Dir)
	for path := range adapters.Member(settings, "projects") {
		if !slices.Contains(append(adapters.Upwards(spec.Dir), main), adapters.RealPath(path)) {
			delete(adapters.Member(settings, "projects"), path)
		}
	}
	// With these on, each start would ask an operator about OpenAI's other hosts.
	for table, key := range map[string]string{"analytics": "enabled", "feedback": "enabled", "features": "plugins"} {
		adapters.Member(settings, table)[key] = false
	}
	settings["model_provider"], adapters.Member(settings, "model_providers")[id] = id, entry
	text, err := toml.Marshal(settings)
	c.Files = map[string][]byte{".codex/config.toml": text}
	return c, err
}

func (p provider) model(env map[string]string) adapters.Model {
	model := adapters.Model{URL: cmp.Or(p.URL, "https://api.openai.com/v1"), Secret: cmp.Or(env[p.KeyVar], p.Token), Headers: map[string]string{}}
	if p.UsesLogin {
		saved, _ := adapters.ReadObject(filepath.Join(home(env), "auth.json"))[keyVar].(string)
		model.Secret = cmp.Or(model.Secret, saved, env["CODEX_API_KEY"], env[keyVar])
	}
	maps.Copy(model.Headers, p.Headers)
	for name, variable := range p.HeaderVars {
		if env[variable] != "" {
			model.Headers[name] = env[variable]
		}
	}
	return model
}
