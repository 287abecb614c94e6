// Package bridge decides, without any I/O, which message caused which of a
// CLI's output: the turn queue, and the policy for following a conversation
// from one transcript to the next.
package bridge

import (
	"fmt"
	"time"
)

// Sender is whoever wrote a message. Its ID means something only to the chat.
type Sender struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	Bot  bool   `json:"bot,omitempty"`
}

// Origin is what an answer needs to know about the message that asked for it.
type Origin struct {
	Ref    string `json:"ref,omitempty"` // the submitter's own id for the message
	Title  string `json:"title,omitempty"`
	Sender Sender `json:"sender,omitzero"`
	Task   string `json:"task,omitempty"` // the scheduled task that it is a run of
	// Where is the submitter's own name for where the answer goes, if a session has several such places.
	// Messages from two of them never share a turn.
	Where string `json:"where,omitempty"`
	// Guest means that no operator stands behind it.
	Guest bool `json:"guest,omitempty"`
	// Notify has the ids of further people whom the answer is for, separated by spaces so that Origins stay comparable.
	Notify string `json:"notify,omitempty"`
}

// Step is one tool call.
type Step struct {
	ID     string    `json:"id,omitempty"`
	Tool   string    `json:"tool"`
	Detail string    `json:"detail,omitempty"` // one line: the command, path or query
	State  StepState `json:"state"`
	// Began and Ended are by the CLI's own record, if it has one. They tell which files this step cannot have written.
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
}

// StepState is how far a Step has come.
type StepState string

// The states of a Step.
const (
	StepRunning StepState = "running"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
)

// Message is one submitted message that has no answer or notice yet.
type Message struct {
	Origin
	Token string `json:"token"`         // typed with the text, and so found again in the transcript
	Key   string `json:"key,omitempty"` // where the caller keeps the text
	// Command is a slash command. It is typed bare, so it has no token to be found by.
	Command string `json:"command,omitempty"`
	// Quiet marks a start-up command, of which nobody needs to hear.
	Quiet bool      `json:"quiet,omitempty"`
	Stage Stage     `json:"stage,omitempty"`
	Since time.Time `json:"since"`           // when it reached its Stage
	Tries int       `json:"tries,omitempty"` // pastes begun
	Ahead bool      `json:"ahead,omitempty"` // typed while the CLI was working
	// Accepted is when its session took it in. Only the metrics use it.
	Accepted time.Time `json:"accepted,omitzero"`
	// Round counts the failed launches through which it has been kept.
	Round int `json:"round,omitempty"`
	// Answered is the digest of an answer that went out ahead of the transcript.
	Answered string `json:"answered,omitempty"`
	// Change is what has become of it in the chat, until that has been acted on.
	Change Change `json:"change,omitempty"`
	// Allowed means that an operator has let this guest's message run unconfined.
	Allowed bool `json:"allowed,omitempty"`
	// Cut means that a usage limit has cut its turn off, and that the model has not answered it since.
	Cut bool `json:"cut,omitempty"`
	// Note is what botmux tells the agent with it.
	Note string `json:"note,omitempty"`
}

// Change is why a message must not run as it was submitted.
type Change string

// The changes.
const (
	Recalled Change = "recalled"
	Edited   Change = "edited"
	Dropped  Change = "dropped" // by its button on a card
	Revoked  Change = "revoked" // its sender may no longer talk
)

// Stage is how far a Message has come. Pasting and Entering are stored before
// the keys are sent, so that after a crash they say what may have happened.
type Stage int

// The stages, in order. Their numbers are part of the stored format.
const (
	Waiting  Stage = iota
	Pasting        // may be in the input box; Enter has not been pressed
	Entering       // was in the input box; Enter may have been pressed
	Entered        // has left the input box
	Queued         // the CLI has it in its own queue
	Running        // part of the current turn
)

// TurnID names the turn that this message begins.
func (m Message) TurnID() string {
	if m.Round == 0 {
		return m.Token
	}
	return fmt.Sprintf("%s-%d", m.Token, m.Round)
}

// Origins returns the origin of each message.
func Origins(messages []Message) []Origin {
	var origins []Origin
	for _, m := range messages {
		origins = append(origins, m.Origin)
	}
	return origins
}
