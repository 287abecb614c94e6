// Package bridge decides, without any I/O, which message caused which of a
// CLI's output: the turn queue, and the policy for following a conversation
// from one transcript to the next.
package bridge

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
}

// Step is one tool call.
type Step struct {
	ID     string    `json:"id,omitempty"`
	Tool   string    `json:"tool"`
	Detail string    `json:"detail,omitempty"` // one line: the command, path or query
	State  StepState `json:"state"`
}

// StepState is how far a Step has come.
type StepState string

// The states of a Step.
const (
	StepRunning StepState = "running"
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
)
