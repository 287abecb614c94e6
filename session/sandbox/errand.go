package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/session/shellenv"
	"botmux/store/agentfile"
)

const errandVerb = "errand"

// An errand is a sandbox for one command, such as a git hook. It has no model, no key and
// no socket, and its HOME goes when it ends. It holds no secret, so it can be an argument.
type errand struct {
	Settings
	Botmux, Self, Scratch string
	Secrets               []string
	Env                   map[string]string
	Guarded, Fragile      []string // the CLIs' files in a project
}

// Errand returns the words that run the command after them in a sandbox, with the current
// directory as its project. Of spec, State is a folder for all errands, and Dir is not used.
func Errand(spec Spec) []string {
	e := errand{Settings: spec.Settings, Botmux: spec.Botmux, Self: spec.Self, Scratch: spec.State, Env: map[string]string{}}
	e.Secrets = append(e.Secrets, spec.Secrets...)
	for name := range strings.FieldsSeq("HOME " + plainVariables + " " + pathVariables) {
		if value, set := spec.Env[name]; set {
			e.Env[name] = value
		}
	}
	for _, adapter := range spec.Adapters {
		if cli, is := adapter.(adapters.Confinable); is {
			names, fragile := cli.ProjectFiles()
			e.Guarded, e.Fragile = append(e.Guarded, names...), append(e.Fragile, fragile...)
		}
		for _, name := range adapter.Traits().PathVars {
			if filepath.IsAbs(spec.Env[name]) {
				e.Secrets = append(e.Secrets, spec.Env[name])
			}
		}
	}
	encoded, _ := json.Marshal(e) // of strings
	return []string{spec.Self, Subcommand, errandVerb, string(encoded)}
}

// errandShell guards what the CLIs would guard.
type errandShell struct {
	shell
	errand errand
}

func (s errandShell) ProjectFiles() (names, fragile []string) {
	return s.errand.Guarded, s.errand.Fragile
}

func runErrand(encoded string, argv []string) (int, error) {
	var e errand
	if err := json.Unmarshal([]byte(encoded), &e); err != nil || len(argv) == 0 {
		return 1, errors.New("botmux runs this command itself")
	}
	program := shellenv.Env(e.Env).LookPath(argv[0])
	if program == "" {
		return 1, fmt.Errorf("%s is not on the PATH", argv[0])
	}
	dir, err := os.Getwd()
	if err := errors.Join(err, os.MkdirAll(e.Scratch, 0o700)); err != nil {
		return 1, err
	}
	state, err := os.MkdirTemp(e.Scratch, "")
	if err != nil {
		return 1, err
	}
	defer agentfile.RemoveAll(state) //nolint:errcheck // the command's own status matters more
	spec := Spec{
		Settings: e.Settings, Adapter: errandShell{errand: e}, Dir: dir, Botmux: e.Botmux, Secrets: e.Secrets,
		State: state, RunDir: filepath.Join(state, "run"), Self: e.Self, Env: e.Env,
	}
	box, err := Prepare(context.Background(), spec)
	if err != nil {
		return 1, err
	}
	if _, err := box.Command(append([]string{program}, argv[1:]...), adapters.Launch{}); err != nil {
		return 1, err
	}
	return keep(spec.RunDir)
}
