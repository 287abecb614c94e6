package bridge

import (
	"strings"
	"time"
)

// An Event is one thing that a CLI did, in terms that hold for every CLI.
type Event struct {
	Kind   Kind
	At     time.Time // by the CLI's own record; zero if it has none
	Text   string
	ID     string
	Tool   string
	Failed bool // of a ToolResult
	Queued bool // of a Prompt that the CLI took from its own queue
	Tokens int  // the size of the model's context, on any Event that knows it

	// Any Event may also tell these.
	Gauge  Gauge
	Quotas Quotas
	// Spent is what the model call named Call has used. A call that is told again counts once.
	// Without a Call, Spent is simply added.
	Spent Spend
	Call  string

	Retry Retry  // of Retrying
	Limit *Limit // of a Failure that a usage limit has caused
}

// Receives reports whether the event is the CLI's first word on the prompt with that token.
func (e Event) Receives(token string) bool {
	return (e.Kind == Prompt || e.Kind == Joined) && strings.Contains(e.Text, token) || e.Kind == Refused && strings.Contains(e.ID, token)
}

// Kind says what an Event is, and which of its fields count.
type Kind string

// The kinds of Event.
const (
	Prompt   Kind = "prompt"   // Text, from a person, begins a turn; it may hold several messages
	Joined   Kind = "joined"   // Text, from a person, joins the running turn
	Enqueued Kind = "enqueued" // Text waits in the CLI's own queue
	Returned Kind = "returned" // Text has left that queue without running
	// Refused: the user's own hook has turned down the prompt in ID, or else the latest one. Text is the reason, if known.
	Refused Kind = "refused"
	Woke    Kind = "woke" // the CLI begins a turn that nobody sent; ID, if set, is the task that it is about, and Text how that ended
	// Continued: the CLI takes up by itself the work that a usage limit had cut off.
	Continued Kind = "continued"

	Delta      Kind = "delta"       // Text is more of what is streaming; for display only
	Said       Kind = "said"        // Text is a finished block: the answer, unless a tool call follows
	ToolCall   Kind = "tool_call"   // ID, Tool, and Text as one line of detail; may be repeated
	ToolResult Kind = "tool_result" // ID, Failed
	Usage      Kind = "usage"       // only what any Event may tell
	Retrying   Kind = "retrying"    // Retry; it holds until the model answers

	// Early is the answer Text, stated ahead of the transcript, to the prompt in ID.
	Early Kind = "early"
	// Printed is the Text that a slash command printed. It ends that command.
	Printed     Kind = "printed"
	End         Kind = "end" // Text, if set, is the answer
	Interrupted Kind = "interrupted"
	Failure     Kind = "failure" // Text is the provider's reason; the turn is over

	Compacted Kind = "compacted" // the CLI has summarized, and so forgotten, earlier prompts
	Rotated   Kind = "rotated"   // the conversation is now ID
)
