package inbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"botmux/lark"
	"botmux/store"
)

// Fetch says that the item is downloading until done is called. Commands do not
// wait for that, and the returned context ends if the message is recalled or halted.
func (item *Item) Fetch(ctx context.Context) (fetching context.Context, done func()) {
	in := item.inbox
	fetching, cancel := context.WithCancel(ctx)
	in.mu.Lock()
	defer in.mu.Unlock()
	item.cancel = cancel
	slow := time.AfterFunc(Patience, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		item.slow = item.cancel != nil
		for name := range in.lanes {
			in.advance(name)
		}
	})
	return fetching, func() {
		slow.Stop()
		cancel()
		in.mu.Lock()
		defer in.mu.Unlock()
		item.cancel, item.slow = nil, false
	}
}

func (in *Inbox) cancelFetch(id string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if item := in.pending[id]; item != nil && item.cancel != nil {
		item.cancel()
	}
}

// unhandled lists the messages that a new one in a lane would wait for. That includes the topic's
// opener and, while the opener is still in its chat's lane, the rest of that lane. in.mu is held.
func (in *Inbox) unhandled(name string) (items []*Item) {
	if opener := in.pending[name]; opener != nil && opener.lane != name {
		if items = in.unhandled(opener.lane); !slices.Contains(items, opener) {
			items = []*Item{opener}
		}
	}
	if l := in.lanes[name]; l != nil {
		if l.busy != nil {
			items = append(items, l.busy)
		}
		items = append(items, l.waiting...)
	}
	return items
}

// pass starts the next command in a lane that a download holds up. in.mu is held.
func (in *Inbox) pass(name string) {
	l := in.lanes[name]
	if !in.taking || l.passing != nil || !slices.ContainsFunc(in.unhandled(name), func(item *Item) bool { return item.slow }) {
		return
	}
	if i := slices.IndexFunc(l.waiting, func(item *Item) bool { return item.stored && item.isCommand() }); i >= 0 {
		l.passing = l.waiting[i]
		l.drop(l.passing)
		in.start(l.passing)
	}
}

// Halt is for a command, sent at the given time, that ends work in a lane. If a message that it
// concerns is being fetched, it marks that one and those behind it as Halted, and reports true.
func (in *Inbox) Halt(lane string, sent time.Time, concerns func(lark.Message) bool) (bool, error) {
	var ids []string
	fetching := false
	in.mu.Lock()
	for _, item := range in.unhandled(lane) {
		if !item.Message.Created.After(sent) && concerns(item.Message) {
			ids, fetching = append(ids, item.Message.ID), fetching || item.cancel != nil
		}
	}
	in.mu.Unlock()
	if !fetching {
		return false, nil
	}
	return true, in.config.DB.Update(func(tx *store.Tx) (err error) {
		for _, id := range ids {
			tx.OnCommit(func() { in.cancelFetch(id) })
			if failed := in.change(tx, id, func(e *entry) { e.Halted = true }); !errors.Is(failed, ErrGone) {
				err = errors.Join(err, failed)
			}
		}
		return err
	})
}

// Halted reports whether Halt has marked the message. It returns ErrGone if the message has left.
func (item *Item) Halted(tx *store.Tx) (bool, error) {
	e, found, err := entries.Get(tx, item.inbox.key(item.Message.ID))
	if err == nil && !found {
		err = ErrGone
	}
	return e.Halted, err
}
