package repos

import (
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"botmux/bridge"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/store"
	"botmux/store/config"
	"botmux/store/storetest"
)

func TestHeldMessagesExpireWithTheirPickerAndTheTopicIsTold(t *testing.T) {
	db, root, log := storetest.Open(t), t.TempDir(), slog.New(slog.DiscardHandler)
	fakeRepo(t, root, "ref: refs/heads/main")
	p := &repos{Env: command.Env{
		DB: db, Log: log, Hosts: host.New(t.Context(), host.Config{}), Bots: config.NewLive(&config.Config{Bots: []config.Bot{{AppID: "cli_a", WorkingDirs: []string{root}}}}),
		Outbox: outbox.New(outbox.Config{DB: db, Log: log, Bot: func(string) (outbox.Bot, bool) { return outbox.Bot{}, true }}),
	}}
	p.Topics = topic.New(topic.Config{DB: db, Bots: p.Bots, Outbox: p.Outbox, Log: log})
	place := outbox.Place{App: "cli_a", Chat: "oc_1", Root: "om_1"}
	must(t, db.Update(func(tx *store.Tx) error { return p.Topics.Enter(tx, place, "", session.Input{Text: "hello"}) }))
	must(t, p.offerTo(t.Context(), topic.Key(place), place))

	for _, step := range []struct {
		days, posts int
		holds       bool
	}{{13, 1, true}, {15, 2, false}, {16, 2, false}} {
		must(t, db.Update(func(tx *store.Tx) error {
			err := p.prune(tx, time.Now().AddDate(0, 0, step.days))
			if holds, posts := topic.HasHeld(tx, place), len(store.Bucket[any]("outbox").Keys(tx, "")); holds != step.holds || posts != step.posts {
				t.Errorf("after %d days: holds %t, with %d posts", step.days, holds, posts)
			}
			return err
		}))
	}
}

func TestMergedPromptsKeepTheirSendersAndTheSizeLimit(t *testing.T) {
	from := func(id, text, context string) session.Input {
		return session.Input{Origin: bridge.Origin{Sender: bridge.Sender{ID: id}}, Text: text, Context: context}
	}
	huge := strings.Repeat("x", session.MaxText)
	inputs := []session.Input{from("ann", "a", "<s/>"), from("ann", "b", "<s/>"), from("ann", "c", "<f/>"), from("bob", "d", ""), from("bob", huge, "")}
	want := []session.Input{from("ann", "a\n\nb\n\nc", "<s/>\n<f/>"), from("bob", "d", ""), from("bob", huge, "")}
	must(t, storetest.Open(t).Update(func(tx *store.Tx) error {
		got, err := topic.Merge(tx, outbox.Place{App: "cli_a", Chat: "oc_1"}, inputs)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %.200v", got)
		}
		return err
	}))
}
