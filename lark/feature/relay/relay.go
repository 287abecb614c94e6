// Package relay moves a session, with its running CLI, to another chat or topic,
// and creates groups for sessions: /relay, /relay --create and /group.
package relay

import (
	"cmp"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/feature/schedules"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

// Relay is safe for concurrent use once its fields are set.
type Relay struct {
	DB     *store.DB
	Bots   *config.Live
	Topics *topic.Topics
	Outbox *outbox.Outbox
}

// Rows returns the commands and the picker's buttons.
func (r *Relay) Rows() command.Rows {
	return command.Rows{
		Commands: []command.Command{
			{Name: "/relay", Help: texts.RelayHelp, Right: route.Operate, Run: r.offer},
			{Name: "/relay --create", Usage: texts.GroupUsage, Help: texts.RelayCreateHelp, Right: route.Operate, Mentioned: true, Run: r.relayToNewGroup},
			{Name: "/group", Aliases: []string{"/g"}, Usage: texts.GroupUsage, Help: texts.GroupHelp, Right: route.Operate, Run: r.newGroup},
		},
		Buttons: []command.Button{
			{Name: actionBrowse, Right: route.Operate, Repeatable: true, Run: r.browse},
			{Name: actionConfirm, Right: route.Operate, Run: r.confirm},
		},
	}
}

// hindrance returns why person cannot move a session now, or nil.
func hindrance(info session.Info, person string) error {
	switch {
	case info.ID == "" || info.Status == session.Closed:
		return texts.RelayNoSession
	case info.Status == session.Failed:
		return texts.SessionIsDamaged
	case info.Owner.ID != person:
		return texts.RelayNotYours
	case info.Adopted():
		return texts.RelayAdopted
	case info.Status.Busy() || info.Waiting > 0:
		return texts.RelayBusy
	case info.Launched.IsZero() && info.Conversation == "":
		return texts.RelayNotStarted
	}
	return nil
}

// move takes a session and its scheduled tasks to another place. Every output
// looks the place up anew, so this one transaction is the whole move, and the
// CLI never notices. A refusal, which is a [texts.Text], changes nothing.
func (r *Relay) move(tx *store.Tx, info session.Info, to outbox.Place) error {
	from, _, err := topic.PlaceOf(tx, info.ID)
	if err != nil {
		return err
	}
	if from.Anchor() == to.Anchor() {
		return texts.RelayAlreadyHere
	}
	if err := r.Topics.Move(tx, info, to); errors.Is(err, topic.ErrOccupied) {
		return texts.RelayOccupied
	} else if err != nil {
		return err
	}
	return schedule.Move(tx, schedules.TargetAt(from), schedules.TargetAt(to))
}

// chatName puts a chat's name, which may be unknown, into words.
func chatName(name string, direct bool) texts.Text {
	if direct {
		return texts.RelayDirectChat
	}
	return texts.Text{Zh: cmp.Or(name, texts.RelayOtherChat.Zh), En: cmp.Or(name, texts.RelayOtherChat.En)}
}

// Prune forgets the pickers that can no longer be clicked, and the answers to commands long past.
func Prune(tx *store.Tx, now time.Time) error {
	const keepFor = 14 * 24 * time.Hour
	return errors.Join(
		offers.DeleteFunc(tx, "", func(_ string, o offer) bool { return now.Sub(o.Created) > keepFor }),
		answers.DeleteFunc(tx, "", func(_ string, a answer) bool { return now.Sub(a.At) > keepFor }),
	)
}
