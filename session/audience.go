package session

import (
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/store"
)

// An Audience hears what a session has to say. It is called from the actor's
// loop, so it must not wait for the network or call the Manager's commands.
type Audience interface {
	// Prepare does the slow part of telling out, which would hold up every writer, and
	// returns the rest. That runs in the transaction that checkpoints the session, so
	// each output is recorded exactly once, in order. An error undoes the checkpoint.
	Prepare(info Info, out Output) (record func(*store.Tx) error)
	// Show offers a newer frame of a turn whose View was recorded before. Frames may be dropped.
	Show(info Info, view View)
}

// Output is something that a session has to say, such as an Answer, a Notice or a View. An Audience passes over the kinds that it has no use for.
type Output interface{ output() }

// Answer is the final text of a turn.
type Answer struct {
	Turn string
	Text string
	// To lists the messages that it answers, oldest first. It is empty for a turn
	// that was typed in the terminal or that the CLI began by itself.
	To     []bridge.Origin
	Local  bool   // typed in the terminal
	Prompt string // what was typed there, if known
	// Verbatim means terminal output and not Markdown.
	Verbatim bool
	After    *Task // the background task that it reports on, if any
	// Tokens and Figures are as in the turn's last View, if the Profile has FiguresInAnswers.
	Tokens  int
	Figures Figures
}

// Notice is a word from botmux itself, such as why a message has no answer.
type Notice struct {
	Text   texts.Text
	Detail string // verbatim: the CLI's error or last output
	Failed bool
	To     []bridge.Origin // the messages that it settles, if any
	// Again is the Token of the first message in the Settled that follows, if trying those again could help.
	Again string
	// Kept means that no CLI could be started, and that messages wait until a person asks again.
	Kept  bool
	After *Task // as in an Answer
}

// Words is the Text, and the title of each message that it settles and does not name itself.
func (n Notice) Words() texts.Text {
	words := n.Text
	for _, to := range n.To {
		if named := texts.Quoted.With(to.Title); to.Title != "" && !strings.Contains(n.Text.En, named.En) && !strings.HasSuffix(n.Text.En, " "+to.Title) {
			words = texts.Lines.With(words, texts.AboutMessage.With(named))
		}
	}
	return words
}

// View is a turn as its live card shows it. It is recorded when the turn
// begins, when its Status changes and when it ends; Show carries the frames between.
type View struct {
	Turn     string // unique across sessions
	Title    string
	Status   Status // the turn is over once this is not Busy
	Local    bool
	Asked    bridge.Origin
	Text     string // Markdown so far; when the turn is over, without its answer
	Steps    []bridge.Step
	Earlier  int           // steps left out before Steps
	Waiting  int           // messages behind this turn
	InLine   int           // its place among the topics that wait for a CLI to be free, from 1; 0 if it does not wait
	Awaits   texts.Text    // why its machine is not there yet, if it is not
	Skew     time.Duration // its machine's clock is so far ahead of ours, by which the Steps' times are
	Started  time.Time
	Finished time.Time
	Tokens   int // in the model's context; 0 if unknown
	Figures  Figures
	// Retry is set while the CLI is making a failed call to its model again.
	Retry bridge.Retry

	Queued     []Queued // the messages behind this turn
	Background []Task
	After      *Task // as in an Answer
}

// Request is a dialog that waits for a person. It is recorded when it opens,
// again under the same ID whenever its Dialog changes, and last with an Outcome.
type Request struct {
	ID       string            `json:"id"` // unique across sessions
	Turn     string            `json:"turn,omitempty"`
	Asked    bridge.Origin     `json:"asked,omitzero"`
	Dialog   adapters.Dialog   `json:"dialog"`
	Outcome  Outcome           `json:"outcome,omitempty"`
	By       bridge.Sender     `json:"by,omitzero"` // who Decided
	Decision adapters.Decision `json:"decision,omitzero"`
}

// Outcome is how a Request ended. It is empty while the Request is open.
type Outcome string

// The outcomes of a Request.
const (
	Decided Outcome = "decided" // through Decide
	Retired Outcome = "retired" // answered in the terminal or by a key, or overtaken
)

// Ended says that the session is closed. For an adopted one, that it is disconnected.
type Ended struct{}

// Released follows Ended, once the session's CLI has gone.
type Released struct{}

// Settled follows the last word about a turn, or about messages that never began one.
type Settled struct {
	Turn     *bridge.Turn // nil if they never did
	Status   Status
	Messages []bridge.Message
}

func (Released) output() {}
func (Settled) output()  {}
func (Answer) output()   {}
func (Notice) output()   {}
func (View) output()     {}
func (Request) output()  {}
func (Ended) output()    {}
