package supervise

import (
	"context"
	"log/slog"
	"sync"

	"botmux/store"
)

// Queue is a bucket of work to do. Each entry gets a goroutine of its own, so a
// slow one holds up no other, and is taken up again after a failure or a restart.
type Queue[T any] struct {
	DB     *store.DB
	Bucket store.Bucket[T]
	// Do must delete the entry from Bucket, in the transaction that stores its result.
	Do  func(ctx context.Context, key string, work T) error
	Log *slog.Logger

	mu      sync.Mutex
	group   *Group
	running map[string]bool
}

// Add stores work, which begins once tx is committed.
func (l *Queue[T]) Add(tx *store.Tx, key string, work T) error {
	tx.OnCommit(func() { l.start(key) })
	return l.Bucket.Put(tx, key, work)
}

// Run does what is stored, and what is added, until ctx ends.
func (l *Queue[T]) Run(ctx context.Context) error {
	group := NewGroup(ctx, l.Log)
	l.mu.Lock()
	l.group, l.running = group, map[string]bool{}
	l.mu.Unlock()
	var keys []string
	if err := l.DB.View(func(tx *store.Tx) error { keys = l.Bucket.Keys(tx, ""); return nil }); err != nil {
		return err
	}
	for _, key := range keys {
		l.start(key)
	}
	group.Wait()
	return nil
}

func (l *Queue[T]) start(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.group == nil || l.running[key] {
		return
	}
	l.running[key] = true
	l.group.Go(string(l.Bucket), func(ctx context.Context) error {
		for ctx.Err() == nil {
			work, found, err := l.next(key)
			if !found {
				return err
			}
			if err := l.Do(ctx, key, work); err != nil {
				return err
			}
		}
		return nil
	})
}

// next reads and retires under one lock, so that an Add between the two is not lost.
func (l *Queue[T]) next(key string) (work T, found bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if work, found, err = l.Bucket.Load(l.DB, key); !found && err == nil {
		delete(l.running, key)
	}
	return work, found, err
}
