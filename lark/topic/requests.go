package topic

import (
	"errors"

	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

const openRequests = store.Bucket[session.Request]("topic-requests") // by session and request

// Request posts the card of a request to place, or brings it up to date. It is
// for any session, also one of another audience: clicks on the card answer it.
func (t *Topics) Request(tx *store.Tx, info session.Info, place outbox.Place, request session.Request) error {
	return t.request(info, place.App, request)(tx, home{Place: place})
}

func (t *Topics) request(info session.Info, app string, request session.Request) recorder {
	key, cardKey := store.Key(info.ID, request.ID), "request:"+request.ID
	c := t.cards(info, app).Request(request)
	if request.Outcome != "" {
		return func(tx *store.Tx, h home) error {
			return errors.Join(openRequests.Delete(tx, key), t.outbox.FinishCard(tx, cardKey, h.Place, c))
		}
	}
	var whole []outbox.Message
	if all, needed := card.Overflow(request.Dialog); needed {
		whole = outbox.Markdown(all)
	}
	return func(tx *store.Tx, h home) error {
		place := h.placeFor(request.Asked)
		before, _, err := openRequests.Get(tx, key)
		if err == nil && whole != nil && before.Dialog.Detail != request.Dialog.Detail {
			err = t.outbox.Post(tx, place, whole...)
		}
		return errors.Join(err, openRequests.Put(tx, key, request), t.outbox.SetCard(tx, cardKey, place, c))
	}
}

// OpenRequest returns a session's request as its card shows it, unless it has ended.
func OpenRequest(tx *store.Tx, sessionID, requestID string) (request session.Request, open bool, err error) {
	return openRequests.Get(tx, store.Key(sessionID, requestID))
}

func forgetRequests(tx *store.Tx, id string) error {
	return openRequests.DeleteFunc(tx, store.Key(id, ""), func(string, session.Request) bool { return true })
}
