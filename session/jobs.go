package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// A job is slow work that the core asks for, and the driver does outside the actor's loop.
type job interface{ isJob() }

type (
	// launchJob starts the CLI, or finds the one that a crashed daemon had started for this number.
	launchJob struct {
		number  int
		carried []string
		// switchable: nothing would be lost by moving to the bot's current CLI.
		switchable bool
		last       *launcher // nil if it is not known how the CLI was started before
	}
	// observeJob reads the transcript, after the screen if asked to.
	observeJob struct {
		screen, history bool
		want            adapters.Want
		prompt          string // the token of the message whose answer the history may have to supply
	}
	// pasteJob gets a message into the input box, and no further.
	pasteJob struct{ typing }
	// enterJob submits the message that is in the input box.
	enterJob struct {
		typing
		last bool // Enter is not pressed for it again
	}
	// unqueueJob takes back what waits in the CLI's own queue.
	unqueueJob struct{}
	// interruptJob stops the turn, if the screen shows one.
	interruptJob struct{}
	// pressJob presses keys, if the screen shows that dialog, or for none, a running turn.
	pressJob struct {
		dialog  string
		keys    []terminal.Key
		dismiss bool // press the CLI's own key for closing a dialog instead
	}
	// decideJob answers a dialog, if it is still up.
	decideJob struct {
		dialog   string
		decision adapters.Decision
	}
	// handoverJob asks whether, and with what permissions, an adopted CLI can be replaced.
	handoverJob struct{}
	// killJob ends the CLI, or only lets go of it, and reads what it has left.
	killJob struct{ spare bool }
)

type typing struct {
	message bridge.Message
	brief   bool // the envelope carries our instructions
	ahead   bool // a running turn is no obstacle
	fresh   bool // we have just pasted it
	direct  bool // it goes to the CLI's API, and not through the input box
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

// How a job that writes can fall short. Any other error leaves its outcome unknown.
var (
	errNotNow    = errors.New("the screen does not allow it now; no key was sent")
	errLeftover  = fmt.Errorf("an earlier paste can be cleared only after the turn: %w", errNotNow)
	errSwept     = fmt.Errorf("an earlier paste has been cleared first: %w", errNotNow)
	errStillHeld = errors.New("the text is still in the input box, or back in it")
	errNotHeld   = errors.New("the input box does not hold the text; Enter was not pressed")
	errStuck     = errors.New("the text stayed in the input box after Enter")
	errInputLost = errors.New("the message's stored text cannot be read")
	errDiskFull  = errors.New("the disk is full")
)

// result is what came of the running job.
type result struct {
	err      error
	launched *launched
	seen     *observation
	handover adapters.Handover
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
}

// observation is a screen, and everything that the transcript held after it was read.
type observation struct {
	at       time.Time
	look     *adapters.Look    // nil if the screen was not read
	attached bool              // somebody has the pane open in tmux
	theirs   bool              // the look's Draft is a person's
	echo     echo              // of the job's prompt
	paths    map[string]string // where the CLI keeps its files, if its wrapper has changed that; nothing was read then
	events   []bridge.Event
	cursor   json.RawMessage
	more     bool
	end      *processEnd // set only once the transcript has been read to its end
}

// processEnd is how a CLI was found to have ended.
type processEnd struct {
	exit     *terminal.Exit // nil if its pane is gone
	output   string
	diskFull bool
}

// typedBy returns the message that a job types, if it types one.
func typedBy(work job) bridge.Message {
	switch work := work.(type) {
	case pasteJob:
		return work.message
	case enterJob:
		return work.message
	}
	return bridge.Message{}
}
