package route

import (
	"cmp"
	"slices"

	"botmux/assets/texts"
	"botmux/lark"
)

// Right is what a command or a button asks of its sender. Nobody has the zero Right.
type Right string

// The rights.
const (
	Talk Right = "talk"
	// Concerned is Operate, or Talk for the person in Facts.Concerned.
	Concerned Right = "concerned"
	Operate   Right = "operate"
	// Bind is Operate, unless the chat's oncall binding is somebody else's.
	Bind Right = "bind"
	// Unbind belongs to the owner of the chat's oncall binding, or to operators if there is none.
	Unbind Right = "unbind"
	// Own belongs to the bot's owner.
	Own Right = "own"
)

// Access is who is allowed what with one bot in one chat. All ids are that app's.
type Access struct {
	Owner     string
	Operators []string
	Open      bool     // everybody may talk
	Granted   []string // these may talk
	Oncall    bool     // the chat is bound to this bot, so everybody may talk
	Spent     bool     // the sender has used up every message that Granted and Oncall allow them
	// Binder owns the binding. If it has no ID, the bot's Owner does.
	Binder lark.Person
}

// Operates reports whether id is an operator's. No grant makes it one.
func (a Access) Operates(id string) bool { return id != "" && slices.Contains(a.Operators, id) }

// Metered reports whether a sender has no way in but a grant of their own or an oncall group, where quotas apply.
func (f Facts) Metered(m lark.Message) bool {
	return !f.Access.Operates(m.Sender.ID) && !f.Colleague && !f.Access.Open && (!m.Direct || !f.Bot.P2POpen)
}

// Admits reports whether what a sender has already sent may still run, and they may steer it.
// A spent quota only keeps them from sending more.
func (f Facts) Admits(m lark.Message) bool {
	return m.Sender.ID != "" && (!f.Metered(m) || f.Access.Oncall || slices.Contains(f.Access.Granted, m.Sender.ID))
}

// MayTalk reports whether a sender may send more.
func (f Facts) MayTalk(m lark.Message) bool { return f.Admits(m) && (!f.Metered(m) || !f.Access.Spent) }

func (f Facts) may(e Event, right Right) bool {
	id, access := e.Sender.ID, f.Access
	if id == "" {
		return false
	}
	operates := access.Operates(id)
	binds := id == cmp.Or(access.Binder.ID, access.Owner)
	switch right {
	case Talk:
		return f.MayTalk(e.Message)
	case Concerned:
		return operates || id == f.Concerned && f.Admits(e.Message)
	case Operate:
		return operates
	case Bind:
		return operates && (binds || !access.Oncall)
	case Unbind:
		return access.Oncall && binds || !access.Oncall && operates
	case Own:
		return id == access.Owner
	}
	return false
}

func (f Facts) whyNot(right Right) texts.Text {
	binder := f.Access.Binder
	switch {
	case right == Talk:
		return texts.NeedsTalk
	case right == Concerned:
		return texts.NeedsConcern
	case right == Own:
		return texts.NeedsOwner
	case right != Bind && right != Unbind, !f.Access.Oncall:
		return texts.NeedsOperator
	case binder.ID == "":
		return texts.NeedsBinder.With(texts.TheBotOwner)
	}
	return texts.NeedsBinder.With(cmp.Or(binder.Name, binder.ID))
}
