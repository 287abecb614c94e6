package usage

import (
	"cmp"
	"context"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// allowance returns how many tokens a guest has used with a bot today, and how many they may. That is 0 if there is no cap.
func (u *usage) allowance(tx *store.Tx, app string, guest bridge.Sender) (used, most int) {
	bot, found := u.Bots.Bot(app)
	if !found {
		return 0, 0
	}
	if most = int(config.Of[Settings](bot).DailyTokensPerGuest); most > 0 {
		entries, _ := ledger.Values(tx, dayPrefix(u.day(time.Now()), app, guest, true)) // it fails only as its callback does
		for _, e := range entries {
			used += e.Tokens()
		}
	}
	return used, most
}

// overCap says why a message must not run, if its sender is a guest who has used up the day's tokens.
func (u *usage) overCap(tx *store.Tx, app string, from bridge.Origin) (why texts.Text, over bool) {
	if !from.Guest {
		return why, false
	}
	used, most := u.allowance(tx, app, from.Sender)
	if most == 0 || used < most {
		return why, false
	}
	now := time.Now().In(u.zone())
	midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, u.zone())
	return capReached.With(cmp.Or(from.Sender.Name, from.Sender.ID), Count(used), Count(most), u.moment(midnight)), true
}

func (u *usage) checkCap(tx *store.Tx, place outbox.Place, _ session.Info, input session.Input) error {
	if why, over := u.overCap(tx, place.App, input.Origin); over {
		return why
	}
	return nil
}

func (u *usage) capsGuests(info session.Info) bool {
	bot, _ := u.Bots.Bot(info.Bot)
	return config.Of[Settings](bot).DailyTokensPerGuest > 0
}

// recheckCap is for what a guest has sent ahead, which came through the door before the cap was reached.
func (u *usage) recheckCap(ctx context.Context, info session.Info, m bridge.Message) (note string) {
	if !m.Guest {
		return ""
	}
	why, err := store.Read(u.DB, func(tx *store.Tx) (texts.Text, error) {
		why, _ := u.overCap(tx, info.Bot, m.Origin)
		return why, nil
	})
	if why != (texts.Text{}) {
		err = u.Sessions.Do(ctx, info.ID, session.Refuse{Token: m.Token, Why: why})
	}
	if err != nil && ctx.Err() == nil {
		u.Log.Warn("a guest's cap could not be applied", "session", info.ID, "error", err)
	}
	return ""
}
