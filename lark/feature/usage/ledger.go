package usage

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"botmux/bridge"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const (
	// The ledger is by day, app, person, whether as a guest, and topic. So a guest's day is one short scan.
	ledger   = store.Bucket[entry]("usage-ledger")
	accounts = store.Bucket[account]("usage-accounts") // by the name in session.Spent

	keepAccounts = 31 * 24 * time.Hour
)

// An entry is what one person has used in one topic on one day.
type entry struct {
	bridge.Spend
	Day    string        `json:"day"`
	App    string        `json:"app"`
	Person bridge.Sender `json:"person,omitzero"` // nobody, for what was typed in the terminal
	Guest  bool          `json:"guest,omitempty"`
	Chat   string        `json:"chat,omitempty"`
	Topic  string        `json:"topic"` // its anchor or, for a session that has none, that session's id
	Title  string        `json:"title,omitempty"`
}

// An account is the latest that the CLIs have told of one login.
type account struct {
	CLI    string        `json:"cli"`
	Apps   []string      `json:"apps"`
	Quotas bridge.Quotas `json:"quotas,omitzero"`
	Seen   time.Time     `json:"seen"`
}

// personKey also tells apart the senders that have only a name, such as webhooks.
func personKey(sender bridge.Sender) string { return cmp.Or(sender.ID, sender.Name) }

func dayPrefix(day, app string, sender bridge.Sender, guest bool) string {
	return store.Key(day, app, personKey(sender), strconv.FormatBool(guest), "")
}

// book runs in the transaction that moves the session's place in its transcript, so nothing is counted twice.
func (u *usage) book(tx *store.Tx, info session.Info, spent session.Spent) error {
	now := time.Now()
	place, _, err := topic.PlaceOf(tx, info.ID)
	e := entry{
		Day: u.day(now), App: info.Bot, Person: spent.By.Sender, Guest: spent.By.Guest,
		Chat: place.Chat, Topic: cmp.Or(place.Anchor(), info.ID), Title: info.Title,
	}
	key := dayPrefix(e.Day, e.App, e.Person, e.Guest) + e.Topic
	sofar, _, _ := ledger.Get(tx, key) // after damage, it counts from here
	e.Spend = sofar.Plus(spent.Spend)

	a, _, _ := accounts.Get(tx, spent.Account)
	a.CLI, a.Seen, a.Quotas = cmp.Or(info.CLIName, info.CLI), now, cmp.Or(spent.Quotas, a.Quotas)
	if !slices.Contains(a.Apps, info.Bot) {
		a.Apps = append(a.Apps, info.Bot)
	}
	tx.OnCommit(func() { u.Events.Publish(Changed, info.ID) })
	return errors.Join(err, ledger.Put(tx, key, e), accounts.Put(tx, spent.Account, a))
}
