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
	}
	// observeJob reads the transcript, after the screen if asked to.
	observeJob struct {
		screen, history bool
		want            adapters.Want
	}
	// pasteJob gets a message into the input box, and no further.
	pasteJob struct{ typing }
	// enterJob submits the message that is in the input box.
	enterJob struct{ typing }
	// interruptJob stops the turn, if the screen shows one.
	interruptJob struct{}
	// pressJob presses keys, if the screen shows that dialog, or for none, a running turn.
	pressJob struct {
		dialog string
		keys   []terminal.Key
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
	brief   bool     // the envelope carries our instructions
	ahead   bool     // a running turn is no obstacle
	fresh   bool     // we have just pasted it
	residue []string // see state.Residue
}

func (launchJob) isJob()    {}
func (observeJob) isJob()   {}
func (pasteJob) isJob()     {}
func (enterJob) isJob()     {}
func (interruptJob) isJob() {}
func (pressJob) isJob()     {}
func (decideJob) isJob()    {}
func (handoverJob) isJob()  {}
func (killJob) isJob()      {}

// How a job that writes can fall short. Any other error leaves its outcome unknown.
var (
	errNotNow  = errors.New("the screen does not allow it now; no key was sent")
	errDraft   = fmt.Errorf("the folded paste in the input box is a person's: %w", errNotNow)
	errNotHeld = errors.New("the input box does not hold the text; Enter was not pressed")
	errStuck   = errors.New("the text stayed in the input box after Enter")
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
	Startup      []string     `json:"startup,omitempty"`
}

// observation is a screen, and everything that the transcript held after it was read.
type observation struct {
	at       time.Time
	look     *adapters.Look // nil if the screen was not read
	attached bool           // somebody has the pane open in tmux
	echoed   bool           // the history shows the oldest awaited token
	events   []bridge.Event
	cursor   json.RawMessage
	more     bool
	end      *processEnd // set only once the transcript has been read to its end
}

// processEnd is how a CLI was found to have ended.
type processEnd struct {
	exit   *terminal.Exit // nil if its pane is gone
	output string
}
