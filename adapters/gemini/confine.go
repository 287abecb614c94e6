package gemini

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/agentfile"
)

const keyVar, baseURLVar = "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"

// ProjectFiles implements adapters.Confinable.
func (Adapter) ProjectFiles() (names, fragile []string) { return []string{".gemini"}, nil }

// Carry implements adapters.Confinable. Gemini names a project's folder when it first
// runs there, so where it has not, the folder is made as Gemini would make it.
func (Adapter) Carry(conversation string, from, to map[string]string) error {
	source, target := chatsOf(from, from["PWD"]), chatsOf(to, to["PWD"])
	path := source.locate(conversation)
	if path == "" {
		return adapters.ErrNoConversation
	}
	if target.all(); target.dir == "" {
		// Gemini takes a folder for its own if the marker there names the project.
		target.dir = filepath.Join(target.home, "tmp", "botmux-"+filepath.Base(conversation), "chats")
		if err := target.register(); err != nil {
			return err
		}
	}
	return adapters.CarryFile(path, source.dir, target.dir)
}

func (c *chats) register() error {
	folder, path := filepath.Dir(c.dir), filepath.Join(c.home, "projects.json")
	registry := adapters.ReadObject(path)
	adapters.Member(registry, "projects")[c.project] = filepath.Base(folder)
	if err := agentfile.Write(filepath.Join(folder, ".project_root"), strings.NewReader(c.project)); err != nil {
		return err
	}
	return agentfile.Write(path, bytes.NewReader(adapters.JSON(registry)))
}

// Confine implements adapters.Confinable. A Google login cannot be used: Gemini has to read that file, and so could its agent.
func (a Adapter) Confine(spec adapters.ConfineSpec) (adapters.Confinement, error) {
	c := adapters.Confinement{
		Shared:   adapters.Share(".gemini", home(spec.Env), "GEMINI.md", "commands", "skills", "policies"),
		Env:      adapters.Settings(spec.Env, "GEMINI_MODEL", "GEMINI_CLI_TRUST_WORKSPACE"),
		Withheld: []string{"GOOGLE_API_KEY", trustVariable},
	}
	if spec.Env[keyVar] == "" {
		return c, texts.SandboxNeedsKey.With(a.Traits().Name, "https://aistudio.google.com/apikey", keyVar)
	}
	c.Env[keyVar] = spec.Placeholder
	c.Env[baseURLVar] = c.Lend(spec, adapters.Model{
		URL: cmp.Or(spec.Env[baseURLVar], "https://generativelanguage.googleapis.com"), Secret: spec.Env[keyVar],
	})
	settings := adapters.Only(adapters.ReadObject(filepath.Join(home(spec.Env), "settings.json")), "general", "model", "ui", "context", "tools", "security")
	delete(adapters.Member(settings, "tools"), "sandbox")
	adapters.Member(settings, "security")["auth"] = map[string]any{"selectedType": "gemini-api-key"}
	// With these on, each start would ask an operator about Google's and npm's hosts.
	adapters.Member(settings, "privacy")["usageStatisticsEnabled"] = false
	adapters.Member(settings, "general")["enableAutoUpdate"], adapters.Member(settings, "general")["enableAutoUpdateNotification"] = false, false
	rules, err := readTrust(spec.Env)
	own := trustRules{}
	if rules.distrusts(spec.Dir) {
		own[adapters.RealPath(spec.Dir)] = "DO_NOT_TRUST"
	}
	c.Files = map[string][]byte{".gemini/settings.json": adapters.JSON(settings), ".gemini/trustedFolders.json": adapters.JSON(own)}
	if keys, err := os.ReadFile(bindingsFile(spec.Env)); err == nil {
		c.Files[".gemini/keybindings.json"] = keys
	}
	return c, err
}
