package outbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/store"
	"botmux/store/storetest"
)

// fixture is an outbox with two bots, and a topic that Ann opened.
type fixture struct {
	*simtest.Feishu
	t          *testing.T
	db         *store.DB
	bot, other *sim.App
	ann        *sim.Account
	chat       *sim.Chat
	opener     sim.Message
	place      Place

	outbox *Outbox
	stop   func()
	ahead  atomic.Int64 // how far the outbox's clock has been moved
	gone   chan Place
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Feishu: simtest.Start(t), t: t, db: storetest.Open(t), gone: make(chan Place, 8)}
	f.bot, f.other, f.ann = f.AddApp("Claude"), f.AddApp("Codex"), f.AddUser("Ann")
	f.chat = f.AddChat("Dev", sim.TopicGroup, f.ann, f.bot, f.other)
	f.opener, f.place = f.newTopic()
	f.start()
	return f
}

func (f *fixture) newTopic() (sim.Message, Place) {
	opener := f.Say(f.ann, f.chat, "hello")
	return opener, Place{App: f.bot.AppID, Chat: f.chat.ID, Root: opener.ID}
}

// start runs a new outbox on the same database, as a new daemon would.
func (f *fixture) start() {
	bots := map[string]Bot{}
	for _, app := range []*sim.App{f.bot, f.other} {
		bots[app.AppID] = Bot{Client: lark.NewClient(lark.Config{AppID: app.AppID, Secret: app.Secret, BaseURL: f.URL}), Lang: texts.En}
	}
	o := New(Config{
		DB:  f.db,
		Bot: func(app string) (Bot, bool) { bot, found := bots[app]; return bot, found },
	})
	o.now = func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	o.recordLast = recordWithin
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- o.Run(ctx) }()
	go func() {
		done <- o.Gone.Run(ctx, func(_ context.Context, key string, place Place) error {
			f.gone <- place
			return f.db.Update(func(tx *store.Tx) error { return o.Gone.Bucket.Delete(tx, key) })
		})
	}()
	f.outbox, f.stop = o, sync.OnceFunc(func() {
		cancel()
		if err := errors.Join(<-done, <-done); err != nil {
			f.t.Error(err)
		}
	})
	f.t.Cleanup(f.stop)
	for running := false; !running; time.Sleep(time.Millisecond) { // frames are dropped until then
		o.mu.Lock()
		running = o.spawn != nil
		o.mu.Unlock()
	}
}

func (f *fixture) pass(d time.Duration) {
	f.ahead.Add(int64(d))
	f.Advance(d)
}

func (f *fixture) update(fn func(*store.Tx) error) {
	f.t.Helper()
	if err := f.db.Update(fn); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) post(place Place, messages ...Message) {
	f.t.Helper()
	f.update(func(tx *store.Tx) error { return f.outbox.Post(tx, place, messages...) })
}

func (f *fixture) send(place Place, messages ...Message) (Receipt, error) {
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	return f.outbox.Send(ctx, place, messages...)
}

func (f *fixture) mustSend(place Place, messages ...Message) sim.Message {
	f.t.Helper()
	receipt, err := f.send(place, messages...)
	if err != nil {
		f.t.Fatalf("%v\n%s", err, f.Dump())
	}
	sent, _ := f.Message(receipt.MessageID)
	return sent
}

func liveCardOf(text string) card.Card {
	return card.Card{Title: "Live", Body: []card.Element{
		card.Markdown(text), card.Buttons(card.Button{Label: "Stop", Action: card.Action{Name: "stop"}}),
	}}
}

func (f *fixture) setCard(text string) {
	f.t.Helper()
	f.update(func(tx *store.Tx) error { return f.outbox.SetCard(tx, "live", f.place, liveCardOf(text)) })
}

func (f *fixture) finishCard(text string) {
	f.t.Helper()
	f.update(func(tx *store.Tx) error { return f.outbox.FinishCard(tx, "live", f.place, liveCardOf(text)) })
}

func (f *fixture) frame(text string) {
	f.outbox.Frame("live", func() card.Card { return liveCardOf(text) })
}

func (f *fixture) eventually(what string, done func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("waited in vain for %s\n%s", what, f.Dump())
		}
	}
}

func (f *fixture) awaitBan() {
	f.t.Helper()
	f.eventually("a ban", func() bool {
		f.outbox.mu.Lock()
		defer f.outbox.mu.Unlock()
		return len(f.outbox.bans) > 0
	})
}

// waitIdle waits until nothing is stored and no goroutine is left.
func (f *fixture) waitIdle() {
	f.t.Helper()
	f.eventually("the outbox to be idle", f.idle)
}

func (f *fixture) idle() bool {
	stored := 0
	_ = f.db.View(func(tx *store.Tx) error {
		stored = len(queue.Keys(tx, "")) + len(updates.Keys(tx, ""))
		return nil
	})
	f.outbox.mu.Lock()
	defer f.outbox.mu.Unlock()
	for _, live := range f.outbox.cards {
		if live.serving {
			return false
		}
	}
	return stored == 0 && len(f.outbox.lanes) == 0
}

// hold injects a fault, and returns a function that waits for it to hit and one that lifts it.
func (f *fixture) hold(fault sim.Fault) (hit, lift func()) {
	hits := make(chan struct{})
	fault.OnHit = sync.OnceFunc(func() { close(hits) })
	return func() {
		f.t.Helper()
		select {
		case <-hits:
		case <-time.After(time.Minute):
			f.t.Fatalf("no call was made\n%s", f.Dump())
		}
	}, f.Inject(fault)
}

// expect checks that the bots have posted exactly one message for each of want, holding it, in that order.
func (f *fixture) expect(want ...string) []sim.Message {
	f.t.Helper()
	f.waitIdle()
	got := f.Messages(sim.FromBot)
	if !slices.EqualFunc(got, want, func(m sim.Message, text string) bool { return strings.Contains(m.Text, text) }) {
		f.t.Fatalf("want messages holding %q\n%s", want, f.Dump())
	}
	return got
}

func markdown(text string) []Message { return Markdown(card.Reply{Markdown: text}) }
