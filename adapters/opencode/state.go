package opencode

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"botmux/adapters"
)

const stateVariable = "XDG_STATE_HOME"

// ownState makes a state directory for one launch, and returns it. The TUI saves the effort of any message that it shows
// as the user's for that model, in opencode/model.json. Here that file is a copy, and all else links to the user's own.
func ownState(spec adapters.LaunchSpec) (string, error) {
	theirs, ours := cmp.Or(spec.Env[stateVariable], filepath.Join(spec.Env["HOME"], ".local", "state")), filepath.Join(spec.RunDir, "state")
	linkAllBut := func(dir, left string) error {
		err := os.Mkdir(filepath.Join(ours, dir), 0o700)
		entries, _ := os.ReadDir(filepath.Join(theirs, dir)) // a new user has none
		for _, entry := range entries {
			if entry.Name() != left {
				err = errors.Join(err, os.Symlink(filepath.Join(theirs, dir, entry.Name()), filepath.Join(ours, dir, entry.Name())))
			}
		}
		return err
	}
	err := errors.Join(linkAllBut(".", "opencode"), linkAllBut("opencode", "model.json"))
	if saved, missing := os.ReadFile(filepath.Join(theirs, "opencode", "model.json")); missing == nil {
		err = errors.Join(err, os.WriteFile(filepath.Join(ours, "opencode", "model.json"), saved, 0o600))
	}
	return ours, err
}
