package adapters

import (
	"slices"
	"strings"
)

// A Mode is how much an agent may do unasked. The zero Mode leaves that to the bot, and to the CLI's own settings.
type Mode string

// The modes.
const (
	ModePlan  Mode = "plan"  // it reads and proposes, and changes nothing until its plan is approved
	ModeAsk   Mode = "ask"   // it asks before it edits a file or runs a command
	ModeEdits Mode = "edits" // it edits the project's files unasked
)

// Modes lists the modes, the strictest first.
func Modes() []Mode { return []Mode{ModePlan, ModeAsk, ModeEdits} }

// CarriedBesides returns Carried, without the named flags and their values if a Mode replaces them.
func (s LaunchSpec) CarriedBesides(modeFlags ...string) (args []string) {
	for i := 0; i < len(s.Carried); i++ {
		if name, _, joined := strings.Cut(s.Carried[i], "="); s.Mode == "" || !slices.Contains(modeFlags, name) {
			args = append(args, s.Carried[i])
		} else if !joined {
			i++
		}
	}
	return args
}
