package outbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/store"
)

// SetCard makes c the content of the card named key. The first call posts it to
// place; later ones update it where it is, and only the newest state need land.
// Begin key with the name of your feature.
func (o *Outbox) SetCard(tx *store.Tx, key string, place Place, c card.Card) error {
	return o.setCard(tx, key, place, Card(c), false)
}

// FinishCard is SetCard for the last state: only FinishCard or RetireCard change the card after it.
func (o *Outbox) FinishCard(tx *store.Tx, key string, place Place, c card.Card) error {
	return o.setCard(tx, key, place, Card(c), true)
}

// RetireCard shrinks the card named key, if there is one, to a line that says why it is of no
// more use. Recalling it would leave "This message was recalled" in the chat.
func (o *Outbox) RetireCard(tx *store.Tx, key string, why texts.Text) error {
	p, found, err := posted.Get(tx, key)
	if !found {
		return err
	}
	bot, _ := o.config.Bot(p.Place.App)
	words := why.In(bot.Lang)
	return o.FinishCard(tx, key, p.Place, card.Card{Summary: words, Body: []card.Element{card.Note(words)}})
}

// HasCard reports whether a card named key was set.
func HasCard(tx *store.Tx, key string) bool { return posted.Has(tx, key) }

// AwaitCard waits until the card named key is in its chat, and returns its message, under which a topic can then open.
// Only one caller may wait for a card at a time, and not inside a transaction.
func (o *Outbox) AwaitCard(ctx context.Context, key string) (messageID string, err error) {
	settled := make(chan result, 1)
	o.mu.Lock()
	o.waiters[cardWaiter(key)] = settled
	o.mu.Unlock()
	defer o.tellWaiter(cardWaiter(key), result{})
	switch p, found, err := posted.Load(o.config.DB, key); {
	case err != nil || p.MessageID != "":
		return p.MessageID, err
	case !found || p.Lost:
		return "", errors.New("Feishu did not take the card")
	}
	select {
	case r := <-settled:
		return r.receipt.MessageID, r.err
	case <-ctx.Done():
		return "", fmt.Errorf("%w: %w", ErrPending, ctx.Err())
	}
}

func cardWaiter(key string) string { return store.Key("", key) } // no entry's key begins so

// Frame offers a streaming state of a card that was set. It is not stored, and is
// drawn only if it is still the newest when the card's next update is due.
func (o *Outbox) Frame(key string, draw func() card.Card) { o.wakeCard(key, draw) }

// Hold keeps updates off a card while a click on it is being answered: Feishu
// refuses them meanwhile, or takes them and then puts the old card back.
func (o *Outbox) Hold(messageID string) (release func()) {
	count := func(change int) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.held[messageID] += change; o.held[messageID] == 0 {
			delete(o.held, messageID)
		}
	}
	count(1)
	return func() { time.AfterFunc(clickSettles, func() { count(-1) }) } // the click's answer has yet to reach Feishu
}

func (o *Outbox) setCard(tx *store.Tx, key string, place Place, m Message, final bool) error {
	p, exists, err := posted.Get(tx, key)
	state := update{Card: m.Card, Digest: digest(m.Card)}
	switch {
	case err != nil:
		return err
	case !exists:
		return o.postCard(tx, key, postedCard{Place: place, Digest: state.Digest, Final: final}, m)
	case p.Lost, p.Final && !final, p.Digest == state.Digest && p.Final == final:
		return nil
	}
	p.Digest, p.Final = state.Digest, final
	if err := posted.Put(tx, key, p); err != nil {
		return err
	}
	tx.OnCommit(func() { o.wakeCard(key, nil) })
	return updates.Put(tx, key, state)
}

func (o *Outbox) postCard(tx *store.Tx, key string, p postedCard, m Message) error {
	p.MessageID, p.Created, p.Written = "", o.now(), o.now()
	if err := posted.Put(tx, key, p); err != nil {
		return err
	}
	_, err := o.enqueue(tx, p.Place, key, []Message{m})
	return err
}

// cardCreated records the message that a keyed card became. messageID is empty if it was refused.
func (o *Outbox) cardCreated(tx *store.Tx, d *delivery, messageID string) error {
	p, _, err := posted.Get(tx, d.CardKey)
	if err != nil {
		return err
	}
	p.MessageID, p.Written, p.Lost = messageID, o.now(), messageID == "" || !d.Fallback.isCard()
	tx.OnCommit(func() { o.resumeCard(d.CardKey) })
	return posted.Put(tx, d.CardKey, p)
}

func digest(c *card.Card) string {
	if c == nil {
		return ""
	}
	return digestOf(c.JSON())
}

func digestOf(encoded string) string {
	sum := sha256.Sum256([]byte(encoded))
	return hex.EncodeToString(sum[:12])
}
