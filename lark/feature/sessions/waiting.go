package sessions

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

// stop answers only a click, with a toast. In the topic the session says when the turn has stopped, and once is enough.
func (s sessions) stop(ctx context.Context, call *command.Call) (toast texts.Text, err error) {
	if call.Action.Name != "" {
		toast = stopping
	}
	queued, err := s.behind(ctx, call.Session.ID) // first, since the next message begins as soon as this one stops
	if err == nil {
		err = s.Sessions.Do(ctx, call.Session.ID, session.Stop{Turn: call.Action.Args[card.ArgTurn]})
	}
	// Messages may also wait while nothing runs: for a usage limit, an operator or a CLI that does not start.
	if len(queued) == 0 || err != nil && !errors.Is(err, texts.NothingRunning) {
		return toast, err
	}
	return toast, call.Commit(func(tx *store.Tx) error { return s.offerToDrop(tx, call, queued) })
}

func (s sessions) behind(ctx context.Context, id string) (queued []session.Queued, err error) {
	view, err := s.Sessions.View(ctx, id)
	if err != nil {
		return nil, err
	}
	if !view.Status.Busy() {
		view.Turn = ""
	}
	err = s.DB.View(func(tx *store.Tx) (err error) { queued, err = session.Behind(tx, id, view.Turn); return err })
	return queued, err
}

func (s sessions) offerToDrop(tx *store.Tx, call *command.Call, queued []session.Queued) error {
	const listed = 5
	var lines []string
	for _, m := range queued[:min(len(queued), listed)] {
		lines = append(lines, "⏸ "+card.QueuedLine(m))
	}
	if more := len(queued) - listed; more > 0 {
		lines = append(lines, call.Say(texts.AndMore.With(more)))
	}
	key := uuid.NewString()
	drop := s.Topics.Cards(call.Session).Drop(queued...).With(card.ArgStop, "true").With(argCard, key)
	c := card.Card{Title: call.Say(stillWaiting.With(len(queued))), Color: card.Orange}
	c.Add(
		card.Text(strings.Join(lines, "\n")), card.Note(call.Say(stillWaitingHow)),
		card.Buttons(card.Button{Label: call.Say(dropAll), Style: card.Danger, Action: drop}),
	)
	return s.Outbox.SetCard(tx, cardKey(key), call.Place, c)
}

// drop lets an operator drop anybody's messages, and others their own. The session says what became of each.
func (s sessions) drop(ctx context.Context, call *command.Call) (texts.Text, error) {
	args := call.Action.Args
	drop := session.Drop{First: args[card.ArgFirst], Last: args[card.ArgLast], Stop: args[card.ArgStop] != ""}
	if call.Guest {
		drop.Sender, call.Deed = call.Sender.ID, audit.Deed{}
	}
	err := s.Sessions.Do(ctx, call.Session.ID, drop)
	if err != nil || call.Guest || !drop.Stop { // others' messages may be left for an operator to drop
		return texts.Text{}, err
	}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error { return s.retire(tx, call, confirmedBy.With(dropAll, call.Sender.Name)) })
}
