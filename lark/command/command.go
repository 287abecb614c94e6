// Package command says what a feature is and what it is given, and has the table of all features' chat
// commands and card buttons. A handler runs only once package route has found that the sender has its right.
package command

import (
	"cmp"
	"context"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
	"botmux/store/config"
)

// A Handler returns a brief reply, which may be empty, or an error, which the
// sender sees too: a [texts.Text] as it is, any other as a failure. After a
// command either is posted at the Call's Place. After a click it is a toast, or
// is posted if the handler took more than two seconds.
//
// A command's handler holds up the later messages of its topic, and no other.
type Handler func(ctx context.Context, call *Call) (texts.Text, error)

// Command is a chat command.
type Command struct {
	// Name is one word or two, in lower case: "/close", "/oncall bind". The longer match wins.
	Name    string
	Aliases []string
	Usage   texts.Text // what follows the name in /help, such as "<path>"
	Help    texts.Text // one line; without it /help leaves the command out
	Right   route.Right
	// Concerns names the person for whom route.Concerned holds.
	Concerns  func(*Call) string
	Multiline bool // its argument may have several lines
	Mentioned bool // in a group it needs an @, whatever the bot's mention mode
	Quiet     bool // a sender without the right gets no answer
	// Urgent lets it overtake a slow message in its topic while the session is busy.
	Urgent bool
	// Halts also drops the earlier messages that are still being fetched or held.
	Halts bool
	// AtMostOnce is for an effect that cannot go into Call.Commit. After a crash the sender is told, and it is not run again.
	AtMostOnce bool
	Run        Handler
}

// Button is a button, a menu or a form's submit button.
type Button struct {
	Name  string // as in its card.Action
	Right route.Right
	// Concerns names the person for whom route.Concerned holds. It should look
	// them up, and not take them from the Action.
	Concerns func(*Call) string
	// Closed lets it work on a closed session. Otherwise such a card is out of date.
	Closed bool
	// Repeatable is for keys and paging. Otherwise the same click is refused while it runs, and for a moment after.
	Repeatable bool
	// Answers means that what is chosen or typed reaches the agent, so a guest may click only while the session is confined.
	Answers bool
	Run     Handler
}

// Call is one use of a Command or a Button.
type Call struct {
	Bot    config.Bot
	Self   lark.Person // the bot, with its open_id in its own app
	Client *lark.Client
	Table  *Table
	Sender lark.Person
	Guest  bool // the sender is no operator
	Direct bool // in a DM
	// Place is the command's topic or chat. For a click it is the place of the
	// Action's session or, without one, a thread on the card.
	Place outbox.Place
	// Session is the open session at Place, or the one in the Action. Its ID is empty if there is none.
	Session session.Info

	Message lark.Message // of a command
	Body    lark.Body    // of a command: who was mentioned
	Args    string       // of a command: what follows its name

	Action card.Action // of a click
	Click  lark.Click

	// Deed is for the audit record, which it enters if the handler succeeds. It starts as the name of whatever
	// needs more than the right to talk. A handler may say more, or clear it if it changes nothing.
	Deed audit.Deed

	// Commit runs fn in a write transaction that also takes the command out of the
	// inbox. Until then a crash runs the command again; so whatever must happen
	// exactly once, and the message that says so, belongs in fn.
	Commit func(fn func(*store.Tx) error) error
}

// Closing is the command that closes a session in the sender's name.
func (c *Call) Closing() session.Close {
	return session.Close{By: texts.ClosedBy.With(cmp.Or(c.Sender.Name, c.Sender.ID))}
}

// Say returns text in the bot's language.
func (c *Call) Say(text texts.Text) string { return text.In(c.Bot.Lang) }
