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
	// Binder owns the binding. If it has no ID, the bot's Owner does.
	Binder lark.Person
}

// Operates reports whether id is an operator's. No grant makes it one.
func (a Access) Operates(id string) bool { return id != "" && slices.Contains(a.Operators, id) }

func (f Facts) may(e Event, right Right) bool {
	id, access := e.Sender.ID, f.Access
	if id == "" {
		return false
	}
	operates := access.Operates(id)
	binds := id == cmp.Or(access.Binder.ID, access.Owner)
	switch right {
	case Talk:
		return operates || f.Colleague || access.Open || access.Oncall || e.Direct && f.Bot.P2POpen || slices.Contains(access.Granted, id)
	case Concerned:
		return operates || id == f.Concerned && f.may(e, Talk)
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
