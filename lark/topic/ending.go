package topic

import (
	"errors"
	"slices"

	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

const endings = store.Bucket[ending]("topic-endings") // by session and turn

// An ending is a turn's last card, without what the features add to it. It is stored while one of them is pending.
type ending struct {
	Turn    string    `json:"turn"`
	Key     string    `json:"key"`     // of the card in the outbox
	Live    card.Card `json:"live"`    // while it is the session's newest
	Earlier card.Card `json:"earlier"` // from then on
}

// finish gives a turn's card its last state, unless that has to wait for a feature.
func (t *Topics) finish(tx *store.Tx, info session.Info, place outbox.Place, e ending) error {
	var all []card.Element
	for _, hooks := range t.Hooks {
		if hooks.Ending == nil {
			continue
		}
		more, pending := hooks.Ending(tx, info, e.Turn)
		if pending {
			return endings.Put(tx, store.Key(info.ID, e.Turn), e)
		}
		all = append(all, more...)
	}
	for _, c := range []*card.Card{&e.Live, &e.Earlier} {
		c.Body = slices.Insert(slices.Clone(c.Body), max(0, len(c.Body)-1), all...) // above the footer
	}
	last, found, err := lastCards.Get(tx, info.ID)
	switch err = errors.Join(err, endings.Delete(tx, store.Key(info.ID, e.Turn))); {
	case err != nil || !found: // the session has moved, and its card says so
		return err
	case last.Key != e.Key:
		return t.outbox.FinishCard(tx, e.Key, place, e.Earlier)
	}
	last.Superseded = &e.Earlier
	return errors.Join(lastCards.Put(tx, info.ID, last), t.outbox.FinishCard(tx, e.Key, place, e.Live))
}

// Redraw sends the last card of a turn for which a feature's Ending was pending, if it no longer is.
func (t *Topics) Redraw(tx *store.Tx, info session.Info, turn string) error {
	e, found, err := endings.Get(tx, store.Key(info.ID, turn))
	if !found {
		return err
	}
	place, _, err := PlaceOf(tx, info.ID)
	return errors.Join(err, t.finish(tx, info, place, e))
}

// CardWaits reports whether the last card of a turn waits for Redraw. None does where cards are off.
func CardWaits(tx *store.Tx, id, turn string) bool { return endings.Has(tx, store.Key(id, turn)) }

func forgetEndings(tx *store.Tx, id string) error {
	return endings.DeleteFunc(tx, store.Key(id, ""), func(string, ending) bool { return true })
}
