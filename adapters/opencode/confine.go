package opencode

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/jsonfile"
)

// provider is a provider as the configuration and OpenCode's catalogue describe it.
type provider struct {
	API     string
	Env     []string
	Options struct {
		BaseURL, APIKey string
		Headers         map[string]string
	}
}

// ProjectFiles implements adapters.Confinable. OpenCode exits if a file is a folder, and installs packages in its folder.
func (Adapter) ProjectFiles() (names, fragile []string) {
	return nil, []string{".opencode", "opencode.json", "opencode.jsonc"}
}

// Carry implements adapters.Confinable. All conversations share one database, so they go by adapters.Porter.
func (Adapter) Carry(_ string, _, _ map[string]string) error { return adapters.ErrNoConversation }

// ExportArgs implements adapters.Porter.
func (Adapter) ExportArgs(conversation string) []string {
	return []string{"export", "--pure", conversation}
}

// ImportArgs implements adapters.Porter.
func (Adapter) ImportArgs(file string) []string { return []string{"import", "--pure", file} }

// Vet implements adapters.Porter. An export may touch no other conversation, and brings no permissions or share with it.
func (Adapter) Vet(conversation string, exported []byte) ([]byte, error) {
	var export struct {
		Info     object `json:"info"`
		Messages []struct {
			Info  map[string]json.RawMessage   `json:"info"`
			Parts []map[string]json.RawMessage `json:"parts"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(exported, &export); err != nil || export.Info["id"] != conversation {
		return nil, cmp.Or(err, adapters.ErrNoConversation)
	}
	for _, name := range []string{"permission", "share", "parentID", "revert"} {
		delete(export.Info, name)
	}
	for _, message := range export.Messages {
		for _, record := range append(message.Parts, message.Info) {
			if string(record["sessionID"]) != strconv.Quote(conversation) {
				return nil, adapters.ErrNoConversation
			}
		}
	}
	return json.Marshal(export)
}

// Confine implements adapters.Confinable. It offers the providers that have a key, or need none. One with a login is left out.
func (a Adapter) Confine(spec adapters.ConfineSpec) (adapters.Confinement, error) {
	xdg := func(variable, fallback, name string) string {
		return filepath.Join(cmp.Or(spec.Env[variable], filepath.Join(spec.Env["HOME"], fallback)), "opencode", name)
	}
	c := adapters.Confinement{
		Shared:   adapters.Share(".config/opencode", xdg("XDG_CONFIG_HOME", ".config", ""), "AGENTS.md", "agents", "commands", "skills"),
		Env:      adapters.Settings(spec.Env, "OPENCODE_DISABLE_", "OPENCODE_PERMISSION"),
		Withheld: []string{configVariable}, PortFlag: "--port",
	}
	// Without these, each start would ask an operator about several hosts.
	for _, traffic := range []string{"MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		c.Env["OPENCODE_DISABLE_"+traffic] = "1"
	}
	c.Shared[".cache/opencode/models.json"] = xdg("XDG_CACHE_HOME", ".cache", "models.json")
	providers := map[string]provider{}
	maps.Copy(providers, adapters.FirstRecord[map[string]provider](c.Shared[".cache/opencode/models.json"]))
	maps.Copy(providers, map[string]provider{ // their addresses are in their SDKs, and not in the catalogue
		"anthropic": {API: "https://api.anthropic.com/v1", Env: []string{"ANTHROPIC_API_KEY"}},
		"openai":    {API: "https://api.openai.com/v1", Env: []string{"OPENAI_API_KEY"}},
		"google":    {API: "https://generativelanguage.googleapis.com/v1beta", Env: []string{"GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"}},
	})
	config, entries := ownersConfig(spec.Env, providers)
	saved := adapters.FirstRecord[map[string]struct{ Key string }](xdg("XDG_DATA_HOME", ".local/share", "auth.json"))
	offered := object{}
	for _, id := range slices.Sorted(maps.Keys(providers)) {
		p := providers[id]
		model := adapters.Model{Headers: map[string]string{}, URL: expand(cmp.Or(p.Options.BaseURL, p.API), spec.Env, nil)}
		model.Secret = cmp.Or(expand(p.Options.APIKey, spec.Env, &c.Withheld), saved[id].Key)
		for _, variable := range p.Env {
			if strings.HasSuffix(variable, "_API_KEY") { // not GITHUB_TOKEN, which the bot's env may hold for the agent
				model.Secret, c.Withheld = cmp.Or(model.Secret, spec.Env[variable]), append(c.Withheld, variable)
			}
		}
		for name, value := range p.Options.Headers {
			model.Headers[name] = expand(value, spec.Env, &c.Withheld)
		}
		if model.URL != "" && model.Secret+p.Options.BaseURL != "" {
			entry := object{"options": object{"baseURL": c.Lend(spec, model), "apiKey": spec.Placeholder}}
			maps.Copy(entry, adapters.Only(entries[id], "name", "npm", "models", "whitelist", "blacklist"))
			offered[id] = entry
		}
	}
	if len(offered) == 0 {
		return c, texts.SandboxNeedsKey.With(a.Traits().Name, "opencode auth login", "ANTHROPIC_API_KEY, OPENAI_API_KEY")
	}
	if path := missingIgnoreFile(spec.Dir); path != "" {
		return c, texts.SandboxNeedsFile.With(a.Traits().Name, path)
	}
	config["provider"], config["share"] = offered, "disabled"
	c.Files = map[string][]byte{
		".config/opencode/opencode.json": adapters.JSON(config),
		// With these it takes its package for plugins to be installed, and has no operator asked about npm. No plugin goes inside.
		".config/opencode/node_modules/.keep": nil,
		".config/opencode/package-lock.json":  []byte(`{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`),
	}
	return c, nil
}

// missingIgnoreFile returns a file that OpenCode would write at its start, in a folder that is read only inside. It exits if it cannot.
func missingIgnoreFile(dir string) string {
	dirs, _ := adapters.Repository(dir)
	for _, dir := range append(dirs, dir) {
		path := filepath.Join(dir, ".opencode", ".gitignore")
		_, noFolder := os.Stat(filepath.Dir(path))
		if _, noFile := os.Stat(path); noFolder == nil && noFile != nil {
			return path
		}
	}
	return ""
}

// ownersConfig returns what may be seen of the owner's configuration, and its providers' entries, which it also lays over providers.
func ownersConfig(env map[string]string, providers map[string]provider) (config object, entries map[string]object) {
	layers := configFiles(adapters.LaunchSpec{Env: env, Dir: "/"}) // the project's files are read inside
	if given, err := jsonfile.Parse([]byte(env[configVariable])); err == nil {
		layers = append(layers, given)
	}
	config, entries = object{}, map[string]object{}
	var permissions rules
	for _, layer := range layers {
		for _, member := range layer.Children {
			config[member.Key] = member.Raw
		}
		for _, added := range permissionsOf(layer) {
			permissions = append(slices.DeleteFunc(permissions, func(old jsonfile.Value) bool { return old.Key == added.Key }), added)
		}
		section, _ := layer.Member("provider")
		for _, member := range section.Children {
			p, entry := providers[member.Key], entries[member.Key]
			_, _ = json.Unmarshal(member.Raw, &p), json.Unmarshal(member.Raw, &entry) // OpenCode reports what does not fit
			providers[member.Key], entries[member.Key] = p, entry
		}
	}
	config["permission"] = permissions.encode()
	return adapters.Only(config, "model", "small_model", "agent", "default_agent", "permission", "tools", "compaction",
		"enabled_providers", "disabled_providers"), entries
}

// expand fills in {env:NAME} and {file:PATH}. It adds the names to used, unless that is nil.
func expand(text string, env map[string]string, used *[]string) string {
	return regexp.MustCompile(`\{(env|file):[^}]+\}`).ReplaceAllStringFunc(text, func(mark string) string {
		kind, name, _ := strings.Cut(strings.Trim(mark, "{}"), ":")
		if kind == "env" {
			if used != nil {
				*used = append(*used, name)
			}
			return env[name]
		}
		if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
			name = filepath.Join(env["HOME"], rest)
		}
		content, _ := os.ReadFile(name) // a missing key shows as the provider's refusal
		return strings.TrimSpace(string(content))
	})
}
