package supervise

import (
	"context"
	"log/slog"
	"sync"

	"botmux/store"
)

// Queue is stored work that is too slow for a transaction, such as a call to Feishu. The transaction
// only adds an entry, and Run does the work after the commit. Each entry gets a goroutine of its own,
// so a slow one holds up no other, and is tried again after a failure or a restart.
type Queue[T any] struct {
	DB     *store.DB
	Bucket store.Bucket[T]
	Log    *slog.Logger

	mu      sync.Mutex
	do      func(ctx context.Context, key string, work T) error
	group   *Group
	running map[string]bool
}

// Add stores work, which begins once tx is committed.
func (q *Queue[T]) Add(tx *store.Tx, key string, work T) error {
	tx.OnCommit(func() { q.start(key) })
	return q.Bucket.Put(tx, key, work)
}

// Run does what is stored, and what is added, until ctx ends. do must delete
// the entry from Bucket, in the transaction that stores its result.
func (q *Queue[T]) Run(ctx context.Context, do func(ctx context.Context, key string, work T) error) error {
	group := NewGroup(ctx, q.Log)
	q.mu.Lock()
	q.do, q.group, q.running = do, group, map[string]bool{}
	q.mu.Unlock()
	var keys []string
	if err := q.DB.View(func(tx *store.Tx) error { keys = q.Bucket.Keys(tx, ""); return nil }); err != nil {
		return err
	}
	for _, key := range keys {
		q.start(key)
	}
	group.Wait()
	return nil
}

func (q *Queue[T]) start(key string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.group == nil || q.running[key] {
		return
	}
	q.running[key] = true
	q.group.Go(string(q.Bucket), func(ctx context.Context) error {
		for ctx.Err() == nil {
			work, found, err := q.next(key)
			if !found {
				return err
			}
			if err := q.do(ctx, key, work); err != nil {
				return err
			}
		}
		return nil
	})
}

// next reads an entry or, if there is none, marks its goroutine as ended. One lock covers both, so no Add is missed.
func (q *Queue[T]) next(key string) (work T, found bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if work, found, err = q.Bucket.Load(q.DB, key); !found && err == nil {
		delete(q.running, key)
	}
	return work, found, err
}
