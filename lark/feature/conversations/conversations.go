// Package conversations goes back to a conversation, or sideways from one: /resume, /fork,
// and the offer to carry on after /close. A conversation is never open in two places.
package conversations

import (
	"errors"
	"time"

	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

type conversations struct{ command.Env }

func newParts(env command.Env) command.Parts {
	c := conversations{env}
	return command.Parts{
		Commands: []command.Command{
			{Name: "/resume", Usage: usageResume, Help: helpResume, Right: route.Operate, Run: c.search},
			{Name: "/fork", Usage: usageFork, Help: helpFork, Right: route.Operate, Multiline: true, Run: c.fork},
		},
		Buttons: []command.Button{
			{Name: card.ActionResume, Right: route.Operate, Closed: true, Run: c.reopen},
			{Name: actionBrowse, Right: route.Operate, Repeatable: true, Run: c.browse},
			{Name: actionPick, Right: route.Operate, Run: c.pick},
		},
		Session: session.Hooks{Hear: hear, BeforePrompt: c.forkNote},
		Topic:   topic.Hooks{Entering: c.offerClosed},
		Forget: func(tx *store.Tx, id string) error {
			return errors.Join(newForks.Delete(tx, id), lastClosed.DeleteFunc(tx, "", func(_, closed string) bool { return closed == id }))
		},
		Prune: env.InTransaction(func(tx *store.Tx, now time.Time) error {
			return offers.DeleteFunc(tx, "", func(_ string, o offer) bool { return now.Sub(o.At) > keepOffer })
		}),
	}
}

func hear(tx *store.Tx, info session.Info, out session.Output) error {
	switch out := out.(type) {
	case session.Ended:
		return noteClosed(tx, info)
	case session.Settled:
		return noteTold(tx, info, out)
	}
	return nil
}

func senderOf(call *command.Call) bridge.Sender {
	return bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name, Bot: call.Sender.Bot}
}

func link(call *command.Call, place outbox.Place) string {
	return contacts.ThreadLink(call.Bot, place.Chat, place.Root, place.Thread)
}
