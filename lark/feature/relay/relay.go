// Package relay moves a session, with its running CLI, to another chat or topic,
// and creates groups for sessions: /relay, /relay --create and /group.
package relay

import (
	"cmp"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/workflow/schedule"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

type relay struct{ command.Env }

func newParts(env command.Env) command.Parts {
	r := relay{env}
	return command.Parts{
		Prune: env.InTransaction(prune),
		Commands: []command.Command{
			{Name: "/relay", Help: relayHelp, Right: route.Operate, Run: r.offer},
			{Name: "/relay --create", Usage: groupUsage, Help: relayCreateHelp, Right: route.Operate, Mentioned: true, Run: r.relayToNewGroup},
			{Name: "/group", Aliases: []string{"/g"}, Usage: groupUsage, Help: groupHelp, Right: route.Operate, Run: r.newGroup},
		},
		Buttons: []command.Button{
			{Name: actionBrowse, Right: route.Operate, Repeatable: true, Run: r.browse},
			{Name: actionConfirm, Right: route.Operate, Run: r.confirm},
		},
	}
}

// checkMovable returns why person cannot move a session now, or nil.
func checkMovable(info session.Info, person string) error {
	switch {
	case info.ID == "" || info.Status == session.Closed:
		return relayNoSession
	case info.Status == session.Failed:
		return texts.SessionIsDamaged
	case info.Owner.ID != person:
		return relayNotYours
	case info.Adopted():
		return relayAdopted
	case info.Status.Busy() || info.Waiting > 0:
		return relayBusy
	case info.Launched.IsZero() && info.Conversation == "":
		return relayNotStarted
	}
	return nil
}

// move takes a session and its scheduled tasks to another place. Every output
// looks the place up anew, so this one transaction is the whole move, and the
// CLI never notices. A refusal, which is a [texts.Text], changes nothing.
func (r relay) move(tx *store.Tx, info session.Info, to outbox.Place) error {
	from, _, err := topic.PlaceOf(tx, info.ID)
	if err != nil {
		return err
	}
	if from.Anchor() == to.Anchor() {
		return relayAlreadyHere
	}
	if err := r.Topics.Move(tx, info, to); errors.Is(err, topic.ErrOccupied) {
		return relayOccupied
	} else if err != nil {
		return err
	}
	return schedule.Move(tx, topic.TargetAt(from), topic.TargetAt(to))
}

// chatName puts a chat's name, which may be unknown, into words.
func chatName(name string, direct bool) texts.Text {
	if direct {
		return relayDirectChat
	}
	return texts.Text{Zh: cmp.Or(name, relayOtherChat.Zh), En: cmp.Or(name, relayOtherChat.En)}
}

// prune forgets the pickers that can no longer be clicked, and the answers to commands long past.
func prune(tx *store.Tx, now time.Time) error {
	const keepFor = 14 * 24 * time.Hour
	return errors.Join(
		offers.DeleteFunc(tx, "", func(_ string, o offer) bool { return now.Sub(o.Created) > keepFor }),
		answers.DeleteFunc(tx, "", func(_ string, a answer) bool { return now.Sub(a.At) > keepFor }),
	)
}
