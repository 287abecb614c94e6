// Package host reaches the other machines on which CLIs run. Each has one link: the
// standard input and output of a `botmux worker` there, shared by many streams.
// ssh or the like decides who may connect. What a worker sends is never trusted.
package host

import (
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/config"
)

// ErrAway means that a machine cannot be reached, or was lost during a call. What was asked may or may not have been done.
var ErrAway = errors.New("the host is away")

// Address names a machine. The zero Address is the daemon's own.
type Address struct {
	Host    string `json:"host,omitempty"`
	Session string `json:"session,omitempty"` // counts only where each session has a machine of its own
}

// Here is the machine on which an Op runs.
type Here struct {
	Home config.Home // the daemon's, or a worker's own
	CLIs func() adapters.Set
	Log  *slog.Logger
}

// Setup is what a worker is told of the daemon's configuration. It holds no secret.
type Setup struct {
	CLIs    map[string]json.RawMessage // as config.json declares them
	Env     []string                   // for the botmux command in a session
	UserDir string                     // of the daemon's user, which a ~ in bots.json has been taken for
}

// About is what a worker says of itself.
type About struct {
	Version  string `json:"version"`
	Platform string `json:"platform"` // such as linux/amd64
	Home     string `json:"home"`     // the worker's
	UserDir  string `json:"userDir"`
}

// Phase is how far a link has got.
type Phase string

// The phases of a link.
const (
	Connecting Phase = "connecting" // and no attempt has failed since it was last up
	Up         Phase = "up"
	Away       Phase = "away"      // it is tried again and again
	OnDemand   Phase = "on_demand" // a Fleet as a whole, or one of its machines that nobody needs
)

// State is what is known of a machine.
type State struct {
	Phase Phase      `json:"phase"`
	Why   texts.Text `json:"why,omitzero"` // what keeps it from being Up, and the cure
	Since time.Time  `json:"since,omitzero"`
	About            // as it last said
}

// Unreachable is an ErrAway, with words for the chat.
func Unreachable(name string, why texts.Text) error { return away{isAway.With(name, why)} }

type away struct{ text texts.Text }

func (a away) Error() string   { return a.text.En }
func (a away) Unwrap() []error { return []error{a.text, ErrAway} }
