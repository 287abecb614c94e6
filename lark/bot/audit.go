package bot

import (
	"strings"

	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/store"
	"botmux/store/audit"
)

// deedOf names a command and its button alike.
func deedOf(name string, right route.Right) audit.Deed {
	if right == route.Talk || strings.HasSuffix(name, "_browse") {
		return audit.Deed{}
	}
	return audit.Deed{Action: strings.NewReplacer("/", "", "_", " ").Replace(name)}
}

// recordDeed records the call's Deed, once.
func recordDeed(tx *store.Tx, call *command.Call, way audit.Way) error {
	if call.Deed.Action == "" {
		return nil
	}
	tx.OnCommit(func() { call.Deed = audit.Deed{} })
	return audit.Record(tx, audit.Entry{
		Actor: audit.Actor{Way: way, ID: call.Sender.ID, Name: call.Sender.Name}, Deed: call.Deed,
		Bot: call.Bot.AppID, Chat: call.Place.Chat, Topic: call.Place.Root, Session: call.Session.ID,
	})
}
