package alerts

import (
	"errors"
	"sync"
	"time"

	"botmux/session/supervise"
	"botmux/store"
)

// intake lets the events that arrive together share one wait for the disk. Otherwise the last of a burst would wait for all before it.
type intake struct {
	turn    chan struct{} // holds one token, while somebody writes
	mu      sync.Mutex
	waiting []*ticket
}

type ticket struct {
	in       arrival
	delivery Delivery
	err      error
	done     chan struct{}
}

// store admits an arrival, and returns once that is on disk. Whoever finds nobody writing writes for all who wait.
func (a *alerts) store(in arrival) (Delivery, error) {
	mine, q := &ticket{in: in, done: make(chan struct{})}, &a.intake
	q.mu.Lock()
	q.waiting = append(q.waiting, mine)
	q.mu.Unlock()
	select {
	case <-mine.done:
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
		q.mu.Lock()
		batch := q.waiting
		q.waiting = nil
		q.mu.Unlock()
		a.admitAll(batch)
	}
	return mine.delivery, mine.err
}

func (a *alerts) admitAll(batch []*ticket) {
	if len(batch) == 0 {
		return
	}
	err := supervise.Guard(func() error {
		return a.DB.UpdateFirst(func(tx *store.Tx) (err error) {
			for i := 0; i < len(batch) && err == nil; i++ {
				batch[i].delivery, err = a.admit(tx, batch[i].in, time.Now())
			}
			return err
		})
	})
	for _, t := range batch {
		if err != nil && len(batch) > 1 { // one event's fault must not cost the others
			a.admitAll([]*ticket{t})
		} else {
			t.err = err
			close(t.done)
		}
	}
}

// rehearse says what would come of an arrival, and stores nothing.
func (a *alerts) rehearse(in arrival) (d Delivery, err error) {
	undone := a.DB.Update(func(tx *store.Tx) error {
		d, err = a.admit(tx, in, time.Now())
		return store.ErrStop
	})
	if !errors.Is(undone, store.ErrStop) {
		return d, undone
	}
	return d, err
}
