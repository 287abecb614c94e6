// Package usage counts what the CLIs use and caps what a guest may. It also has the card of a
// session that waits for a usage limit, and the button that tries a failed turn again.
package usage

import (
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{}, New: newParts}

// Settings are the feature's fields of bots.json.
type Settings struct {
	// DailyTokensPerGuest is how many tokens each guest may use with this bot in a day. 0 is no cap.
	DailyTokensPerGuest uint `json:"dailyTokensPerGuest"`
}

// Changed is the event that follows each entry in the ledger.
const Changed api.Subject = "usage"

type usage struct{ command.Env }

func newParts(env command.Env) command.Parts {
	u := &usage{env}
	return command.Parts{
		Commands: []command.Command{
			{Name: "/usage", Aliases: []string{"/cost"}, Usage: usageArgs, Help: usageHelp, Right: route.Talk, Run: u.show},
		},
		Buttons: []command.Button{
			{Name: card.ActionRetry, Right: route.Concerned, Concerns: u.senderOfFailed, Repeatable: true, Run: u.retry},
			{Name: actionTryNow, Right: route.Talk, Run: u.tryNow},
			{Name: actionCancel, Right: route.Talk, Run: u.cancel},
		},
		Routes:  []api.Handler{Get.Handler(u.get)},
		Session: session.Hooks{Hear: u.hear, BeforePrompt: u.recheckCap, CapsGuests: u.capsGuests},
		Topic:   topic.Hooks{Entering: u.checkCap},
		Prune:   u.prune,
	}
}

func (u *usage) hear(tx *store.Tx, info session.Info, out session.Output) error {
	switch out := out.(type) {
	case session.Spent:
		return u.book(tx, info, out)
	case session.Pause:
		return u.showPause(tx, info, out)
	case session.Settled:
		return keepFailed(tx, info, out)
	}
	return nil
}

func (u *usage) prune(now time.Time) error {
	oldest := u.day(now.AddDate(0, 0, -maxDays))
	return errors.Join(
		ledger.Sweep(u.DB, func(_ *store.Tx, _ string, e entry) bool { return e.Day < oldest }),
		accounts.Sweep(u.DB, func(_ *store.Tx, _ string, a account) bool { return now.Sub(a.Seen) > keepAccounts }),
		failed.Sweep(u.DB, func(_ *store.Tx, _ string, f failure) bool { return now.Sub(f.At) > keepFailures }),
	)
}

func (u *usage) zone() *time.Location { return u.Bots.Current().Zone }

func (u *usage) day(at time.Time) string { return at.In(u.zone()).Format(time.DateOnly) }

// moment spells a time with its zone, and leaves out the date of today.
func (u *usage) moment(at time.Time) texts.Text {
	at = at.In(u.zone())
	clock := at.Format("15:04 (UTC-07:00)")
	if u.day(at) == u.day(time.Now()) {
		return texts.Verbatim(clock)
	}
	return texts.Text{Zh: at.Format("1月2日 ") + clock, En: at.Format("Jan 2 ") + clock}
}
