package declared

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
)

const qwenFolder = ".qwen"

// qwenProtocols are those of Qwen Code that take a key: the start of their variables' names, and their usual address.
func qwenProtocols() map[string][2]string {
	return map[string][2]string{
		"openai":    {"OPENAI", ""}, // many vendors speak it, and a guess could send one another's key
		"anthropic": {"ANTHROPIC", "https://api.anthropic.com"},
	}
}

// lendQwen writes the owner's settings, which lie in folder, for a sandbox. Each key and address in them becomes the gateway's.
func lendQwen(c *adapters.Confinement, spec adapters.ConfineSpec, folder string) {
	owners := adapters.ReadObject(filepath.Join(folder, "settings.json"))
	env := qwenEnv(spec.Env, folder, owners)
	auth := adapters.Member(adapters.Member(owners, "security"), "auth")
	selected := cmp.Or(stringOf(auth["selectedType"]), "openai")
	offered, providers := map[string]any{}, adapters.Member(owners, "modelProviders")
	for _, entries := range providers {
		for _, entry := range objects(entries) {
			c.Withheld = append(c.Withheld, stringOf(entry["envKey"]))
		}
	}
	for _, protocol := range slices.Sorted(maps.Keys(qwenProtocols())) {
		prefix, usual := qwenProtocols()[protocol][0], qwenProtocols()[protocol][1]
		keyVar, urlVar := prefix+"_API_KEY", prefix+"_BASE_URL"
		c.Withheld = append(c.Withheld, keyVar, urlVar)
		var entries []map[string]any
		for _, entry := range objects(providers[protocol]) {
			variable, generation := cmp.Or(stringOf(entry["envKey"]), keyVar), adapters.Member(entry, "generationConfig")
			url := cmp.Or(substitute(c, entry["baseUrl"], env), env[urlVar], usual)
			if env[variable] == "" || url == "" {
				continue
			}
			entry["baseUrl"] = c.Lend(spec, adapters.Model{URL: url, Secret: env[variable], Headers: headers(c, generation["customHeaders"], env)})
			delete(generation, "customHeaders")
			c.Env[variable] = spec.Placeholder
			entries = append(entries, adapters.Only(entry, "id", "name", "description", "envKey", "baseUrl", "wireApi", "capabilities", "generationConfig"))
		}
		if entries != nil {
			offered[protocol] = entries
		}
		key, url := cmp.Or(env[keyVar], substitute(c, auth["apiKey"], env)), cmp.Or(env[urlVar], substitute(c, auth["baseUrl"], env), usual)
		if protocol == selected && key != "" && url != "" {
			c.Env[urlVar] = c.Lend(spec, adapters.Model{URL: url, Secret: key})
			c.Env[keyVar] = spec.Placeholder
		}
		if model := env[prefix+"_MODEL"]; model != "" {
			c.Env[prefix+"_MODEL"] = model
		}
	}
	if _, lendable := qwenProtocols()[selected]; !lendable {
		c.Models = nil
	}
	settings := adapters.Only(owners, "$version", "general", "model", "ui", "context", "memory", "permissions")
	adapters.Only(adapters.Member(settings, "model"), "name", "reasoningEffort", "maxSessionTurns", "generationConfig")
	delete(adapters.Member(adapters.Member(settings, "model"), "generationConfig"), "customHeaders")
	settings["modelProviders"], settings["security"] = offered, map[string]any{"auth": map[string]any{"selectedType": selected}}
	// With these on, each start would ask an operator about Alibaba's and npm's hosts.
	settings["privacy"], adapters.Member(settings, "general")["enableAutoUpdate"] = map[string]any{"usageStatisticsEnabled": false}, false
	c.Files[qwenFolder+"/settings.json"] = adapters.JSON(settings)
}

// qwenEnv adds to an environment what Qwen Code would: the owner's .env, and then "env" in the settings.
func qwenEnv(given map[string]string, folder string, settings map[string]any) map[string]string {
	env := map[string]string{}
	for name, value := range adapters.Member(settings, "env") {
		env[name] = stringOf(value)
	}
	content, _ := os.ReadFile(filepath.Join(folder, ".env")) // most have none
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		if name, value, set := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "="); set {
			value, _, _ = strings.Cut(value, " #")
			env[strings.TrimSpace(name)] = strings.Trim(value, ` "'`)
		}
	}
	maps.Copy(env, given)
	return env
}
