// Package adapters is the contract between a session and a CLI, and the parts
// that most CLIs share. Only an adapter knows its CLI's name: a quirk becomes a
// field or a method here, never a condition in the caller.
package adapters

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/bridge/tail"
	"botmux/terminal"
)

// An Adapter knows one CLI. It holds no state, and is safe for concurrent use.
type Adapter interface {
	Traits() Traits
	// Launch prepares one start of the CLI, and may write files into spec.RunDir.
	// It returns ErrNoConversation if it can tell that spec.Conversation is gone.
	Launch(spec LaunchSpec) (Launch, error)
	// ResumeCommand is what a person pastes into a shell to go on with a conversation.
	ResumeCommand(conversation string) []string
	// Recognize reports whether a process with this command line is the CLI.
	Recognize(argv []string) bool
	// Open begins to follow a CLI, which may have ended by now. It does not wait for anything.
	Open(instance Instance) (Conn, error)
}

// ErrNoConversation means that a conversation cannot be resumed.
var ErrNoConversation = errors.New("the conversation no longer exists")

// Traits are the fixed facts about a CLI.
type Traits struct {
	ID     string // as cliId in bots.json
	Name   string // for people
	Binary string
	// TypeAhead: a message submitted during a turn waits or joins, and does not interrupt. See also Look.Joins.
	TypeAhead bool
	// InjectsContext: Launch passes on Instructions. Otherwise they go in the
	// envelope of each conversation's first message, and again after compaction.
	InjectsContext bool
	// KeepsContext: a conversation keeps the instructions that it began with, so one that was taken over needs the envelope.
	KeepsContext bool
	// RenewsContext: unless LaunchSpec.Renew says otherwise.
	RenewsContext bool
	// Direct: Submit hands a message to the CLI's API, and the input box is used only for slash commands.
	Direct bool
	// NoTranscript: answers come from `botmux send`, or else from the screen.
	NoTranscript bool
	// Unproven: the transcript may not be as expected, so a turn that shows no answer in it takes the screen's.
	Unproven bool
	// ToolPolicy and Effort: Launch applies these fields of a LaunchSpec.
	ToolPolicy, Effort bool
	// Efforts, the lowest first, and Modes are those that a person may choose.
	Efforts []string
	Modes   []Mode
	// Models are names to offer if the bot lists none: only aliases, which do not go out of date.
	Models []string
	// FixedModel: Launch cannot choose the model. ProviderInModel: a model's name is provider/model.
	FixedModel, ProviderInModel bool
	// Shells: the agent can leave a shell command running after its turn.
	Shells bool
	// Settle is how long the screen must look Ready before a turn that has an
	// answer but no End is taken to be over.
	Settle time.Duration
	// ResumeFailures are words with which the CLI exits when a conversation is gone.
	ResumeFailures []string
	// PathVars are the variables, besides HOME, that say where the CLI keeps its files and its restrictions.
	PathVars []string
	// Markers are the variables by which the CLI tells its children that they run
	// inside it. If botmux has inherited one, they and every variable that starts
	// with MarkerPrefix are kept from the CLIs that it launches.
	Markers      []string
	MarkerPrefix string
}

// Renews reports whether a resumed conversation can be given other instructions than it began with.
func (t Traits) Renews() bool { return t.InjectsContext && (!t.KeepsContext || t.RenewsContext) }

// LaunchSpec is what a session asks of a launch.
type LaunchSpec struct {
	Dir          string
	Conversation string // to resume; empty for a new one
	Model        string
	Effort       string
	Mode         Mode // one of Traits.Modes, or none; never set together with Bypass
	// Reset: where the three above are empty, the user's defaults hold, and not what the resumed conversation last had.
	Reset        bool
	Tools        ToolPolicy
	Bypass       bool // skip approvals
	Instructions string
	Renew        bool              // the Instructions replace those that a resumed conversation began with
	Attachments  string            // holds what was sent to this session, which the agent may read unasked; it exists
	Cursor       json.RawMessage   // where that conversation was last read, if it was
	Carried      []string          // from a Handover
	Env          map[string]string // the environment that the CLI will get; read only
	RunDir       string            // private and empty, and kept for as long as this process runs
	Self         string            // the botmux binary, for hooks
	Spare        bool              // see Standby
}

// Launch is how to start the CLI.
type Launch struct {
	Args         []string          // after the binary
	Env          map[string]string // added
	Conversation string            // if it is known in advance
	Commands     []string          // slash commands to enter before the first message
	Asks         bool              // it keeps its approvals although it was asked to skip them
	Caveat       texts.Text        // something asked for that the CLI refuses; said once
}

// Warn adds to the Caveat.
func (l *Launch) Warn(text texts.Text) {
	if l.Caveat != (texts.Text{}) {
		text = texts.Lines.With(l.Caveat, text)
	}
	l.Caveat = text
}

// Instance is one process of a CLI.
type Instance struct {
	PID          int // of the pane, so possibly a wrapper's; for a foreign pane, the CLI's own
	Dir          string
	Conversation string            // as far as it is known
	Env          map[string]string // HOME and Traits.PathVars
	RunDir       string            // as in the LaunchSpec; empty if botmux did not launch it
	Started      time.Time         // or when it was adopted; what was recorded earlier is history
	Adopted      bool
	// Typed is a message of which an earlier Conn may have left all or part in the input box.
	Typed string
	// Cursor is from the last Batch that was checkpointed, possibly by an earlier
	// process on the same conversation. It is nil if there is none.
	Cursor json.RawMessage
	// Wake asks for a Read. It never blocks, and may be called from any goroutine.
	Wake  func()
	Files *tail.Watcher
}

// A Conn reads from and writes to one Instance. One goroutine calls it at a
// time. The caller has checked the screen just before each write.
type Conn interface {
	// Look says what the screen shows.
	Look(screen terminal.Screen, now time.Time) Look
	// Read returns what has happened since the last Read, without waiting for more.
	Read(ctx context.Context, want Want) (Batch, error)

	// Put places text in the empty input box, and returns once Submit may follow.
	Put(ctx context.Context, pane terminal.Pane, text string) error
	// Submit sends the text that is in the input box.
	Submit(ctx context.Context, pane terminal.Pane, message Submission) error
	// Clear empties an input box that is not empty, while no turn runs.
	Clear(ctx context.Context, pane terminal.Pane) error
	// Interrupt stops the running turn, or closes a dialog.
	Interrupt(ctx context.Context, pane terminal.Pane) error
	// Decide answers the Permission, Plan or Questions dialog that Look has just returned.
	Decide(ctx context.Context, pane terminal.Pane, dialog Dialog, decision Decision) error

	// Handover says how a new process may take over from this one, which was
	// started with argv. A refusal is a texts.Text.
	Handover(argv []string) (Handover, error)
	Close()
}

// An Unqueuer is a Conn that can take back all that waits in its CLI's own queue. Read then has Returned events.
type Unqueuer interface {
	// Unqueue needs an empty input box, which may hold those prompts afterwards.
	Unqueue(ctx context.Context, pane terminal.Pane) error
}

// Submission is a message that is about to be submitted.
type Submission struct {
	Text  string
	Token string
	// Direct means that the input box was not used (Traits.Direct). Submit may
	// then be called again after a crash, so it must look for Token before it sends.
	Direct bool
}

// Want is what the session is waiting to see, which helps to find a transcript that has moved.
type Want struct {
	Tokens []string  // typed, and not yet seen
	Since  time.Time // when the oldest of them was
	// Unexplained: the CLI has been working, though its transcript shows no turn.
	Unexplained bool
}

// Batch is a stretch of events. Opening an Instance with its Cursor goes on right after them.
type Batch struct {
	Events []bridge.Event
	Cursor json.RawMessage
	More   bool // Read has more already
	// Stirred means that the screen may no longer be as the last Look had it. See Look.Announces.
	Stirred bool
}

// Handover is the permissions of an adopted process, for the launch that replaces it.
type Handover struct {
	Bypass  bool     `json:"bypass,omitempty"`
	Carried []string `json:"carried,omitempty"` // arguments that restrict it
}

// Set is the adapters that a daemon offers.
type Set []Adapter

// Find returns the adapter with the given id.
func (s Set) Find(id string) (Adapter, error) {
	if i := slices.IndexFunc(s, func(a Adapter) bool { return a.Traits().ID == id }); i >= 0 {
		return s[i], nil
	}
	return nil, texts.UnknownCLI.With(id, s.IDs())
}

// IDs lists the adapters' ids.
func (s Set) IDs() []string {
	ids := make([]string, len(s))
	for i, a := range s {
		ids[i] = a.Traits().ID
	}
	return ids
}
