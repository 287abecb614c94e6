package outbox

import (
	"cmp"
	"errors"
	"time"

	"botmux/lark/card"
	"botmux/store"
)

const (
	queue        = store.Bucket[entry]("outbox")                 // by lane and sequence
	placeRecords = store.Bucket[placeRecord]("outbox-places")    // by lane
	posted       = store.Bucket[postedCard]("outbox-cards")      // by the caller's key
	updates      = store.Bucket[update]("outbox-card-updates")   // by the same key, until each has landed
	cardTopics   = store.Bucket[cardTopic]("outbox-card-topics") // by message
)

const (
	giveUpAfter = 35 * 24 * time.Hour // a spent quota can last a month
	keepFor     = 30 * 24 * time.Hour
)

// An entry is a message that has not been delivered yet.
type entry struct {
	Place    Place     `json:"place"`
	OfChat   bool      `json:"ofChat,omitempty"` // it was posted to a chat, In the topic at Place
	Message  Message   `json:"message"`
	Fallback fallback  `json:"treatment,omitzero"`
	CardKey  string    `json:"cardKey,omitempty"` // the keyed card that it creates
	Batch    string    `json:"batch"`             // shared by the messages of one Post
	Queued   time.Time `json:"queued"`
	Since    time.Time `json:"since"` // no attempt before this time got through
}

// A placeRecord is what earlier deliveries have told us about a place.
type placeRecord struct {
	Last    string    `json:"last"` // our newest message there
	Chat    string    `json:"chat"`
	Thread  string    `json:"thread,omitempty"`
	Anchor  string    `json:"anchor,omitempty"`  // replaces a recalled opener
	Noticed string    `json:"noticed,omitempty"` // the last batch whose refusal was announced
	At      time.Time `json:"at"`
}

// A postedCard is a card that can change, known by the key that SetCard was given.
type postedCard struct {
	Place     Place     `json:"place"`
	MessageID string    `json:"messageId,omitempty"` // empty until it is delivered
	Digest    string    `json:"digest"`              // of the last state that was stored
	Final     bool      `json:"final,omitempty"`
	Lost      bool      `json:"lost,omitempty"` // recalled or never accepted, so there is nothing to update
	Created   time.Time `json:"created"`
	Written   time.Time `json:"written"` // when a stored state last landed
}

// unsent reports whether the card is still in its queue.
func (p postedCard) unsent() bool { return p.MessageID == "" && !p.Lost }

// An update is the state that a keyed card must reach.
type update struct {
	Card   *card.Card `json:"card,omitempty"` // nil, which only an earlier release stored, withdraws it
	Digest string     `json:"digest"`
}

// A cardTopic is the topic that a card was posted In. A click does not tell that.
type cardTopic struct {
	In string    `json:"in"`
	At time.Time `json:"at"`
}

// PostedIn returns the In of the place that a card was posted to.
func PostedIn(tx *store.Tx, messageID string) string {
	t, _, _ := cardTopics.Get(tx, messageID) // after damage, a click is answered in the chat
	return t.In
}

// Thread returns a topic's omt_ id, or "" if neither place nor any delivery there has told it.
func Thread(tx *store.Tx, place Place) (string, error) {
	t, _, err := placeRecords.Get(tx, place.lane())
	return cmp.Or(place.Thread, t.Thread), err
}

// PruneUnused forgets the cards and places that nothing was written to for 30 days. Feishu stops updating a card
// after 14. A place where sessionAt finds a session is kept: its thread's id may be all that leads a reply there.
func PruneUnused(db *store.DB, now time.Time, sessionAt func(tx *store.Tx, app, anchor string) (string, bool, error)) error {
	return errors.Join(
		posted.Sweep(db, func(tx *store.Tx, key string, p postedCard) bool {
			return now.Sub(p.Written) > keepFor && !p.unsent() && !updates.Has(tx, key)
		}),
		cardTopics.Sweep(db, func(_ *store.Tx, _ string, t cardTopic) bool { return now.Sub(t.At) > keepFor }),
		placeRecords.Sweep(db, func(tx *store.Tx, lane string, t placeRecord) bool {
			if now.Sub(t.At) <= keepFor {
				return false
			}
			place := store.SplitKey(lane)
			_, open, err := sessionAt(tx, place[0], place[1])
			return !open && err == nil
		}),
	)
}
