package declared

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/agentfile"
)

// sandbox is what a declared CLI needs in order to run confined.
type sandbox struct {
	Model struct {
		URL    string `json:"url"`    // unless URLVar is set in the environment
		URLVar string `json:"urlVar"` // the variable from which the CLI takes its model's address
		KeyVar string `json:"keyVar"`
		Help   string `json:"help"` // where to learn how to get a key
	} `json:"model"`
	// Settings names the format of the CLI's own files, in which it has its providers and their keys.
	Settings     string            `json:"settings"`
	Env          []string          `json:"env"` // beginnings of the names of further variables that it needs
	SetEnv       map[string]string `json:"setEnv"`
	Withheld     []string          `json:"withheld"`
	Shared       []string          `json:"shared"` // files and folders below the home that it reads, and that hold no secret
	Locks        []string          `json:"locks"`  // patterns below the home
	Hosts        []string          `json:"hosts"`
	ProjectFiles []string          `json:"projectFiles"`
}

func (a *adapter) ProjectFiles() (names, fragile []string) {
	return cmp.Or(a.Sandbox, &sandbox{}).ProjectFiles, nil
}

// unlock removes the locks of an earlier sandbox. They name a process by its id, which comes again in the next.
func (a *adapter) unlock(home string) {
	for _, pattern := range cmp.Or(a.Sandbox, &sandbox{}).Locks {
		paths, _ := filepath.Glob(filepath.Join(home, pattern))
		for _, path := range paths {
			if filepath.IsLocal(pattern) {
				_ = agentfile.Remove(path) // the CLI then asks about it
			}
		}
	}
}

func (a *adapter) Carry(conversation string, from, to map[string]string) error {
	if a.Transcript == nil {
		return adapters.ErrNoConversation
	}
	return a.Transcript.copy(adapters.Parent{ID: conversation, Env: from}, conversation, to, to["PWD"])
}

func (a *adapter) Confine(spec adapters.ConfineSpec) (adapters.Confinement, error) {
	if a.Sandbox == nil {
		return adapters.Confinement{}, texts.SandboxUndeclared.With(a.Name)
	}
	model := a.Sandbox.Model
	c := adapters.Confinement{
		Env: adapters.Settings(spec.Env, a.Sandbox.Env...), Hosts: a.Sandbox.Hosts, Withheld: append([]string{model.KeyVar}, a.Sandbox.Withheld...),
		Shared: map[string]string{}, Files: map[string][]byte{},
	}
	maps.Copy(c.Env, a.Sandbox.SetEnv)
	for _, name := range a.Sandbox.Shared {
		if filepath.IsLocal(name) {
			c.Shared[name] = a.HomeVars.expand("~/"+name, spec.Env)
		}
	}
	switch a.Sandbox.Settings {
	case "qwen":
		lendQwen(&c, spec, a.HomeVars.expand("~/"+qwenFolder, spec.Env))
	case "pi":
		lendPi(&c, spec, a.HomeVars.expand("~/"+piFolder, spec.Env))
	default:
		if url := cmp.Or(spec.Env[model.URLVar], model.URL); model.URLVar != "" && url != "" {
			c.Env[model.URLVar] = c.Lend(spec, adapters.Model{URL: url, Secret: spec.Env[model.KeyVar]})
		}
		if model.KeyVar != "" {
			c.Env[model.KeyVar] = spec.Placeholder
		}
	}
	if len(c.Models) == 0 && model.URLVar+a.Sandbox.Settings != "" {
		variables := strings.Join(strings.Fields(model.URLVar+" "+model.KeyVar), ", ")
		return c, texts.SandboxNeedsKey.With(a.Name, cmp.Or(model.Help, "API key"), variables)
	}
	return c, nil
}

// stringOf is a setting that should be a string, and otherwise empty.
func stringOf(setting any) string {
	s, _ := setting.(string)
	return s
}

// objects are the items of a setting that should be a list of objects.
func objects(setting any) (found []map[string]any) {
	list, _ := setting.([]any)
	for _, item := range list {
		if object, is := item.(map[string]any); is {
			found = append(found, object)
		}
	}
	return found
}

// substitute fills the variables into a setting, and keeps them out of the sandbox.
func substitute(c *adapters.Confinement, setting any, env map[string]string) string {
	return os.Expand(stringOf(setting), func(name string) string {
		c.Withheld = append(c.Withheld, name)
		return env[name]
	})
}

func headers(c *adapters.Confinement, setting any, env map[string]string) map[string]string {
	found := map[string]string{}
	named, _ := setting.(map[string]any)
	for name, value := range named {
		found[name] = substitute(c, value, env)
	}
	return found
}
