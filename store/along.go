package store

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// errAlone tells a rider that the transaction which took it along was undone.
var errAlone = errors.New("the write needs a transaction of its own")

// A rider is a write that waits for another's transaction.
type rider struct {
	fn   func(*Tx) error
	done chan error
}

type riders struct {
	mu      sync.Mutex
	waiting []*rider
}

// UpdateAlong is Update for a write that is in no hurry, such as the note that something has been done. It goes at
// the start of the next transaction, and has one of its own only once patience has ended. fn may be run twice.
func (db *DB) UpdateAlong(patience context.Context, fn func(*Tx) error) error {
	r := &rider{fn, make(chan error, 1)}
	db.riders.mu.Lock()
	db.riders.waiting = append(db.riders.waiting, r)
	db.riders.mu.Unlock()
	defer context.AfterFunc(patience, func() { db.riders.dismiss(r) })()
	if err := <-r.done; err == nil {
		return nil
	}
	return db.Update(fn)
}

func (q *riders) dismiss(r *rider) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.waiting, r); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		r.done <- errAlone
	}
}

func (q *riders) take() (taken []*rider) {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken, q.waiting = q.waiting, nil
	return taken
}

// carry commits fn after the writes that wait. Should one of those fail, fn has not begun, and is committed without them.
func (db *DB) carry(fn func(*Tx) error) (*Tx, error) {
	var taken []*rider
	outcome := errAlone
	defer func() {
		for _, r := range taken {
			r.done <- outcome
		}
	}()
	tx, spoilt := &Tx{db: db}, false
	err := db.commit(tx, func(tx *Tx) error {
		taken = db.riders.take()
		if spoilt = slices.ContainsFunc(taken, func(r *rider) bool { return r.fn(tx) != nil }); spoilt {
			return errAlone
		}
		return fn(tx)
	})
	if spoilt {
		tx = &Tx{db: db}
		return tx, db.commit(tx, fn)
	}
	if err == nil {
		outcome = nil
	}
	return tx, err
}
