package session

import (
	"slices"
	"strings"

	"botmux/bridge"
)

// Figures are what the CLI has told of its model, and of what the conversation has cost.
type Figures struct {
	bridge.Gauge
	Cost float64 // in US dollars
}

func (c *core) figures() Figures { return Figures{c.Queue.Gauge, c.Queue.Cost} }

// startupCommands leaves out those of the bot's that would undo what a topic has chosen.
func startupCommands(commands []string, chosen Workspace) []string {
	return slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
		name, _, _ := strings.Cut(command, " ")
		return name == "/model" && chosen.Model != "" || name == "/effort" && chosen.Effort != ""
	})
}
