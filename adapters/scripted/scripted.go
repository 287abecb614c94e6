// Package scripted is a stand-in CLI for tests and the demo. It takes Claude Code's
// arguments and imitates its screen, transcript, hooks and habits, so that the same
// adapter drives it, but it starts in milliseconds and needs nothing installed.
// What it says comes from package mockmodel, and so obeys its directives.
//
// It knows /clear, /resume ID, /compact, /cost and /model (both dialogs), and /exit.
package scripted

import (
	"cmp"
	"path/filepath"

	"botmux/adapters/claude"
)

const (
	// ID is the scripted CLI's cliId.
	ID = "scripted"
	// Subcommand is the hidden botmux subcommand that runs Main.
	Subcommand = "__scripted"

	// ModelVar names a mock model's URL. Without it, the CLI runs one of its own.
	ModelVar = "SCRIPTED_MODEL_URL"
	// FaultsVar lists, separated by commas, ways in which the CLI misbehaves:
	//
	//	slow-start=10s   shows only its banner for that long
	//	exit=3           exits at once with that status
	//	dialog           asks an unknown question at start, until Enter
	//	no-hooks         runs no hooks
	//	stale-status     writes its status file only at start
	//	swallow-enter    ignores the first Enter after each paste
	//	slow-paste=5ms   takes that long for each paste
	//	refuse=WORD      has a hook that refuses the prompts with that word
	//	deaf             drops what is submitted
	//	late=15s         takes that long to record a prompt
	//	no-transcript    records nothing
	FaultsVar = "SCRIPTED_FAULTS"

	homeVar = "BOTMUX_HOME"
)

// New returns the adapter for the scripted CLI inside the botmux binary at self.
func New(self string) claude.Adapter {
	return claude.Adapter{
		ID: ID, Name: "Scripted CLI", Command: []string{self, Subcommand}, ConfigVar: homeVar, ConfigDir: configDir, Needs: needs,
	}
}

func configDir(env map[string]string) string {
	return filepath.Join(cmp.Or(env[homeVar], filepath.Join(env["HOME"], ".botmux")), "scripted")
}
