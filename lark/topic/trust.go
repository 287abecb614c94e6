package topic

import (
	"time"

	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/session"
	"botmux/store"
)

// handOvers holds, by anchor, when a confined session last posted there by itself.
const handOvers = store.Bucket[time.Time]("topic-confined-posts")

// handOverLasts covers the time that such a post may wait in the outbox, by when its session may no longer be confined.
const handOverLasts = 24 * time.Hour

func (t *Topics) isGuest(tx *store.Tx, app string, input session.Input) (bool, error) {
	if input.Guest || input.Vouched {
		return input.Guest, nil
	}
	access, err := rights.Access(tx, t.bot(app), "")
	return !access.Operates(input.Sender.ID), err
}

// NoteConfinedPost must precede each post of a confined session's that could mention another bot.
func NoteConfinedPost(tx *store.Tx, place outbox.Place) error {
	return handOvers.Put(tx, place.Anchor(), time.Now())
}

// HandedOverByGuest reports whether m, from another of our bots, may be the work of a confined session. Trust never rises on the way.
func HandedOverByGuest(tx *store.Tx, place outbox.Place, m lark.Message) bool {
	// A confined session posts only at its own place. If that is a whole chat, m may have opened a topic there.
	for _, anchor := range []string{place.Anchor(), m.Topic(), m.Chat} {
		if last, found, err := handOvers.Get(tx, anchor); anchor != "" && (err != nil || found && m.Created.Sub(last) < handOverLasts) {
			return true
		}
	}
	return false
}
