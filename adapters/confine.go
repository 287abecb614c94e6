package adapters

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"botmux/store/agentfile"
	"botmux/store/jsonfile"
)

// A Confinable is an Adapter whose CLI can run in a sandbox. There the CLI has a HOME of
// its own, and none of Traits.PathVars. Launch and Open are given that environment.
type Confinable interface {
	// Confine says what the CLI needs inside, and changes nothing. It returns a
	// texts.Text with the cure if the CLI's credential could not be kept from the agent.
	Confine(spec ConfineSpec) (Confinement, error)
	// ProjectFiles are the names in a project's folder from which the CLI takes settings, hooks or servers.
	// While one is missing, an empty folder may stand in for it, unless it is among the fragile, which the CLI would trip over.
	ProjectFiles() (names, fragile []string)
	// Carry copies a conversation from where the CLI keeps it in one environment to where it
	// would in another, each with its directory in PWD. It returns ErrNoConversation if it cannot.
	Carry(conversation string, from, to map[string]string) error
}

// A Porter is a Confinable whose conversations are no files that Carry could copy. Its CLI exports and imports them.
type Porter interface {
	// ExportArgs have the CLI print a conversation, and ImportArgs have it take one from a file.
	ExportArgs(conversation string) []string
	ImportArgs(file string) []string
	// Vet returns what may be imported of an export, which a confined agent could have written.
	Vet(conversation string, exported []byte) ([]byte, error)
}

// ConfineSpec is what an adapter is told about a sandbox.
type ConfineSpec struct {
	Dir         string
	Env         map[string]string // what the CLI would get outside; read only
	Gateway     string            // the URL below which the models are reached from inside
	Placeholder string            // stands for each key and token
}

// Confinement is what a CLI needs in a sandbox. Its paths are relative to its own HOME.
type Confinement struct {
	Files    map[string][]byte // written at each launch: the owner's settings, without their secrets
	Shared   map[string]string // links to files and folders of the owner's, which are only read
	Env      map[string]string
	Withheld []string // variables that stay outside even if the bot's env has them
	Models   []Model
	Hosts    []string // further hosts without which it does not work
	// WritesRunDir: the CLI or its hooks write to LaunchSpec.RunDir.
	WritesRunDir bool
	// PortFlag is the flag among Launch.Args that names a loopback port at which the daemon must reach the CLI.
	PortFlag string
}

// Model is a provider's address, and what is added to each request on its way there.
type Model struct {
	URL     string
	Secret  string
	Headers map[string]string
	// Login, if set, is a JSON file that holds the secret at LoginKeys. It is read for each request, since the owner's CLI renews it.
	Login     string
	LoginKeys []string
}

// Lend adds a model, and returns the URL that stands for it inside.
func (c *Confinement) Lend(spec ConfineSpec, model Model) string {
	c.Models = append(c.Models, model)
	return spec.Gateway + "/" + strconv.Itoa(len(c.Models)-1)
}

// Settings returns the variables that begin with one of the prefixes, unless their names tell of a secret.
func Settings(env map[string]string, prefixes ...string) map[string]string {
	secret := func(word string) bool {
		return slices.Contains([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "CREDENTIALS", "HEADERS"}, word)
	}
	found := map[string]string{}
	for name, value := range env {
		begins := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if slices.ContainsFunc(prefixes, begins) && !slices.ContainsFunc(strings.Split(name, "_"), secret) {
			found[name] = value
		}
	}
	return found
}

// Share maps the names in a folder inside to the same names in one of the owner's.
func Share(inside, outside string, names ...string) map[string]string {
	shared := map[string]string{}
	for _, name := range names {
		shared[filepath.Join(inside, name)] = filepath.Join(outside, name)
	}
	return shared
}

// Only removes all but the named members from settings, and returns it.
func Only[V any](settings map[string]V, names ...string) map[string]V {
	maps.DeleteFunc(settings, func(name string, _ V) bool { return !slices.Contains(names, name) })
	return settings
}

// ReadObject returns the members of a JSON file: none if it is missing or broken.
func ReadObject(path string) map[string]any {
	members := map[string]any{}
	if file, err := jsonfile.Read(path); err == nil && file.IsObject() {
		_ = json.Unmarshal(file.Raw, &members) // it has been parsed once
	}
	return members
}

// Member returns the object of that name in settings, and adds it if there is none.
func Member(settings map[string]any, name string) map[string]any {
	found, is := settings[name].(map[string]any)
	if !is {
		found = map[string]any{}
		settings[name] = found
	}
	return found
}

// JSON encodes settings that were decoded from JSON, or are plain values.
func JSON(settings any) []byte {
	text, _ := json.MarshalIndent(settings, "", "  ")
	return text
}

// CarryFile copies a transcript from below one folder to the same place below another.
func CarryFile(path, from, to string) error {
	place, err := filepath.Rel(from, path)
	if path == "" || err != nil || !filepath.IsLocal(place) {
		return ErrNoConversation
	}
	return agentfile.Copy(path, filepath.Join(to, place))
}

// Confined reports whether the CLI runs in a sandbox, so that all it writes is only its agent's word.
func (i Instance) Confined() bool { return agentfile.Owned(i.RunDir) }

// Confined reports whether the CLI is to run in a sandbox.
func (s LaunchSpec) Confined() bool { return agentfile.Owned(s.RunDir) }

// EditDir is the directory to give to Current. It is "" for a confined CLI, on whose word no file is shown.
func (i Instance) EditDir() string {
	if i.Confined() {
		return ""
	}
	return i.Dir
}
