package contacts

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/store"
)

// departures holds when a bot left a group, or lost it, by app and chat. A bot counts as
// a member of every other chat, since it may have joined before botmux ran.
const departures = store.Bucket[time.Time]("chats-left")

// Reachable returns texts.BotLeftChat if the bot is known to be out of the chat.
func Reachable(tx *store.Tx, app, chat string) error {
	if departures.Has(tx, store.Key(app, chat)) {
		return texts.BotLeftChat
	}
	return nil
}

// ChatsLeft lists the chats that a bot is known to be out of.
func ChatsLeft(tx *store.Tx, app string) (ids []string) {
	for _, key := range departures.Keys(tx, store.Key(app, "")) {
		ids = append(ids, store.SplitKey(key)[1])
	}
	return ids
}

// NoteRefusal records a departure if that is why Feishu refused a call about the chat.
// The event that tells of it is lost while the daemon is down.
func NoteRefusal(tx *store.Tx, app, chat string, refusal error) error {
	if chat == "" || !lark.OutOfChat(refusal) {
		return nil
	}
	return SetMember(tx, app, chat, false, time.Now())
}

// FindReturns forgets the departures from groups that the bot is in again. It costs no call unless there are any.
func FindReturns(ctx context.Context, db *store.DB, client *lark.Client) error {
	app, asked := client.AppID(), time.Now()
	left, err := store.Read(db, func(tx *store.Tx) ([]string, error) { return ChatsLeft(tx, app), nil })
	if len(left) == 0 {
		return err
	}
	groups, err := client.Chats(ctx)
	if err != nil {
		return err
	}
	return db.Update(func(tx *store.Tx) (err error) {
		for _, group := range groups {
			err = errors.Join(err, seenIn(tx, app, group.ID, asked))
		}
		return err
	})
}

// seenIn forgets a departure if the bot was in the chat after it.
func seenIn(tx *store.Tx, app, chat string, at time.Time) error {
	left, found, err := departures.Get(tx, store.Key(app, chat))
	if !found || at.Before(left) {
		return err
	}
	return departures.Delete(tx, store.Key(app, chat))
}

// ConfirmReachable is Reachable, but asks Feishu first. If Feishu cannot say, the stored answer holds.
func ConfirmReachable(ctx context.Context, db *store.DB, client *lark.Client, chat string) error {
	ctx, cancel := context.WithTimeout(ctx, lookupWait)
	defer cancel()
	reachable := func(tx *store.Tx) error { return Reachable(tx, client.AppID(), chat) }
	if db.View(reachable) != nil {
		_ = FindReturns(ctx, db, client)
	} else if _, refusal := client.Chat(ctx, chat); refusal != nil {
		if err := db.Update(func(tx *store.Tx) error { return NoteRefusal(tx, client.AppID(), chat, refusal) }); err != nil {
			return err
		}
	}
	return db.View(reachable)
}
