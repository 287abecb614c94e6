package changes

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/store"
)

// A chore is work on a session's snapshots. A session's chores are done in order,
// and before its next prompt is typed. One that a crash has cut short is done again.
type chore struct {
	End     *ending  `json:"end,omitempty"`
	Restore *restore `json:"restore,omitempty"`
	Close   bool     `json:"close,omitempty"`
}

// A session's id is the name of the lock on its chores. These go before it in the names of its other locks.
const (
	warmLock   = "warm/"
	commitLock = "commit/"
)

func (c *changes) addChore(tx *store.Tx, id string, work chore) error {
	waiting, _, _ := c.chores.Bucket.Get(tx, id) // a damaged list is set aside
	return c.chores.Add(tx, id, append(waiting, work))
}

// catchUp returns once the session's chores are done.
func (c *changes) catchUp(ctx context.Context, id string) error {
	unlock, err := c.locks.lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	return c.doChores(ctx, id)
}

// doChores needs the session's lock. A failure of git is a chore's result, and no error.
func (c *changes) doChores(ctx context.Context, id string) error {
	for {
		waiting, found, err := c.chores.Bucket.Load(c.DB, id)
		if !found {
			return err
		}
		info, _ := c.Sessions.Info(id)
		info.ID = id
		work := waiting[0]
		var record func(*store.Tx) error
		switch {
		case work.End != nil:
			record = c.settle(ctx, info, *work.End)
		case work.Restore != nil:
			record = c.restore(ctx, info, *work.Restore)
		default:
			record = c.clear(ctx, id)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := c.DB.Update(func(tx *store.Tx) error { return errors.Join(record(tx), c.choreDone(tx, info, work)) }); err != nil {
			return err
		}
	}
}

func (c *changes) choreDone(tx *store.Tx, info session.Info, work chore) error {
	waiting, _, err := c.chores.Bucket.Get(tx, info.ID)
	if len(waiting) > 1 {
		err = c.chores.Bucket.Put(tx, info.ID, waiting[1:])
	} else {
		err = errors.Join(err, c.chores.Bucket.Delete(tx, info.ID))
	}
	if err != nil || work.End == nil {
		return err
	}
	return c.Topics.Redraw(tx, info, work.End.ID)
}

// idle waits a moment for the turn to end, since a CLI may give its answer first, and then for the chores.
func (c *changes) idle(ctx context.Context, id string) (info session.Info, err error) {
	if id == "" {
		return info, noSessionHere
	}
	for deadline := time.Now().Add(3 * time.Second); ; {
		if info, err = c.Sessions.Info(id); err != nil {
			return info, err
		}
		if !info.Status.Busy() {
			return info, c.catchUp(ctx, id)
		}
		if time.Now().After(deadline) || !backoff.Sleep(ctx, 20*time.Millisecond) {
			return info, agentIsBusy
		}
	}
}

// clear removes a closed session's snapshots, and what refers to them.
func (c *changes) clear(ctx context.Context, id string) func(*store.Tx) error {
	if cancel, warming := c.warming.Load(id); warming {
		cancel.(context.CancelFunc)()
	}
	unlock, err := c.locks.lock(ctx, warmLock+id)
	defer unlock()
	if err == nil {
		err = c.finishCommit(ctx, id)
	}
	if err == nil {
		err = os.RemoveAll(c.storeOf(id))
	}
	if err != nil && ctx.Err() == nil {
		c.Log.Warn("cannot remove a session's snapshots", "session", id, "error", err)
	}
	return func(tx *store.Tx) error {
		return errors.Join(dropSnapshots(tx, id), amend(tx, id, func(h *history) {
			h.Cleared, h.Open = h.Count, nil
		}))
	}
}

func dropSnapshots(tx *store.Tx, id string) error {
	return errors.Join(dropAll(tx, turns, id), dropAll(tx, ledger, id), dropAll(tx, pages, id), drafts.Delete(tx, id))
}

func forget(tx *store.Tx, id string) error {
	return errors.Join(dropSnapshots(tx, id), dropAll(tx, checkouts, id), histories.Delete(tx, id))
}

// prune removes the folders that outlived their sessions, as when a page was open during the close.
func (c *changes) prune(now time.Time) (err error) {
	folders, _ := os.ReadDir(c.storeOf(""))
	for _, folder := range folders {
		info, lookErr := c.Sessions.Info(folder.Name())
		if errors.Is(lookErr, session.ErrNotFound) || info.Status == session.Closed && now.Sub(info.Closed) > time.Hour {
			err = errors.Join(err, os.RemoveAll(c.storeOf(folder.Name())))
		}
	}
	return err
}

func (c *changes) lang(info session.Info) texts.Lang {
	bot, _ := c.Bots.Bot(info.Bot)
	return bot.Lang
}

// locks are mutexes by name, for which one can stop waiting.
type locks struct{ held sync.Map }

// lock returns an unlock that is safe to call, also with an error.
func (l *locks) lock(ctx context.Context, name string) (unlock func(), err error) {
	for mine := make(chan struct{}); ; {
		theirs, taken := l.held.LoadOrStore(name, mine)
		if !taken {
			return func() { l.held.Delete(name); close(mine) }, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return func() {}, context.Cause(ctx)
		}
	}
}
