package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/store"
)

// closedGroups lists, by app and chat, the groups that have yet to be told that they are no longer open.
const closedGroups = store.Bucket[struct{}]("bot-closed-groups")

// Membership keeps the list of chats in which to look for missed messages.
func (b *bot) Membership(chat string, member bool) error {
	if chat == "" {
		return nil
	}
	b.set.chats.Crowded(chat)
	defer b.watcher.wake()
	defer b.set.Events.Publish(api.BotChanged, b.app)
	return b.set.DB.UpdateFirst(func(tx *store.Tx) (err error) {
		if !member || contacts.Reachable(tx, b.app, chat) != nil {
			err = b.closeGroup(tx, chat)
		} else {
			err = b.announceBinding(tx, chat)
		}
		return errors.Join(err, contacts.SetMember(tx, b.app, chat, member, time.Now()), b.announceClosed(tx, chat))
	})
}

// closeGroup ends a group's oncall binding and its grant to all. Otherwise any member could undo the bot's removal by adding it again.
func (b *bot) closeGroup(tx *store.Tx, chat string) error {
	wasOpen, err := rights.Close(tx, b.settings(), chat)
	if err != nil || !wasOpen {
		return err
	}
	return closedGroups.Put(tx, store.Key(b.app, chat), struct{}{})
}

// announceBinding tells a group that the bot joins that it is already bound. That happens if the bot's removal was missed, or this event is late.
func (b *bot) announceBinding(tx *store.Tx, chat string) error {
	binding, err := rights.Oncall(tx, b.settings(), chat)
	if err != nil || binding.Dir == "" || binding.Owner.ID == "" {
		return err
	}
	return b.set.Outbox.Say(tx, outbox.Place{App: b.app, Chat: chat}, texts.OncallStatus.With(binding.Dir, cmp.Or(binding.Owner.Name, binding.Owner.ID)))
}

// announceClosed tells a group, once the bot is back in it, that it is no longer open to every member.
func (b *bot) announceClosed(tx *store.Tx, chat string) error {
	key := store.Key(b.app, chat)
	if contacts.Reachable(tx, b.app, chat) != nil || !closedGroups.Has(tx, key) {
		return nil
	}
	return errors.Join(closedGroups.Delete(tx, key), b.set.Outbox.Say(tx, outbox.Place{App: b.app, Chat: chat}, texts.GroupNoLongerOpen))
}

// findReturns handles the groups that the bot rejoined while it heard no events.
func (b *bot) findReturns(ctx context.Context) error {
	var left []string
	if err := b.set.DB.View(func(tx *store.Tx) error { left = contacts.ChatsLeft(tx, b.app); return nil }); err != nil || len(left) == 0 {
		return err
	}
	each := func(do func(*store.Tx, string) error) error {
		return b.set.DB.Update(func(tx *store.Tx) (err error) {
			for _, chat := range left {
				err = errors.Join(err, do(tx, chat))
			}
			return err
		})
	}
	return errors.Join(each(b.closeGroup), contacts.FindReturns(ctx, b.set.DB, b.Client), each(b.announceClosed))
}
