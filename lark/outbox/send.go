package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/session/backoff"
	"botmux/store"
)

const codeTopicGone = 230019

// send makes one attempt to get d into its place.
func (o *Outbox) send(ctx context.Context, d *delivery, uuid string) (lark.Message, error) {
	out, err := o.render(d.Fallback, ctx, d.bot, d.Message)
	if err != nil {
		return lark.Message{}, err
	}
	out.UUID = uuid
	if d.Place.Root != "" {
		sent, err := o.sendToTopic(ctx, d, out)
		if !d.OfChat || !errors.Is(err, ErrGone) {
			return sent, err
		}
		// The chat's session outlives the topic, and may be waiting for a click on this very card.
		o.awaitSlot(ctx, d)
		return d.bot.Client.Send(ctx, d.Place.Chat, out)
	}
	if d.Message.Quote != "" {
		sent, err := o.reply(ctx, d, d.Message.Quote, false, out)
		if kind := lark.KindOf(err); kind != lark.TargetGone && kind != lark.Refused {
			return sent, err
		}
	}
	o.awaitSlot(ctx, d)
	sent, err := d.bot.Client.Send(ctx, d.Place.Anchor(), out)
	if lark.CodeOf(err) == lark.CodeDMByChatOnly && d.Place.Chat == "" {
		return o.sendToKnownDM(ctx, d, out, err)
	}
	return sent, err
}

// sendToKnownDM addresses a DM by its chat, which is known once the person has written in it.
func (o *Outbox) sendToKnownDM(ctx context.Context, d *delivery, out lark.Outgoing, refusal error) (lark.Message, error) {
	known, err := store.Read(o.config.DB, func(tx *store.Tx) ([]contacts.KnownChat, error) { return contacts.ChatsOf(tx, d.Place.App) })
	if i := slices.IndexFunc(known, func(chat contacts.KnownChat) bool { return chat.With == d.Place.User }); i >= 0 {
		return d.bot.Client.Send(ctx, known[i].ID, out)
	}
	return lark.Message{}, errors.Join(fmt.Errorf("%w: %w", texts.OutboxNoDM, refusal), err)
}

func (o *Outbox) awaitSlot(ctx context.Context, d *delivery) {
	backoff.Sleep(ctx, o.chats.reserve(cmp.Or(d.Place.Chat, d.known.Chat, d.Place.Anchor())))
}

func (o *Outbox) reply(ctx context.Context, d *delivery, to string, inThread bool, out lark.Outgoing) (lark.Message, error) {
	o.awaitSlot(ctx, d)
	sent, err := d.bot.Client.Reply(ctx, to, inThread, out)
	if inThread && lark.KindOf(err) == lark.NoThread {
		return o.reply(ctx, d, to, false, out)
	}
	return sent, err
}

// sendToTopic replies to the opener, or if that is gone to any other message of
// the topic. It never posts to the chat instead: the whole group would read it.
func (o *Outbox) sendToTopic(ctx context.Context, d *delivery, out lark.Outgoing) (sent lark.Message, err error) {
	tried := []string{""}
	settled := func(anchor string) bool {
		if slices.Contains(tried, anchor) {
			return false
		}
		tried = append(tried, anchor)
		if sent, err = o.reply(ctx, d, anchor, true, out); err == nil && anchor != d.Place.Root {
			d.known.Anchor = anchor
		}
		if lark.CodeOf(err) == codeTopicGone {
			err = fmt.Errorf("%w: %s", ErrGone, err.Error())
		}
		return lark.KindOf(err) != lark.TargetGone
	}
	if slices.ContainsFunc([]string{cmp.Or(d.known.Anchor, d.Place.Root), d.known.Last, d.Message.Quote}, settled) {
		return sent, err
	}

	found := false
	listErr := d.eachRecent(ctx, func(m lark.Message) bool {
		found = !m.Deleted && settled(m.ID)
		return !found
	})
	switch {
	case found:
		return sent, err
	case listErr == nil || lark.KindOf(listErr) == lark.TargetGone:
		return sent, fmt.Errorf("%w: %s", ErrGone, err.Error())
	case temporary(listErr):
		return sent, listErr
	}
	return sent, errors.Join(err, listErr)
}

// maxPages bounds a look into a busy conversation.
const maxPages = 10

// eachRecent visits the messages of d's place, newest first, until visit returns false.
func (d *delivery) eachRecent(ctx context.Context, visit func(lark.Message) bool) error {
	query := lark.Query{In: cmp.Or(d.Place.Chat, d.known.Chat), NewestFirst: true}
	if d.Place.Root != "" {
		if query.In = cmp.Or(d.Place.Thread, d.known.Thread); query.In == "" {
			opener, err := d.bot.Client.Get(ctx, d.Place.Root)
			if err != nil {
				return err
			}
			query.In = opener.Thread
		}
	}
	for page := 0; query.In != "" && page < maxPages; page++ {
		messages, next, err := d.bot.Client.List(ctx, query)
		if err != nil {
			return err
		}
		for _, m := range messages {
			if !visit(m) {
				return nil
			}
		}
		if query.Page = next; next == "" {
			break
		}
	}
	return nil
}
