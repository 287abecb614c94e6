// Package changes lets a topic see what its agent changed, take it back, isolate it in a worktree and land it.
// The git itself is in session/git.
package changes

import (
	"botmux/lark/command"
	"botmux/session/supervise"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{}, New: newParts}

// Settings are the feature's fields of bots.json.
type Settings struct {
	Worktree      bool   `json:"worktree"`
	WorktreeSetup string `json:"worktreeSetup"`
	AutoWorktree  bool   `json:"defaultWorkingDirAutoWorktree"` // Node's name for Worktree
}

type changes struct {
	command.Env
}

func newParts(env command.Env) command.Parts {
	c := &changes{Env: env}
	parts := command.Parts{Work: map[string]supervise.Child{}}
	c.addWorktrees(&parts)
	return parts
}

func (c *changes) addWorktrees(*command.Parts) {}
