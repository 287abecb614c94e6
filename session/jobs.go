package session

import (
	"encoding/json"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// A job is slow work that the core asks for, and the driver does outside the actor's loop.
// Jobs and their results are plain data, so the driver could be in another process.
type job interface{ isJob() }

type (
	// launchJob starts the CLI, or finds the one that a crashed daemon had started for this number.
	launchJob struct {
		Number  int
		Carried []string
		// switchable: nothing would be lost by moving to the bot's current CLI.
		Switchable bool
		Last       *launcher // nil if it is not known how the CLI was started before
		Role       role
		Renew      bool // a conversation that is resumed may have begun with another Role
		// Standby is set for a spare, which no session has yet.
		Standby *standby `json:",omitempty"`
	}
	// observeJob reads the transcript, after the screen if asked to.
	observeJob struct {
		Screen, History bool
		Want            adapters.Want
		Prompt          string // the token of the message whose answer the history may have to supply
	}
	// pasteJob gets a message into the input box, and no further.
	pasteJob struct{ typing }
	// enterJob submits the message that is in the input box.
	enterJob struct {
		typing
		Last bool // Enter is not pressed for it again
	}
	// unqueueJob takes back what waits in the CLI's own queue.
	unqueueJob struct{}
	// interruptJob stops the turn, if the screen shows one.
	interruptJob struct{}
	// pressJob presses keys, if the screen shows that dialog, or for none, a running turn.
	pressJob struct {
		Dialog  string
		Keys    []terminal.Key
		Dismiss bool // press the CLI's own key for closing a dialog instead
	}
	// decideJob answers a dialog, if it is still up.
	decideJob struct {
		Dialog   string
		Decision adapters.Decision
	}
	// handoverJob asks whether, and with what permissions, an adopted CLI can be replaced.
	handoverJob struct{}
	// killJob ends the CLI, or only lets go of it, and reads what it has left.
	killJob struct{ LeaveAlive bool }
)

type typing struct {
	Message bridge.Message
	Brief   bool  // the envelope carries our instructions
	Ahead   bool  // a running turn is no obstacle
	Fresh   bool  // we have just pasted it
	Direct  bool  // it goes to the CLI's API, and not through the input box
	Role    *role // the message carries it
}

func (launchJob) isJob()    {}
func (observeJob) isJob()   {}
func (pasteJob) isJob()     {}
func (enterJob) isJob()     {}
func (unqueueJob) isJob()   {}
func (interruptJob) isJob() {}
func (pressJob) isJob()     {}
func (decideJob) isJob()    {}
func (handoverJob) isJob()  {}
func (killJob) isJob()      {}

// result is what came of the running job.
type result struct {
	Failure  *failure // nil if it did all that was asked
	Launched *launched
	Seen     *observation
	Handover adapters.Handover

	// Only the Hooks give these.
	Dir, Note string
	Cancelled bool

	lost bool // with the link to its machine, so that nothing is known of it
}

// launched describes a CLI that has been started. It is also kept in the run
// directory, for a daemon that crashes before it has checkpointed this.
type launched struct {
	Process      process      `json:"process"`
	CLI          string       `json:"cli"`
	Conversation string       `json:"conversation,omitempty"`
	Backend      string       `json:"backend"`
	PID          int          `json:"pid,omitempty"`
	Caveats      []texts.Text `json:"caveats,omitempty"`
	Approvals    Approvals    `json:"approvals,omitempty"`
	Launcher     launcher     `json:"launcher"`
	Startup      []string     `json:"startup,omitempty"`
	Role         string       `json:"role,omitempty"`   // the Key of the one in its instructions
	Renews       bool         `json:"renews,omitempty"` // those hold for a conversation that it has resumed
	Standby      *standby     `json:"standby,omitempty"`
}

// observation is a screen, and everything that the transcript held after it was read.
type observation struct {
	At       time.Time
	Look     *adapters.Look    // nil if the screen was not read
	Attached bool              // somebody has the pane open in tmux
	Theirs   bool              // the look's Draft is a person's
	Echo     echo              // of the job's prompt
	Paths    map[string]string // where the CLI keeps its files, if its wrapper has changed that; nothing was read then
	Events   []bridge.Event
	Cursor   json.RawMessage `json:",omitempty"`
	More     bool
	Stirred  bool        // the screen may have changed since it was last read
	End      *processEnd // set only once the transcript has been read to its end
}

// processEnd is how a CLI was found to have ended.
type processEnd struct {
	Exit     *terminal.Exit // nil if its pane is gone
	Output   string
	DiskFull bool
}

// typedBy returns the message that a job types, if it types one.
func typedBy(work job) bridge.Message {
	switch work := work.(type) {
	case pasteJob:
		return work.Message
	case enterJob:
		return work.Message
	}
	return bridge.Message{}
}
