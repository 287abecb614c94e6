package store

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"testing"
)

func TestALateWriteSharesTheNextCommitAndNeitherSuffersFromTheOthersFailure(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "botmux.db"))
	must(t, err)
	defer db.Close()
	broken := errors.New("broken")
	for name, c := range map[string]struct{ late, next error }{"both work": {}, "the late one fails": {late: broken}, "the next fails": {next: broken}} {
		var lateTx, nextTx int
		done := make(chan error)
		go func() {
			done <- db.UpdateAlong(t.Context(), func(tx *Tx) error {
				lateTx = tx.bolt.ID()
				return errors.Join(notes.Put(tx, "late "+name, "x"), c.late)
			})
		}()
		for waits := false; !waits; runtime.Gosched() {
			db.riders.mu.Lock()
			waits = len(db.riders.waiting) > 0
			db.riders.mu.Unlock()
		}
		nextErr := db.Update(func(tx *Tx) error {
			nextTx = tx.bolt.ID()
			return errors.Join(notes.Put(tx, "next "+name, "x"), c.next)
		})
		lateErr := <-done
		_, hasLate, _ := notes.Load(db, "late "+name)
		_, hasNext, _ := notes.Load(db, "next "+name)
		if !errors.Is(lateErr, c.late) || !errors.Is(nextErr, c.next) || hasLate != (c.late == nil) || hasNext != (c.next == nil) {
			t.Errorf("%s: errors %v and %v, stored %v and %v", name, lateErr, nextErr, hasLate, hasNext)
		}
		if hasLate && hasNext && lateTx != nextTx {
			t.Errorf("%s: transactions %d and %d", name, lateTx, nextTx)
		}
	}
	over, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, db.UpdateAlong(over, func(tx *Tx) error { return notes.Put(tx, "alone", "x") }))
	if _, stored, _ := notes.Load(db, "alone"); !stored {
		t.Error("a write that nobody took along is lost")
	}
}
