package supervise_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/storetest"
)

const (
	todo = store.Bucket[string]("todo")
	done = store.Bucket[string]("done")
)

func TestStuckWorkHoldsUpNoOtherAndIsTakenUpAfterARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, stuck, failures := storetest.Open(t), true, 2
		list := &supervise.Queue[string]{DB: db, Bucket: todo, Log: slog.New(slog.DiscardHandler)}
		do := func(ctx context.Context, key, work string) error {
			switch {
			case work == "slow" && stuck:
				<-ctx.Done()
				return ctx.Err()
			case work == "flaky" && failures > 0:
				failures--
				return errors.New("not yet")
			}
			return db.Update(func(tx *store.Tx) error { return errors.Join(todo.Delete(tx, key), done.Put(tx, key, work)) })
		}
		run := func(add []string, want ...string) {
			t.Helper()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			ended := make(chan error)
			go func() { ended <- list.Run(ctx, do) }()
			synctest.Wait()
			for _, work := range add {
				if err := db.Update(func(tx *store.Tx) error { return list.Add(tx, work, work) }); err != nil {
					t.Fatal(err)
				}
			}
			var got []string
			err := errors.Join(<-ended, db.View(func(tx *store.Tx) error { got = done.Keys(tx, ""); return nil }))
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("done: %q (%v), want %q", got, err, want)
			}
		}
		run([]string{"slow", "flaky", "quick"}, "flaky", "quick")
		stuck = false
		run(nil, "flaky", "quick", "slow")
	})
}
