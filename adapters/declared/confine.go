package declared

import (
	"cmp"
	"path/filepath"

	"botmux/adapters"
	"botmux/assets/texts"
)

// sandbox is what a declared CLI needs in order to run confined.
type sandbox struct {
	Model struct {
		URL    string `json:"url"`    // unless URLVar is set in the environment
		URLVar string `json:"urlVar"` // the variable from which the CLI takes its model's address
		KeyVar string `json:"keyVar"`
	} `json:"model"`
	Env          []string `json:"env"`    // beginnings of the names of further variables that it needs
	Shared       []string `json:"shared"` // files and folders below the home that it reads, and that hold no secret
	Hosts        []string `json:"hosts"`
	ProjectFiles []string `json:"projectFiles"`
}

func (a *adapter) ProjectFiles() (names, fragile []string) {
	return cmp.Or(a.Sandbox, &sandbox{}).ProjectFiles, nil
}

func (a *adapter) Carry(conversation string, from, to map[string]string) error {
	if a.Transcript != nil {
		for path := range a.Transcript.find(from["HOME"], conversation) {
			return adapters.CarryFile(path, from["HOME"], to["HOME"])
		}
	}
	return adapters.ErrNoConversation
}

func (a *adapter) Confine(spec adapters.ConfineSpec) (adapters.Confinement, error) {
	if a.Sandbox == nil {
		return adapters.Confinement{}, texts.SandboxUndeclared.With(a.Name)
	}
	model := a.Sandbox.Model
	c := adapters.Confinement{
		Env: adapters.Settings(spec.Env, a.Sandbox.Env...), Hosts: a.Sandbox.Hosts, Withheld: []string{model.KeyVar}, Shared: map[string]string{},
	}
	for _, name := range a.Sandbox.Shared {
		if filepath.IsLocal(name) {
			c.Shared[name] = filepath.Join(spec.Env["HOME"], name)
		}
	}
	if url := cmp.Or(spec.Env[model.URLVar], model.URL); model.URLVar != "" && url != "" {
		c.Env[model.URLVar] = c.Lend(spec, adapters.Model{URL: url, Secret: spec.Env[model.KeyVar]})
	}
	if model.KeyVar != "" {
		c.Env[model.KeyVar] = spec.Placeholder
	}
	return c, nil
}
