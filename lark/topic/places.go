package topic

import (
	"errors"
	"slices"
	"strings"

	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
	"botmux/workflow/schedule"
)

const (
	homes     = store.Bucket[home]("topic-places")    // by session, also a closed one
	occupants = store.Bucket[string]("topic-anchors") // by anchor and app: the open session there
	// formerHomes holds, by session, the places that it was moved away from.
	formerHomes = store.Bucket[[]outbox.Place]("topic-former-places")
)

// ErrOccupied means that the bot has another open session in that place.
var ErrOccupied = errors.New("the bot already has an open session there")

type home struct {
	Place outbox.Place `json:"place"`
	// LeftBehind is the last message from before a move. A reply to it would land in the old place.
	LeftBehind string `json:"leftBehind,omitempty"`
}

// quote returns ref if it is a message that may be replied to from this home.
func (h home) quote(ref string) string {
	if !strings.HasPrefix(ref, "om_") || ref == h.LeftBehind {
		return ""
	}
	return ref
}

func anchorKey(place outbox.Place) string { return store.Key(place.Anchor(), place.App) }

// Find returns the bot's open session at an anchor: a topic's opener, or a chat.
func Find(tx *store.Tx, app, anchor string) (id string, found bool, err error) {
	return occupants.Get(tx, store.Key(anchor, app))
}

// Occupied reports whether the bot has an open session at place.
func Occupied(tx *store.Tx, place outbox.Place) bool { return occupants.Has(tx, anchorKey(place)) }

// At returns the open sessions of all bots at an anchor.
func At(tx *store.Tx, anchor string) (ids []string, err error) {
	return occupants.Values(tx, store.Key(anchor, ""))
}

// Each visits a bot's open sessions. fn must not bind or move any.
func Each(tx *store.Tx, app string, fn func(id string, place outbox.Place) error) error {
	return occupants.Each(tx, "", func(key, id string) error {
		if store.SplitKey(key)[1] != app {
			return nil
		}
		place, _, err := PlaceOf(tx, id)
		if err != nil {
			return err
		}
		return fn(id, place)
	})
}

// Count returns how many open sessions each app has, without reading any of them.
func Count(tx *store.Tx) map[string]int {
	counts := map[string]int{}
	for _, key := range occupants.Keys(tx, "") {
		counts[store.SplitKey(key)[1]]++
	}
	return counts
}

// PlaceOf returns where a session lives, or lived until it was closed. That of a whole group is In the topic that it Faces.
func PlaceOf(tx *store.Tx, id string) (place outbox.Place, found bool, err error) {
	return PlaceFor(tx, id, bridge.Origin{})
}

// Quotable returns the message that the session worked on last, if that is in its present place.
func Quotable(tx *store.Tx, info session.Info) (string, error) {
	h, _, err := homes.Get(tx, info.ID)
	return h.quote(info.Asked.Ref), err
}

// Bind gives a new or reopened session its place, or fails with ErrOccupied.
func Bind(tx *store.Tx, id string, place outbox.Place) error {
	occupant, taken, err := occupants.Get(tx, anchorKey(place))
	if err != nil {
		return err
	}
	if taken && occupant != id {
		return ErrOccupied
	}
	h, _, err := homes.Get(tx, id)
	if err := errors.Join(err, vacate(tx, id, h)); err != nil {
		return err
	}
	if h.Place.Chat != "" && h.Place.Anchor() != place.Anchor() {
		if err := noteMove(tx, id, h.Place, place); err != nil {
			return err
		}
	}
	h.Place = place
	if err := homes.Put(tx, id, h); err != nil {
		return err
	}
	return occupants.Put(tx, anchorKey(place), id)
}

func noteMove(tx *store.Tx, id string, from, to outbox.Place) error {
	former, err := FormerPlaces(tx, id)
	if err != nil {
		return err
	}
	if from.In != "" {
		from.In, from.Thread = "", ""
	}
	if from.Thread, err = outbox.Thread(tx, from); err != nil {
		return err
	}
	former = slices.DeleteFunc(former, func(place outbox.Place) bool { return place.Anchor() == to.Anchor() })
	return formerHomes.Put(tx, id, append(former, from))
}

// FormerPlaces returns the places that a session has left, where its old cards still stand.
func FormerPlaces(tx *store.Tx, id string) ([]outbox.Place, error) {
	former, _, err := formerHomes.Get(tx, id)
	return former, err
}

// Remember records the place of a session that is imported closed, so that it can be resumed there.
func Remember(tx *store.Tx, id string, place outbox.Place) error {
	return homes.Put(tx, id, home{Place: place})
}

// Vacate frees a session's place for another. Its outputs still go there.
func Vacate(tx *store.Tx, id string) error {
	h, _, err := homes.Get(tx, id)
	return errors.Join(err, vacate(tx, id, h))
}

// homeOf returns where a session lives. If that record is damaged, it falls back on the anchor that the session occupies.
func homeOf(tx *store.Tx, id string) (h home, found bool, err error) {
	if h, found, _ = homes.Get(tx, id); found {
		return h, true, nil
	}
	err = occupants.Each(tx, "", func(key, occupant string) error {
		if occupant != id {
			return nil
		}
		parts := store.SplitKey(key)
		if h.Place, found = (outbox.Place{App: parts[1], Chat: parts[0]}), true; strings.HasPrefix(parts[0], "om_") {
			h.Place.Chat, h.Place.Root = "", parts[0]
		}
		return store.ErrStop
	})
	return h, found, err
}

func vacate(tx *store.Tx, id string, h home) error {
	occupant, _, err := occupants.Get(tx, anchorKey(h.Place))
	if occupant != id {
		return err
	}
	return occupants.Delete(tx, anchorKey(h.Place))
}

// notePlace completes what is known of an open session's place: its topic's omt_ id, or all of it after damage.
func notePlace(tx *store.Tx, id string, place outbox.Place) error {
	h, found, _ := homes.Get(tx, id)
	switch {
	case !found:
		h.Place = place
	case place.Thread == "" || h.Place.Root == "" || h.Place.Thread == place.Thread:
		return nil
	}
	h.Place.Thread = place.Thread
	return homes.Put(tx, id, h)
}

// Forget drops all that is stored about a session that is being pruned.
func Forget(tx *store.Tx, id string) error {
	return errors.Join(Vacate(tx, id), homes.Delete(tx, id), formerHomes.Delete(tx, id), lastCards.Delete(tx, id), forgetRequests(tx, id), forgetEndings(tx, id))
}

// SessionAt returns the open session at place. Its ID is empty if there is none.
func SessionAt(tx *store.Tx, place outbox.Place) (session.Info, error) {
	id, found, err := Find(tx, place.App, place.Anchor())
	if !found {
		return session.Info{}, err
	}
	return session.Get(tx, id)
}

// Key names a bot's place in a bucket.
func Key(place outbox.Place) string { return store.Key(place.App, place.Anchor()) }

// TargetAt returns the target of a scheduled task that runs at place.
func TargetAt(place outbox.Place) schedule.Target {
	return schedule.Target{App: place.App, Chat: place.Chat, Root: place.Root}
}
