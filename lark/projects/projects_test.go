package projects

import (
	"log/slog"
	"testing"
	"time"

	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/store/storetest"
)

func TestHeldMessagesExpireWithTheirPickerAndTheTopicIsTold(t *testing.T) {
	db, root, log := storetest.Open(t), t.TempDir(), slog.New(slog.DiscardHandler)
	fakeRepo(t, root, "ref: refs/heads/main")
	p := New(Config{
		DB: db, Log: log, Bots: config.NewLive(&config.Config{Bots: []config.Bot{{AppID: "cli_a", WorkingDirs: []string{root}}}}),
		Outbox: outbox.New(outbox.Config{DB: db, Log: log, Bot: func(string) (outbox.Bot, bool) { return outbox.Bot{}, true }}),
	})
	place := outbox.Place{App: "cli_a", Chat: "oc_1", Root: "om_1"}
	must(t, db.Update(func(tx *store.Tx) error { return p.Hold(tx, place, session.Input{Text: "hello"}) }))
	must(t, p.offerTo(t.Context(), keyOf(place), place))

	for _, step := range []struct {
		days, posts int
		holds       bool
	}{{13, 1, true}, {15, 2, false}, {16, 2, false}} {
		must(t, db.Update(func(tx *store.Tx) error {
			err := p.Prune(tx, time.Now().AddDate(0, 0, step.days))
			if holds, posts := p.Holds(tx, place), len(store.Bucket[any]("outbox").Keys(tx, "")); holds != step.holds || posts != step.posts {
				t.Errorf("after %d days: holds %t, with %d posts", step.days, holds, posts)
			}
			return err
		}))
	}
}
