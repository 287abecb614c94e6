// Package audit is the record of who did what. An Entry holds ids and names, and never a message or a secret.
package audit

import (
	"fmt"
	"math"
	"time"

	"botmux/store"
)

// Keep is how long an Entry lasts.
const Keep = 90 * 24 * time.Hour

// Way is how somebody reached botmux.
type Way string

// The ways. A prompt may also come by a session.Via.
const (
	Chat      Way = "chat"
	Card      Way = "card"
	Shell     Way = "cli"
	Agent     Way = "agent" // the botmux command inside a session
	Dashboard Way = "dashboard"
)

// Actor is who did something, as far as the Way can tell.
type Actor struct {
	Way  Way    `json:"via"`
	ID   string `json:"who,omitempty"` // an open_id or, for an Agent, its session
	Name string `json:"whoName,omitempty"`
}

// Deed is what was done, such as "grant", and to whom or what.
type Deed struct {
	Action  string `json:"action"`
	Subject string `json:"subject,omitempty"`
}

// Entry is one line of the record.
type Entry struct {
	At time.Time `json:"at"`
	Actor
	Deed
	Bot     string `json:"larkAppId,omitempty"`
	Chat    string `json:"chatId,omitempty"`
	Topic   string `json:"rootMessageId,omitempty"`
	Session string `json:"sessionId,omitempty"`
}

const entries = store.Bucket[Entry]("audit") // newest first

// Record adds an entry, dated now.
func Record(tx *store.Tx, e Entry) error {
	e.At = time.Now()
	for n := math.MaxInt64 - e.At.UnixNano(); ; n-- {
		if key := fmt.Sprintf("%016x", n); !entries.Has(tx, key) {
			return entries.Put(tx, key, e)
		}
	}
}

// Latest returns the newest entries, newest first. A limit of 0 is none.
func Latest(tx *store.Tx, limit int) ([]Entry, error) {
	found := []Entry{}
	err := entries.Each(tx, "", func(_ string, e Entry) error {
		if found = append(found, e); len(found) == limit {
			return store.ErrStop
		}
		return nil
	})
	return found, err
}

// Prune drops the entries that are older than Keep.
func Prune(db *store.DB, now time.Time) error {
	return entries.Sweep(db, func(_ *store.Tx, _ string, e Entry) bool { return now.Sub(e.At) > Keep })
}
