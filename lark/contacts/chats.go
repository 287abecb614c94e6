package contacts

import (
	"context"
	"errors"
	"sync"
	"time"

	"botmux/lark"
	"botmux/store"
)

const (
	cacheFor   = 5 * time.Minute
	maxCached  = 1000
	lookupWait = 3 * time.Second
	keepChats  = 90 * 24 * time.Hour
)

// KnownChat is a chat that a bot has heard from.
type KnownChat struct {
	ID     string    `json:"id"`
	Direct bool      `json:"direct,omitempty"`
	With   string    `json:"with,omitempty"`  // the open_id of the person in a DM
	Joined time.Time `json:"joined,omitzero"` // if the bot saw itself added
	Heard  time.Time `json:"heard"`           // to the hour
}

const known = store.Bucket[KnownChat]("chats") // by app and chat

// NoteChat records the chat of a message.
func NoteChat(tx *store.Tx, app string, m lark.Message) error {
	if err := seenIn(tx, app, m.Chat, m.Created); err != nil {
		return err
	}
	chat, found, err := known.Get(tx, store.Key(app, m.Chat))
	if err != nil || found && m.Created.Sub(chat.Heard) < time.Hour && (!m.Direct || chat.With != "") {
		return err
	}
	chat.ID, chat.Direct, chat.Heard = m.Chat, m.Direct, m.Created
	if m.Direct && !m.Sender.Bot {
		chat.With = m.Sender.ID
	}
	return known.Put(tx, store.Key(app, m.Chat), chat)
}

// SetMember records that a bot joined or left a group.
func SetMember(tx *store.Tx, app, chat string, member bool, now time.Time) error {
	key := store.Key(app, chat)
	if !member {
		return errors.Join(known.Delete(tx, key), departures.Put(tx, key, now))
	}
	return errors.Join(departures.Delete(tx, key), known.Put(tx, key, KnownChat{ID: chat, Joined: now, Heard: now}))
}

// IsDirect reports whether a chat is known to be a DM.
func IsDirect(tx *store.Tx, app, chat string) bool {
	found, _, _ := known.Get(tx, store.Key(app, chat))
	return found.Direct
}

// ChatsOf lists the chats that a bot knows.
func ChatsOf(tx *store.Tx, app string) ([]KnownChat, error) {
	return known.Values(tx, store.Key(app, ""))
}

// PruneChats forgets the chats that have long been silent, or left. If a departure still holds, Feishu's next refusal records it again.
func PruneChats(tx *store.Tx, now time.Time) error {
	return errors.Join(
		known.DeleteFunc(tx, "", func(_ string, chat KnownChat) bool { return now.Sub(chat.Heard) > keepChats }),
		departures.DeleteFunc(tx, "", func(_ string, left time.Time) bool { return now.Sub(left) > keepChats }),
	)
}

// ChatCache holds the mode and size of chats for all bots, since they are the same for each. Its zero value is ready.
type ChatCache struct {
	mu    sync.Mutex
	chats map[string]cached
}

type cached struct {
	lark.Chat
	at time.Time
}

// Get describes a chat, asking Feishu if fresh is set or the last answer is old.
// If that fails, the chat keeps its last known mode and has no known size.
func (c *ChatCache) Get(ctx context.Context, client *lark.Client, id string, fresh bool) (chat lark.Chat, asked bool) {
	c.mu.Lock()
	last := c.chats[id]
	c.mu.Unlock()
	if !fresh && time.Since(last.at) < cacheFor {
		return last.Chat, false
	}
	ctx, cancel := context.WithTimeout(ctx, lookupWait)
	defer cancel()
	chat, err := client.Chat(ctx, id)
	if err != nil {
		return lark.Chat{ID: id, Topics: last.Topics}, true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chats == nil || len(c.chats) >= maxCached {
		c.chats = map[string]cached{}
	}
	c.chats[id] = cached{chat, time.Now()}
	return chat, true
}

// HasTopics reports whether a chat was a topic group when Feishu last described it. It makes no call.
func (c *ChatCache) HasTopics(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.chats[id].Topics
}

// Crowded expires a chat's cached count of one bot, since there are signs of a second.
func (c *ChatCache) Crowded(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last, ok := c.chats[id]; ok && last.Bots < 2 {
		c.chats[id] = cached{Chat: last.Chat}
	}
}
