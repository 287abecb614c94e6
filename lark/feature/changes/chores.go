package changes

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/session/host"
	"botmux/store"
)

// A chore is work on a session's snapshots. A session's chores are done in order,
// and before its next prompt is typed. One that a crash or a lost link has cut short is done again.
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

// doChores needs the session's lock. A failure of git is a chore's result, and no error. A host that is away is one.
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
			record, err = c.settle(ctx, info, *work.End)
		case work.Restore != nil:
			record, err = c.restore(ctx, info, *work.Restore)
		default:
			record, err = c.clear(ctx, info)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return errors.Join(err, c.strand(info))
		}
		c.stranded.Delete(id)
		if err := c.DB.Update(func(tx *store.Tx) error { return errors.Join(record(tx), c.choreDone(tx, info, work)) }); err != nil {
			return err
		}
	}
}

// awaited returns err if it says that the session's host is away. A host that the session has left must not hold up its chores.
func awaited(info session.Info, err error) error {
	if lost, is := errors.AsType[away](err); is && lost.at.Host == info.Host {
		return err
	}
	return nil
}

// strand lets the cards of a session's turns go without their figures, which follow when its host is back.
func (c *changes) strand(info session.Info) error {
	if _, already := c.stranded.LoadOrStore(info.ID, true); already {
		return nil
	}
	return c.DB.Update(func(tx *store.Tx) error {
		waiting, _, err := c.chores.Bucket.Get(tx, info.ID)
		for _, work := range waiting {
			if work.End != nil {
				err = errors.Join(err, c.Topics.Redraw(tx, info, work.End.ID))
			}
		}
		return err
	})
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
func (c *changes) clear(ctx context.Context, info session.Info) (func(*store.Tx) error, error) {
	id := info.ID
	if cancel, warming := c.warming.Load(id); warming {
		cancel.(context.CancelFunc)()
	}
	unlock, err := c.locks.lock(ctx, warmLock+id)
	defer unlock()
	if err == nil {
		err = c.finishCommit(ctx, id)
	}
	if awaited(info, err) != nil {
		return nil, err
	} else if err == nil {
		err = c.dropStores(ctx, id)
	}
	if err != nil && ctx.Err() == nil {
		c.Log.Warn("cannot remove a session's snapshots", "session", id, "error", err)
	}
	return func(tx *store.Tx) error {
		return errors.Join(dropSnapshots(tx, id), amend(tx, id, func(h *history) {
			h.Cleared, h.Open = h.Count, nil
		}))
	}, nil
}

// dropStores asks each machine on which the session has worked, if that is up. The others are left to prune.
func (c *changes) dropStores(ctx context.Context, id string) error {
	all, err := store.Read(c.DB, func(tx *store.Tx) ([]checkout, error) { return checkouts.Values(tx, store.Key(id, "")) })
	var asked []host.Address
	for _, repo := range all {
		if !slices.Contains(asked, repo.At) && c.Hosts.State(repo.At).Phase == host.Up {
			_, failure := dropStoresOp.on(ctx, c.Hosts, repo.At, []string{id})
			asked, err = append(asked, repo.At), errors.Join(err, failure)
		}
	}
	return err
}

func dropSnapshots(tx *store.Tx, id string) error {
	return errors.Join(dropAll(tx, turns, id), dropAll(tx, ledger, id), dropAll(tx, pages, id), drafts.Delete(tx, id))
}

func (c *changes) forget(tx *store.Tx, id string) error {
	c.stranded.Delete(id)
	return errors.Join(dropSnapshots(tx, id), dropAll(tx, checkouts, id), histories.Delete(tx, id),
		c.chores.Bucket.Delete(tx, id), c.commits.Bucket.Delete(tx, id), // their host never came back
		exposed.DeleteFunc(tx, id+"@", func(string, struct{}) bool { return true })) // on a machine that was its alone
}

// prune removes the folders that outlived their sessions, as when a page was open or a host away during the close.
func (c *changes) prune(now time.Time) error {
	for _, name := range c.Hosts.Names() {
		if at := (host.Address{Host: name}); c.Hosts.State(at).Phase == host.Up {
			if err := c.pruneStores(at, now); err != nil {
				c.Log.Warn("cannot prune old snapshots", "host", name, "error", err)
			}
		}
	}
	return c.pruneStores(host.Address{}, now)
}

func (c *changes) pruneStores(at host.Address, now time.Time) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	ids, err := storesOp.on(ctx, c.Hosts, at, none{})
	ids = slices.DeleteFunc(ids, func(id string) bool {
		info, err := c.Sessions.Info(id)
		return !errors.Is(err, session.ErrNotFound) && (info.Status != session.Closed || now.Sub(info.Closed) <= time.Hour)
	})
	if len(ids) > 0 {
		_, err = dropStoresOp.on(ctx, c.Hosts, at, ids)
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
