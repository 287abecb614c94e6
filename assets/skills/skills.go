// Package skills holds the skills that teach an agent botmux's commands, for the CLIs that take them per launch.
package skills

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed */SKILL.md
var files embed.FS

// Install writes a folder for each skill into dir. A confined agent is not taught what it cannot do.
func Install(dir string, confined bool) error {
	names, err := fs.Glob(files, "*/SKILL.md")
	for _, name := range names {
		if confined && !slices.Contains(strings.Fields(inSandbox), strings.TrimPrefix(path.Dir(name), "botmux-")) {
			continue
		}
		whole, _ := files.ReadFile(name) // it has just been listed
		var text []byte
		for line := range strings.Lines(string(whole)) {
			if !confined || !slices.ContainsFunc(beyondTopic(), func(word string) bool { return strings.Contains(line, word) }) {
				text = append(text, line...)
			}
		}
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o700), os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return err
}

// inSandbox are the skills that work in a sandbox.
const inSandbox = "ask bots handoff history quoted send"

// beyondTopic marks the lines of those skills that tell of what a sandbox does not reach.
func beyondTopic() []string {
	return []string{"--top-level", "--scope chat", "--scope ambient", "workflowBot"}
}
