package contacts

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"botmux/lark"
	"botmux/store"
)

const (
	keepPeers    = 30 * 24 * time.Hour
	refreshAfter = 24 * time.Hour
)

// Peer is another bot as one app sees it in one chat. An open_id means something only to the
// app that saw it, so every record is kept by observing app, and bots are never told apart by name.
type Peer struct {
	lark.Person
	App  string    `json:"-"` // its own app id, if that is known
	Seen time.Time `json:"seen"`
}

const (
	met    = store.Bucket[Peer]("peers")             // by observing app, chat and open_id
	apps   = store.Bucket[string]("peer-apps")       // app ids by observing app and open_id
	selves = store.Bucket[lark.Person]("bot-selves") // by app
)

// Self returns how one of our bots sees itself. Its ID is empty until it has connected once.
func Self(tx *store.Tx, app string) (lark.Person, error) {
	self, _, err := selves.Get(tx, app)
	return self, err
}

// SetSelf records what Feishu says about one of our bots.
func SetSelf(tx *store.Tx, app string, self lark.Person) error {
	old, err := Self(tx, app)
	self.UnionID = cmp.Or(self.UnionID, old.UnionID)
	return errors.Join(err, selves.Put(tx, app, self))
}

// NotePeers learns from the sender and the mentions of a message.
func NotePeers(tx *store.Tx, app string, m lark.Message) error {
	if len(m.Mentions) == 0 && !m.Sender.Bot {
		return nil
	}
	self, err := Self(tx, app)
	if err != nil || self.ID == "" {
		return err
	}
	people := []lark.Person{m.Sender}
	for _, at := range m.Mentions {
		people = append(people, at.Person)
	}
	for _, who := range people {
		switch {
		case who.ID == self.ID && who.UnionID != "" && self.UnionID == "":
			self.UnionID = who.UnionID // by which our other bots will know this one
			err = errors.Join(err, SetSelf(tx, app, self))
		case who.ID != self.ID && who.Bot && strings.HasPrefix(who.ID, "ou_"):
			err = errors.Join(err, meet(tx, app, m.Chat, Peer{Person: who, Seen: m.Created}))
		}
	}
	return err
}

// Introduce records that who was introduced to app in chat.
func Introduce(tx *store.Tx, app, chat string, who lark.Person, at time.Time) error {
	return meet(tx, app, chat, Peer{Person: who, Seen: at})
}

func meet(tx *store.Tx, app, chat string, peer Peer) error {
	key := store.Key(app, chat, peer.ID)
	old, _, err := met.Get(tx, key)
	peer.Name, peer.UnionID = cmp.Or(peer.Name, old.Name), cmp.Or(peer.UnionID, old.UnionID)
	if err != nil || peer.Person == old.Person && peer.Seen.Sub(old.Seen) < refreshAfter {
		return err
	}
	return met.Put(tx, key, peer)
}

// LinkPeer records that what app sees as openID is the bot of the app other.
func LinkPeer(tx *store.Tx, app, openID, other string) error {
	return apps.Put(tx, store.Key(app, openID), other)
}

// AppOf returns the app id of a bot that app has seen, or "" if that is not known.
func AppOf(tx *store.Tx, app string, who lark.Person) (other string, err error) {
	if strings.HasPrefix(who.ID, "cli_") {
		return who.ID, nil
	}
	other, found, err := apps.Get(tx, store.Key(app, who.ID))
	if err != nil || found || who.UnionID == "" {
		return other, err
	}
	err = selves.Each(tx, "", func(ours string, self lark.Person) error {
		if self.UnionID == who.UnionID {
			other = ours
		}
		return nil
	})
	return other, err
}

// PeersIn lists the bots that app has met in chat, with the ids by which it mentions them.
func PeersIn(tx *store.Tx, app, chat string) ([]Peer, error) {
	var all []Peer
	err := met.Each(tx, store.Key(app, chat, ""), func(_ string, peer Peer) (err error) {
		peer.App, err = AppOf(tx, app, peer.Person)
		all = append(all, peer)
		return err
	})
	return all, err
}

// PrunePeers forgets the bots that have not been seen in a chat for 30 days.
func PrunePeers(tx *store.Tx, now time.Time) error {
	return met.DeleteFunc(tx, "", func(_ string, peer Peer) bool { return now.Sub(peer.Seen) > keepPeers })
}
