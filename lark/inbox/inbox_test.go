package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"botmux/lark"
	"botmux/store"
	"botmux/store/storetest"
)

type fixture struct {
	t       *testing.T
	db      *store.DB
	noteErr error
	before  func(context.Context, *Item) error

	mu      sync.Mutex
	handled []string
}

// bubble runs a test on a fake clock.
func bubble(t *testing.T, test func(*fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(&fixture{t: t, db: storetest.Open(t)}) })
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open(app string) *Inbox {
	in, err := Open(Config{
		App: app, DB: f.db, Log: slog.New(slog.DiscardHandler),
		Lane:    func(m lark.Message) string { return cmp.Or(m.Topic(), m.Chat) },
		Folds:   func(m lark.Message) bool { return strings.HasSuffix(m.ID, "+") },
		Command: func(m lark.Message) bool { return strings.HasPrefix(m.ID, "/") },
	})
	f.must(err)
	return in
}

func (f *fixture) run(app string) (in *Inbox, stop func()) {
	in = f.open(app)
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for item := range in.Due(ctx) {
			running.Go(func() { item.Settle(ctx, f.handle) })
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	f.t.Cleanup(stop)
	return in, stop
}

// add is what a bot does with a message.
func (f *fixture) add(in *Inbox, m lark.Message) error {
	if m.ID == "urgent" {
		time.AfterFunc(Patience, func() { in.Overtake(m.ID) })
	}
	return in.Add(m, func(*store.Tx) error { return f.noteErr })
}

func (f *fixture) handle(ctx context.Context, item *Item) error {
	if f.before != nil {
		if err := f.before(ctx, item); err != nil {
			return err
		}
	}
	if err := f.db.Update(item.Done); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handled = append(f.handled, item.Message.ID)
	return nil
}

func (f *fixture) expect(after time.Duration, want ...string) {
	f.t.Helper()
	time.Sleep(after)
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.handled, want) {
		f.t.Fatalf("handled %v, want %v", f.handled, want)
	}
}

func message(id, topic string, ms int) lark.Message {
	m := lark.Message{ID: id, Chat: "chat", Root: topic, Content: "hello", Created: time.Now().Truncate(time.Hour).Add(time.Duration(ms) * time.Millisecond)}
	if topic != "" {
		m.Thread = "thread"
	}
	return m
}

func TestAMessageIsTakenOncePerBot(t *testing.T) {
	bubble(t, func(f *fixture) {
		in, stop := f.run("a")
		m := message("1", "t", 1)
		var twins sync.WaitGroup
		for range 5 {
			twins.Go(func() { f.must(f.add(in, m)) })
		}
		twins.Wait()
		f.expect(time.Second, "1")
		stop()

		time.Sleep(7 * time.Hour)
		f.must(Prune(f.db, time.Now()))
		in, _ = f.run("a")
		renamed, saidAgain := m, m
		renamed.ID, saidAgain.ID, saidAgain.Created = "renamed", "said again", m.Created.Add(time.Second)
		f.must(errors.Join(f.add(in, m), f.add(in, renamed), f.add(in, saidAgain)))
		f.expect(time.Second, "1", "said again")

		other, _ := f.run("b")
		f.must(f.add(other, m))
		f.expect(time.Second, "1", "said again", "1")
	})
}

func TestASwappedNeighbourCatchesUpWithinTheHold(t *testing.T) {
	bubble(t, func(f *fixture) {
		in, _ := f.run("a")
		f.must(f.add(in, message("second", "t", 2)))
		f.expect(5 * time.Millisecond)
		f.must(f.add(in, message("first", "t", 1)))
		f.expect(20*time.Millisecond, "first", "second")
	})
}

func TestASlowMessageHoldsUpOnlyItsOwnTopic(t *testing.T) {
	bubble(t, func(f *fixture) {
		f.before = func(_ context.Context, item *Item) error {
			if item.Message.ID == "opener" {
				item.OpensTopic()
				time.Sleep(time.Minute)
			}
			return nil
		}
		in, _ := f.run("a")
		for _, m := range []lark.Message{
			message("opener", "", 1), message("3", "opener", 5), message("2", "opener", 4), message("same chat", "", 6),
		} {
			f.must(f.add(in, m))
		}
		f.expect(time.Second, "same chat")
		f.must(f.add(in, message("other topic", "t", 7)))
		f.expect(time.Second, "same chat", "other topic")
		f.expect(time.Minute, "same chat", "other topic", "opener", "2", "3")
		if len(in.lanes)+len(in.pending) > 0 {
			f.t.Errorf("an idle inbox holds %v and %v", in.lanes, in.pending)
		}
	})
}

func TestOnlyAnUrgentMessagePassesASlowOne(t *testing.T) {
	bubble(t, func(f *fixture) {
		f.before = func(_ context.Context, item *Item) error {
			if item.Message.ID == "slow" {
				time.Sleep(time.Minute)
			}
			return nil
		}
		in, _ := f.run("a")
		for i, id := range []string{"slow", "before", "urgent", "after"} {
			f.must(f.add(in, message(id, "t", i)))
		}
		f.expect(Patience / 2)
		f.expect(Patience, "urgent")
		f.expect(time.Minute, "urgent", "slow", "before", "after")
		if len(in.lanes)+len(in.pending) > 0 {
			f.t.Errorf("an idle inbox holds %v and %v", in.lanes, in.pending)
		}
	})
}

func TestWhatWasStoredIsHandledAfterARestart(t *testing.T) {
	bubble(t, func(f *fixture) {
		f.before = func(ctx context.Context, _ *Item) error {
			<-ctx.Done()
			return ctx.Err()
		}
		in, stop := f.run("a")
		f.must(errors.Join(f.add(in, message("z", "t", 1)), f.add(in, message("a", "t", 2))))
		f.expect(time.Second)
		stop()
		f.before = nil
		f.run("a")
		f.expect(time.Second, "z", "a")
	})
}

func TestAMessageThatCannotBeStoredIsRefusedAndTakenLater(t *testing.T) {
	bubble(t, func(f *fixture) {
		in, _ := f.run("a")
		f.noteErr = errors.New("no space left on device")
		if err := f.add(in, message("1", "t", 1)); !errors.Is(err, f.noteErr) {
			f.t.Fatalf("got %v", err)
		}
		f.expect(time.Second)
		f.noteErr = nil
		f.must(f.add(in, message("1", "t", 1)))
		f.expect(time.Second, "1")
	})
}

func TestAFailedHandlerIsTriedAgainInOrder(t *testing.T) {
	bubble(t, func(f *fixture) {
		mended := time.Now().Add(time.Minute)
		f.before = func(_ context.Context, item *Item) error {
			if item.Message.ID == "1" && time.Now().Before(mended) {
				return errors.New("no space left on device")
			}
			return nil
		}
		in, _ := f.run("a")
		f.must(errors.Join(f.add(in, message("1", "t", 1)), f.add(in, message("2", "t", 2))))
		f.expect(30 * time.Second)
		f.expect(2*time.Minute, "1", "2")
	})
}

func TestARecalledMessageIsNotHandled(t *testing.T) {
	bubble(t, func(f *fixture) {
		in, _ := f.run("a")
		f.must(f.add(in, message("waiting", "t", 1)))
		for _, id := range []string{"waiting", "overtaken"} {
			f.must(f.db.Update(func(tx *store.Tx) error {
				_, err := in.Recall(tx, id)
				return err
			}))
		}
		f.must(errors.Join(f.add(in, message("overtaken", "t", 2)), f.add(in, message("kept", "t", 3))))
		f.expect(time.Second, "kept")
	})
}

func TestTheSeenSetIsBoundedByAgeAndNumber(t *testing.T) {
	f, now := &fixture{t: t, db: storetest.Open(t)}, time.Now()
	f.must(f.db.Update(func(tx *store.Tx) (err error) {
		for i := 0; i < maxSeen+500 && err == nil; i++ {
			err = seen.Put(tx, fmt.Sprintf("%06d", i), sighting{Created: now.Unix() + int64(i)})
		}
		return err
	}))
	for _, c := range []struct {
		at   time.Time
		want int
	}{{now, maxSeen}, {now.Add(Memory + 1000*time.Second), maxSeen - 500}} {
		f.must(Prune(f.db, c.at))
		f.must(f.db.View(func(tx *store.Tx) error {
			if left := len(seen.Keys(tx, "")); left != c.want {
				t.Errorf("%d are left, want %d", left, c.want)
			}
			return nil
		}))
	}
}

func TestTiesGoByArrivalAlsoAfterARestart(t *testing.T) {
	bubble(t, func(f *fixture) {
		in, start := f.open("a"), time.Now()
		for id, arrived := range map[string]time.Duration{"c": 1, "a": 2, "b": 3} {
			m := message(id, "t", 1)
			m.Content, m.Arrived = id, start.Add(arrived)
			f.must(f.add(in, m))
		}
		f.run("a")
		f.expect(time.Second, "c", "a", "b")
	})
}

func TestCommandsPassOnlyASlowDownloadAndKeepTheirOwnOrder(t *testing.T) {
	bubble(t, func(f *fixture) {
		f.before = func(ctx context.Context, item *Item) error {
			switch id := item.Message.ID; id {
			case "quick", "slow":
				_, done := item.Fetch(ctx)
				defer done()
				time.Sleep(map[string]time.Duration{"quick": Patience / 2, "slow": time.Minute}[id])
			case "/2":
				time.Sleep(time.Second)
			}
			return nil
		}
		in, _ := f.run("a")
		for i, id := range []string{"quick", "/1", "slow", "text", "/2", "/3"} {
			f.must(f.add(in, message(id, "t", i)))
		}
		f.expect(10*time.Second, "quick", "/1", "/2", "/3")
		f.expect(time.Minute, "quick", "/1", "/2", "/3", "slow", "text")
		if len(in.lanes)+len(in.pending) > 0 {
			f.t.Errorf("an idle inbox holds %v and %v", in.lanes, in.pending)
		}
	})
}
