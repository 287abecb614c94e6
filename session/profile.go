package session

import (
	"time"

	"botmux/session/sandbox"
)

// Profile is how a bot's CLIs are launched. It is looked up at each launch, so
// a change does not touch a CLI that is running, unless it turns approvals on.
type Profile struct {
	CLI              string // an adapter's id
	Path             string // replaces the adapter's binary
	Wrapper          string // a launch prefix, split on spaces, that replaces the binary
	Shell            string // whose start-up files give the environment; $SHELL if empty
	Model            string
	Effort           string
	Env              map[string]string
	KeepApprovals    bool
	Backend          string // "tmux" or "pty"; if empty, tmux where it works
	StartupCommands  []string
	Instructions     string           // teaches the agent where it is and the botmux commands
	MaxLive          int              // at most this many CLIs run, and idle ones make room for those that wait; 0 is no limit
	SuspendAfter     time.Duration    // an idle CLI is suspended after this long; 0 is never
	FiguresInAnswers bool             // an answer then waits for the end of its turn, which has them
	Sandbox          sandbox.Settings // for the sessions that are Confined
	ConfineAll       bool             // and not only those in which a guest writes
	TrustGuests      bool             // a guest's message needs no sandbox
}
