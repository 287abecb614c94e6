package conversations

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

const (
	// lastClosed holds, by place, the session that was closed there, until the place's next message.
	lastClosed = store.Bucket[string]("conversations-closed")
	offers     = store.Bucket[offer]("conversations-offers") // by the closed session

	keepOffer = 14 * 24 * time.Hour // as long as a card can be clicked

	argResend = "resend" // the Ref of the message that is to be sent again
)

// An offer is the card that follows the first message after a close.
type offer struct {
	Input session.Input `json:"input"`
	At    time.Time     `json:"at"`
}

func (o offer) cardKey(id string) string { return store.Key("conversations-offer", id, o.Input.Ref) }

func noteClosed(tx *store.Tx, info session.Info) error {
	place, placed, err := topic.PlaceOf(tx, info.ID)
	if err != nil || !placed {
		return nil // it has no topic, or the record of that is damaged
	}
	if info.Conversation == "" || info.Adopted() {
		return lastClosed.Delete(tx, topic.Key(place))
	}
	return lastClosed.Put(tx, topic.Key(place), info.ID)
}

// offerClosed does not hold the message up: /close is also how people start afresh.
func (c conversations) offerClosed(tx *store.Tx, place outbox.Place, open session.Info, input session.Input) error {
	if open.ID != "" || input.Guest || input.Command || input.Sender.Bot || input.Via != session.ViaChat {
		return nil
	}
	id, found, _ := lastClosed.Get(tx, topic.Key(place)) // after damage, the closed card still has its button
	if !found {
		return nil
	}
	closed, _ := session.Get(tx, id)
	home, _, _ := topic.PlaceOf(tx, id)
	if err := lastClosed.Delete(tx, topic.Key(place)); err != nil || closed.Status != session.Closed || topic.Key(home) != topic.Key(place) {
		return err
	}
	bot, _ := c.Bots.Bot(place.App)
	o, resume := offer{input, time.Now()}, card.Action{Name: card.ActionResume, Session: id}
	question := card.Card{Title: offerTitle.In(bot.Lang), Subtitle: closed.Title, Color: card.Grey}
	question.Add(card.Text(offerWhy.In(bot.Lang)), card.Buttons(
		card.Button{Label: offerResend.In(bot.Lang), Style: card.Primary, Action: resume.With(argResend, input.Ref)},
		card.Button{Label: offerOnly.In(bot.Lang), Action: resume},
	), card.Note("📁 "+closed.Where()))
	return errors.Join(offers.Put(tx, id, o), c.Outbox.SetCard(tx, o.cardKey(id), place, question))
}

// reopen is the button of a closed card, and those of an offer.
func (c conversations) reopen(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	closed := call.Session
	if closed.Status != session.Closed {
		return reply, texts.CardOutOfDate
	}
	if r, err := c.lookUp(ctx, call, closed.Host, closed.Conversation); err == nil && r.isOpen() {
		return reply, r.whyOpen()
	}
	o, offered, _ := offers.Load(c.DB, closed.ID) // after damage, the message is not sent again
	resend := offered && call.Action.Args[argResend] == o.Input.Ref
	if asked, err := c.makeRoom(ctx, call, call.Place, o.Input.Ref); asked || err != nil {
		return reply, err
	}
	return reply, call.Commit(func(tx *store.Tx) error {
		ran := !topic.HasHeld(tx, call.Place) // or else it still waits for a directory, and now goes to this session
		if err := c.reinstate(tx, closed, call.Place); err != nil {
			return err
		}
		switch {
		case !ran:
			return c.Outbox.Say(tx, call.Place, reopenedAndSent)
		case resend:
			return errors.Join(c.Outbox.Say(tx, call.Place, reopenedAndSent), c.Topics.Enter(tx, call.Place, closed.Where(), o.Input))
		}
		return c.Outbox.Say(tx, call.Place, texts.SessionReopened)
	})
}

// reinstate opens a closed session again, at place.
func (c conversations) reinstate(tx *store.Tx, closed session.Info, place outbox.Place) error {
	home, _, err := topic.PlaceOf(tx, closed.ID)
	if err == nil && home.Anchor() != place.Anchor() {
		err = c.Topics.Move(tx, closed, place)
	}
	if err == nil {
		_, err = c.Topics.Reopen(tx, closed.ID)
	}
	if o, offered, _ := offers.Get(tx, closed.ID); offered {
		err = errors.Join(err, offers.Delete(tx, closed.ID), c.Outbox.RetireCard(tx, o.cardKey(closed.ID), offerTaken))
	}
	return c.settleIn(tx, place, closed.Where(), err)
}

// settleIn follows the attempt to put a session at place, which gets the prompts that were waiting there for a directory.
func (c conversations) settleIn(tx *store.Tx, place outbox.Place, dir string, attempt error) error {
	switch {
	case errors.Is(attempt, topic.ErrOccupied):
		return texts.NewerSessionHere // a message has got in between
	case attempt != nil || !topic.HasHeld(tx, place):
		return attempt
	}
	return c.Topics.Choose(tx, place, dir)
}

// argSure is the session that the clicker has agreed to close.
const argSure = "sure"

// makeRoom closes the session at place, whose own closed card can bring it back. If that would
// cut off work other than the message with the Ref spare, it asks first: the same click, once more.
func (c conversations) makeRoom(ctx context.Context, call *command.Call, place outbox.Place, spare string) (asked bool, err error) {
	var occupant session.Info
	if err := c.DB.View(func(tx *store.Tx) (err error) { occupant, err = topic.SessionAt(tx, place); return err }); err != nil || occupant.ID == "" {
		return false, err
	}
	onlySpare := spare != "" && occupant.Asked.Ref == spare && occupant.Waiting <= 1
	atWork := (occupant.Status.Busy() || occupant.Waiting > 0) && !onlySpare || len(occupant.Background) > 0
	if atWork && !occupant.Adopted() && call.Action.Args[argSure] != occupant.ID {
		question := card.Card{Title: call.Say(roomTitle), Subtitle: occupant.Title, Color: card.Orange}
		question.Add(card.Text(call.Say(roomWhy)), card.Text(card.Tasks(occupant.Background, call.Bot.Lang)),
			card.Buttons(card.Button{Label: call.Say(roomClose), Style: card.Danger, Action: call.Action.With(argSure, occupant.ID)}))
		call.Deed = audit.Deed{}
		return true, call.Commit(func(tx *store.Tx) error { return c.Outbox.Post(tx, call.Place, outbox.Card(question)) })
	}
	if err := c.Sessions.Do(ctx, occupant.ID, call.Closing()); !errors.Is(err, session.ErrClosed) {
		return false, err
	}
	return false, nil
}
