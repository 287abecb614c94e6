package contacts_test

import (
	"errors"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/store"
	"botmux/store/storetest"
)

func TestADepartureAndAReturnAreFoundWithoutTheirEvents(t *testing.T) {
	f, db := simtest.Start(t), storetest.Open(t)
	bot, ann := f.AddApp("Claude"), f.AddUser("Ann")
	group := f.AddChat("Dev", sim.Group, ann, bot)
	client := lark.NewClient(lark.Config{AppID: bot.AppID, Secret: bot.Secret, BaseURL: f.URL})
	expect := func(when string, want error) {
		t.Helper()
		if err := contacts.ConfirmReachable(t.Context(), db, client, group.ID); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", when, err, want)
		}
	}
	expect("as a member", nil)
	f.Leave(group, bot, ann)
	expect("once removed", texts.BotLeftChat)
	expect("asked again", texts.BotLeftChat)
	f.Join(group, bot, ann)
	expect("once added again", nil)
}

func TestOnlyAMessageFromAfterADepartureEndsIt(t *testing.T) {
	db, left := storetest.Open(t), time.Now()
	for _, c := range []struct {
		sent time.Duration
		want error
	}{{-time.Minute, texts.BotLeftChat}, {time.Minute, nil}} {
		err := db.Update(func(tx *store.Tx) error {
			return errors.Join(
				contacts.SetMember(tx, "app", "oc_1", false, left),
				contacts.NoteChat(tx, "app", lark.Message{Chat: "oc_1", Created: left.Add(c.sent)}),
				contacts.Reachable(tx, "other", "oc_1"),
				contacts.Reachable(tx, "app", "oc_1"),
			)
		})
		if !errors.Is(err, c.want) {
			t.Errorf("after a message sent at %v: %v, want %v", c.sent, err, c.want)
		}
	}
}
