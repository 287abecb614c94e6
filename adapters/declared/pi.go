package declared

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
)

const piFolder = ".pi/agent"

// piProviders are those built into Pi that have one address and take a key, with the variable for that.
func piProviders() map[string][2]string {
	return map[string][2]string{
		"anthropic":     {"ANTHROPIC_API_KEY", "https://api.anthropic.com"},
		"deepseek":      {"DEEPSEEK_API_KEY", "https://api.deepseek.com"},
		"google":        {"GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta"},
		"groq":          {"GROQ_API_KEY", "https://api.groq.com/openai/v1"},
		"kimi-coding":   {"KIMI_API_KEY", "https://api.kimi.com/coding/v1"},
		"minimax":       {"MINIMAX_API_KEY", "https://api.minimax.io/anthropic"},
		"minimax-cn":    {"MINIMAX_CN_API_KEY", "https://api.minimaxi.com/anthropic"},
		"mistral":       {"MISTRAL_API_KEY", "https://api.mistral.ai"},
		"moonshotai":    {"MOONSHOT_API_KEY", "https://api.moonshot.ai/v1"},
		"moonshotai-cn": {"MOONSHOT_API_KEY", "https://api.moonshot.cn/v1"},
		"openai":        {"OPENAI_API_KEY", "https://api.openai.com/v1"},
		"xai":           {"XAI_API_KEY", "https://api.x.ai/v1"},
		"zai":           {"ZAI_API_KEY", "https://api.z.ai/api/coding/paas/v4"},
		"zai-coding-cn": {"ZAI_CODING_CN_API_KEY", "https://open.bigmodel.cn/api/coding/paas/v4"},
	}
}

// lendPi writes the owner's settings, which lie in folder, for a sandbox. It offers the providers that have a key.
// One with a login is left out, and so is one whose key a command prints.
func lendPi(c *adapters.Confinement, spec adapters.ConfineSpec, folder string) {
	read := func(name string) map[string]any { return adapters.ReadObject(filepath.Join(folder, name)) }
	providers, saved, builtIn := adapters.Member(read("models.json"), "providers"), read("auth.json"), piProviders()
	for id, known := range builtIn {
		adapters.Member(providers, id)
		c.Withheld = append(c.Withheld, known[0])
	}
	offered := map[string]any{}
	for _, id := range slices.Sorted(maps.Keys(providers)) {
		entry := adapters.Member(providers, id)
		written := cmp.Or(stringOf(adapters.Member(saved, id)["key"]), stringOf(entry["apiKey"]))
		model := adapters.Model{
			URL:    cmp.Or(stringOf(entry["baseUrl"]), builtIn[id][1]),
			Secret: cmp.Or(substitute(c, written, spec.Env), spec.Env[builtIn[id][0]]), Headers: headers(c, entry["headers"], spec.Env),
		}
		if model.URL == "" || model.Secret == "" || strings.HasPrefix(written, "!") {
			continue
		}
		entry["baseUrl"], entry["apiKey"] = c.Lend(spec, model), spec.Placeholder
		for _, own := range objects(entry["models"]) {
			if own["baseUrl"] != nil || own["headers"] != nil {
				other := adapters.Model{URL: cmp.Or(stringOf(own["baseUrl"]), model.URL), Secret: model.Secret, Headers: maps.Clone(model.Headers)}
				maps.Copy(other.Headers, headers(c, own["headers"], spec.Env))
				own["baseUrl"] = c.Lend(spec, other)
				delete(own, "headers")
			}
		}
		offered[id] = adapters.Only(entry, "name", "baseUrl", "apiKey", "api", "compat", "authHeader", "models")
	}
	c.Files[piFolder+"/models.json"] = adapters.JSON(map[string]any{"providers": offered})
	c.Files[piFolder+"/settings.json"] = adapters.JSON(adapters.Only(read("settings.json"),
		"defaultProvider", "defaultModel", "defaultThinkingLevel", "defaultTools", "enabledModels", "compaction", "retry", "lastChangelogVersion"))
}
