package topic

import (
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

const openRequests = store.Bucket[session.Request]("topic_requests") // by session and request

// Request posts the card of a request to place, or brings it up to date. It is
// for any session, also one of another audience: clicks on the card answer it.
func (t *Topics) Request(tx *store.Tx, info session.Info, place outbox.Place, request session.Request) error {
	key, cardKey := store.Key(info.ID, request.ID), "request:"+request.ID
	c := t.cards(info, place.App).Request(request)
	if request.Outcome != "" {
		if err := openRequests.Delete(tx, key); err != nil {
			return err
		}
		return t.outbox.FinishCard(tx, cardKey, place, c)
	}

	before, _, err := openRequests.Get(tx, key)
	if err != nil {
		return err
	}
	if whole := card.Overflow(request.Dialog); whole != "" && before.Dialog.Detail != request.Dialog.Detail {
		if err := t.outbox.Post(tx, place, outbox.Markdown(card.Reply{Markdown: whole})...); err != nil {
			return err
		}
	}
	if err := openRequests.Put(tx, key, request); err != nil {
		return err
	}
	return t.outbox.SetCard(tx, cardKey, place, c)
}

// OpenRequest returns a session's request as its card shows it, unless it has ended.
func OpenRequest(tx *store.Tx, sessionID, requestID string) (request session.Request, open bool, err error) {
	return openRequests.Get(tx, store.Key(sessionID, requestID))
}

func forgetRequests(tx *store.Tx, id string) error {
	return openRequests.DeleteFunc(tx, store.Key(id, ""), func(string, session.Request) bool { return true })
}
