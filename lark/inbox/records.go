package inbox

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"botmux/lark"
	"botmux/store"
)

const (
	// Memory is how long after its creation a message is known to have been seen.
	Memory = 4 * 24 * time.Hour
	// maxSeen bounds the bucket seen, which has two records for each message.
	maxSeen = 100_000
	// parkedFor is as long as a card's buttons work.
	parkedFor = 14 * 24 * time.Hour
)

// ErrGone means that the message is no longer there: it was recalled, or dealt with.
var ErrGone = errors.New("the message has left the inbox")

var errSeen = errors.New("the message was seen before")

type entry struct {
	Message lark.Message `json:"message"`
	// Confirmed means that a person asked for it to run, however old it is.
	Confirmed bool `json:"confirmed,omitempty"`
	// Begun means that an earlier attempt may have had its effect.
	Begun bool `json:"begun,omitempty"`
	// Halted means that a command has ended it. Only the stored entry says so.
	Halted bool `json:"halted,omitempty"`
}

type sighting struct {
	Created int64  `json:"created"`          // in epoch seconds
	Anchor  string `json:"anchor,omitempty"` // where it went as a prompt
}

// The keys are the app and the message's id. seen also has the app and its fingerprint.
const (
	entries = store.Bucket[entry]("inbox")
	parked  = store.Bucket[entry]("inbox-parked")
	// allowed lists the parked messages that Resume is to run. A sequence in its keys keeps their order.
	allowed = store.Bucket[struct{}]("inbox-allowed")
	seen    = store.Bucket[sighting]("inbox-seen")
)

func (in *Inbox) key(id string) string { return store.Key(in.config.App, id) }

// fingerprint catches a message that comes again under a new id.
func fingerprint(m lark.Message) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s %d %s", m.Sender.ID, m.Chat, m.Root, m.Created.UnixMilli(), m.Content)))
}

func (in *Inbox) store(tx *store.Tx, m lark.Message, also func(*store.Tx) error) error {
	for _, key := range []string{in.key(m.ID), in.key(fingerprint(m))} {
		if seen.Has(tx, key) {
			return errSeen
		}
		if err := seen.Put(tx, key, sighting{Created: m.Created.Unix()}); err != nil {
			return err
		}
	}
	return errors.Join(entries.Put(tx, in.key(m.ID), entry{Message: m}), also(tx))
}

// Done takes the message out of the inbox, together with whatever else tx does.
// It returns ErrGone, which should undo tx, if the message has been recalled.
func (item *Item) Done(tx *store.Tx) error {
	key := item.inbox.key(item.Message.ID)
	if !entries.Has(tx, key) {
		return ErrGone
	}
	return entries.Delete(tx, key)
}

// Begin marks the message as Begun. Call it before an effect that cannot share a transaction with Done.
func (item *Item) Begin() error {
	err := item.inbox.config.DB.Update(func(tx *store.Tx) error {
		return item.inbox.change(tx, item.Message.ID, func(e *entry) { e.Begun = true })
	})
	item.Begun = err == nil
	return err
}

func (in *Inbox) change(tx *store.Tx, id string, change func(*entry)) error {
	e, found, err := entries.Get(tx, in.key(id))
	if !found {
		return cmp.Or(err, ErrGone)
	}
	change(&e)
	return entries.Put(tx, in.key(id), e)
}

// Went records at which anchor the message became a prompt, for Recall.
func (item *Item) Went(tx *store.Tx, anchor string) error {
	return seen.Put(tx, item.inbox.key(item.Message.ID), sighting{Created: item.Message.Created.Unix(), Anchor: anchor})
}

// Prompted reports whether a message is known to have become a prompt.
func (in *Inbox) Prompted(id string) bool {
	was, _, _ := seen.Load(in.config.DB, in.key(id))
	return was.Anchor != ""
}

// Park sets aside a message that is Done, until a person has decided: see Confirm and Dismiss.
func (item *Item) Park(tx *store.Tx) error {
	return parked.Put(tx, item.inbox.key(item.Message.ID), item.entry)
}

// Parked returns a parked message, or ErrGone.
func (in *Inbox) Parked(id string) (lark.Message, error) {
	e, found, err := parked.Load(in.config.DB, in.key(id))
	if err == nil && !found {
		err = ErrGone
	}
	return e.Message, err
}

// Confirm has a parked message handled again, as Confirmed. also runs in the same transaction.
func (in *Inbox) Confirm(id string, also func(*store.Tx) error) error {
	m, err := in.Parked(id)
	if err != nil {
		return err
	}
	e := entry{Message: m, Confirmed: true}
	return in.admit(e, func() error {
		return in.Dismiss(id, func(tx *store.Tx) error { return errors.Join(entries.Put(tx, in.key(id), e), also(tx)) })
	})
}

// Decide settles a parked message from outside its Inbox: it is dropped, or handled again at the next Resume.
func Decide(tx *store.Tx, app, id string, run bool) error {
	if !run {
		return parked.Delete(tx, store.Key(app, id))
	}
	sequence, err := allowed.Sequence(tx)
	return errors.Join(err, allowed.Put(tx, store.Key(app, sequence, id), struct{}{}))
}

// Resume confirms the messages that Decide has allowed.
func (in *Inbox) Resume() error {
	var keys []string
	if err := in.config.DB.View(func(tx *store.Tx) error { keys = allowed.Keys(tx, in.key("")); return nil }); err != nil || len(keys) == 0 {
		return err
	}
	for _, key := range keys {
		forget := func(tx *store.Tx) error { return allowed.Delete(tx, key) }
		err := in.Confirm(store.SplitKey(key)[2], forget)
		if errors.Is(err, ErrGone) {
			err = in.config.DB.Update(forget)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Dismiss drops a parked message. also runs in the same transaction.
func (in *Inbox) Dismiss(id string, also func(*store.Tx) error) error {
	return in.config.DB.UpdateFirst(func(tx *store.Tx) error {
		if !parked.Has(tx, in.key(id)) {
			return ErrGone
		}
		return errors.Join(parked.Delete(tx, in.key(id)), also(tx))
	})
}

// Recall drops a message that is waiting here or has yet to arrive. If it has
// become a prompt already, Recall returns the anchor that it went to.
func (in *Inbox) Recall(tx *store.Tx, id string) (anchor string, err error) {
	key := in.key(id)
	was, _, err := seen.Get(tx, key)
	if err == nil { // without the anchor, so that a repeated event does nothing
		err = seen.Put(tx, key, sighting{Created: cmp.Or(was.Created, time.Now().Unix())})
	}
	tx.OnCommit(func() { in.cancelFetch(id) })
	return was.Anchor, errors.Join(err, entries.Delete(tx, key), parked.Delete(tx, key))
}

// Prune forgets, for all bots, the messages that can no longer come again or be confirmed.
func Prune(db *store.DB, now time.Time) error {
	var times []int64
	err := db.View(func(tx *store.Tx) error {
		return seen.Each(tx, "", func(_ string, s sighting) error {
			times = append(times, s.Created)
			return nil
		})
	})
	if err != nil {
		return err
	}
	oldest := now.Add(-Memory).Unix()
	if len(times) > maxSeen {
		slices.Sort(times)
		oldest = max(oldest, times[len(times)-maxSeen])
	}
	return errors.Join(
		seen.Sweep(db, func(_ *store.Tx, _ string, s sighting) bool { return s.Created < oldest }),
		parked.Sweep(db, func(_ *store.Tx, _ string, e entry) bool { return now.Sub(e.Message.Created) > parkedFor }),
	)
}
