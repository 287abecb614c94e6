// Package scratch prepares a throw-away HOME in which a real CLI talks to the
// mock model: no account, no updates, no telemetry, and nothing of the user's
// files or environment.
package scratch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Home is a prepared HOME.
type Home struct {
	Dir  string // the HOME itself
	Work string // an empty directory to work in
	// Env is the whole environment for the CLI, or for a daemon that starts it. Only PATH is this process's.
	Env []string
}

// Supports reports whether New knows how to point this CLI at the mock model.
func Supports(cli string) bool {
	_, ok := recipeFor(cli)
	return ok
}

// New prepares a Home inside dir, which the caller removes afterwards. It
// leaves trust in a directory and approvals to the CLI's adapter, as a user's own HOME would.
func New(cli, dir, modelURL string) (Home, error) {
	r, ok := recipeFor(cli)
	if !ok {
		return Home{}, fmt.Errorf("%s cannot run against the mock model", cli)
	}
	home, err := r.prepare(dir, modelURL)
	if err != nil {
		return Home{}, fmt.Errorf("prepare a scratch home for %s: %w", cli, err)
	}
	return home, nil
}

func (r recipe) prepare(dir, modelURL string) (Home, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Home{}, err
	}
	dir, err := filepath.EvalSymlinks(dir) // the CLIs record resolved paths
	if err != nil {
		return Home{}, err
	}
	home, temp := Home{Dir: filepath.Join(dir, "home"), Work: filepath.Join(dir, "work")}, filepath.Join(dir, "tmp")
	for _, path := range []string{home.Dir, home.Work, temp} {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return Home{}, err
		}
	}
	fill := strings.NewReplacer("{url}", modelURL)
	for name, text := range r.files {
		path := filepath.Join(home.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return Home{}, err
		}
		if err := os.WriteFile(path, []byte(fill.Replace(text)), 0o600); err != nil {
			return Home{}, err
		}
	}
	home.Env = []string{
		"HOME=" + home.Dir, "TMPDIR=" + temp, "PATH=" + os.Getenv("PATH"),
		"SHELL=/bin/bash", "LANG=C.UTF-8", "DO_NOT_TRACK=1",
	}
	for _, variable := range r.env {
		home.Env = append(home.Env, fill.Replace(variable))
	}
	return home, nil
}
