package session

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/store"
)

const (
	infos  = store.Bucket[Info]("session-info")
	states = store.Bucket[state]("session-state")
	// inputs keeps each message's text, under its session and in order, until the message is settled.
	inputs = store.Bucket[storedInput]("session-inputs")
	// awake lists the sessions that need an actor, so that a start costs nothing for the others.
	awake = store.Bucket[struct{}]("session-awake")
)

// Refusals that callers tell apart.
var (
	ErrNotFound  = texts.SessionNotFound
	ErrClosed    = texts.SessionIsClosed
	ErrNotClosed = texts.SessionNotClosed
	ErrAdopted   = texts.SessionIsAdopted
	ErrDamaged   = texts.SessionIsDamaged
	ErrAsleep    = texts.SessionIsAsleep
)

type storedInput struct {
	Input
	Token string `json:"token"`
}

// state is a session's checkpoint. The cursor, the queue and the outputs that
// they caused are committed together, so reading on from here repeats nothing.
type state struct {
	Queue    bridge.Queue    `json:"queue"`
	Admitted string          `json:"admitted,omitempty"` // the key of the last input taken into the queue
	Cursor   json.RawMessage `json:"cursor,omitempty"`

	Process   *process  `json:"process,omitempty"`
	Launches  int       `json:"launches,omitempty"`
	Launching bool      `json:"launching,omitempty"` // the next launch may have begun
	Revive    bool      `json:"revive,omitempty"`    // launch even with no message waiting
	Halted    bool      `json:"halted,omitempty"`    // launch only once a person asks again
	Exits     int       `json:"exits,omitempty"`     // in close succession
	LastExit  time.Time `json:"lastExit,omitzero"`
	Carried   []string  `json:"carried,omitempty"` // the restrictions of a CLI that was taken over
	Cautioned bool      `json:"cautioned,omitempty"`

	Used     bool `json:"used,omitempty"`     // the conversation has something to lose
	Legible  bool `json:"legible,omitempty"`  // the transcript has shown the agent at work
	FellBack bool `json:"fellBack,omitempty"` // the topic has been told that an answer came from the screen
	Briefed  bool `json:"briefed,omitempty"`  // it has our instructions
	Taken    bool `json:"taken,omitempty"`    // it began in a CLI that was taken over
	Blind    bool `json:"blind,omitempty"`    // its transcript cannot be read

	Cast casting `json:"cast,omitzero"`

	Cards    map[string]Status `json:"cards,omitempty"` // the turns whose View has begun and not ended
	Request  *Request          `json:"request,omitempty"`
	Requests int               `json:"requests,omitempty"`
	Stop     *stopOrder        `json:"stop,omitempty"`

	guests
	pausing
	Releasing bool `json:"releasing,omitempty"` // it was closed, and its CLI may still run

	Tasks    taskState `json:"background,omitzero"`
	ToldAway string    `json:"toldAway,omitempty"` // the host whose absence the Audience has heard of

	Launcher *launcher `json:"launcher,omitempty"`
	// Damaged means that the state before this one has been set aside. All that can follow is a close.
	Damaged bool `json:"damaged,omitempty"`
}

// launcher is how a session's CLI was last started.
type launcher struct {
	Host    string `json:"host,omitempty"`
	Path    string `json:"path,omitempty"`
	Wrapper string `json:"wrapper,omitempty"`
	// Paths are HOME and the adapter's PathVars as the CLI had them, if Path or Wrapper changed any.
	Paths map[string]string `json:"paths,omitempty"`
	// Confined means that the conversation lies in the session's own HOME.
	Confined bool `json:"confined,omitempty"`
	// Dir is the session's directory, and RealDir is where that led.
	Dir     string `json:"dir,omitempty"`
	RealDir string `json:"realDir,omitempty"`
}

// process is the CLI that a session has running.
type process struct {
	Host     string            `json:"host,omitempty"`
	Skew     time.Duration     `json:"skew,omitempty"` // how far that host's clock is ahead of ours
	Dir      string            `json:"dir"`
	Env      map[string]string `json:"env,omitempty"`
	RunDir   string            `json:"runDir,omitempty"`
	Sandbox  string            `json:"sandbox,omitempty"` // if it is confined, the run directory that lies outside
	Started  time.Time         `json:"started"`
	Resumed  bool              `json:"resumed,omitempty"`
	Wrapped  bool              `json:"wrapped,omitempty"` // something ran before it that may have changed its environment
	WasReady bool              `json:"wasReady,omitempty"`
	Ending   ending            `json:"ending,omitempty"`
}

// ending is why botmux itself is ending a process.
type ending string

const (
	toRest ending = "rest" // suspended, or moved to another directory
	// toClose outlasts a Reopen: the close has settled all that this process was doing, so what it still records is not news.
	toClose    ending = "close"
	toRestart  ending = "restart"
	toTakeOver ending = "takeover"
)

// stopOrder is a person's wish to stop a turn, kept until that turn is over.
type stopOrder struct {
	Turn    string    `json:"turn"`
	Pressed time.Time `json:"pressed,omitzero"`
}

// Get returns a session's Info, or ErrNotFound. One that cannot be read has only its ID, and has Failed.
func Get(tx *store.Tx, id string) (Info, error) {
	info, found, err := infos.Get(tx, id)
	switch {
	case found:
		return info, nil
	case err != nil || states.Has(tx, id):
		return Info{ID: id, Status: Failed}, nil
	}
	return info, ErrNotFound
}

// Each visits every stored session.
func Each(tx *store.Tx, fn func(Info) error) error {
	ids := append(infos.Keys(tx, ""), states.Keys(tx, "")...) // either may have been set aside
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		info, _ := Get(tx, id)
		if err := fn(info); errors.Is(err, store.ErrStop) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Waiting lists, in order, a session's messages that no turn has taken up yet.
func Waiting(tx *store.Tx, id string) (waiting []bridge.Origin, err error) {
	stored, _, err := states.Get(tx, id)
	for _, m := range slices.Concat(stored.Queue.Messages, stored.Held, unadmitted(tx, id, stored.Admitted)) {
		if m.Stage != bridge.Running && owed(m) {
			waiting = append(waiting, m.Origin)
		}
	}
	return waiting, err
}

// InputOf returns the Input of a message that waits or runs, or has just been Settled.
func InputOf(tx *store.Tx, m bridge.Message) (input Input, found bool, err error) {
	stored, found, err := inputs.Get(tx, m.Key)
	return stored.Input, found, err
}

// unadmitted returns, as messages, the inputs that were submitted after the given key.
func unadmitted(tx *store.Tx, id, after string) (messages []bridge.Message) {
	for _, key := range inputs.Keys(tx, store.Key(id, "")) {
		if key <= after {
			continue
		}
		input, found, _ := inputs.Get(tx, key)
		if !found {
			input.Token = bridge.NewToken() // it keeps its place, and gets a notice there
		}
		message := bridge.Message{Origin: input.Origin, Token: input.Token, Key: key}
		if input.Command {
			message.Command = input.Text
		}
		messages = append(messages, message)
	}
	return messages
}
