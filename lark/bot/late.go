package bot

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/inbox"
	"botmux/lark/route"
	"botmux/store"
)

// tooOld is the age past which a message may no longer be wanted, and is not run unasked.
const tooOld = time.Hour

const (
	lateAction = "late_message"
	argMessage = "message"
	argRun     = "run"

	excerptLength = 200
)

func lateKey(app, message string) string { return "late/" + app + "/" + message }

func lateCard(lang texts.Lang, m lark.Message, color card.Color, last ...card.Element) card.Card {
	c := card.Card{Title: texts.LateTitle.In(lang), Color: color}
	c.Add(card.Text(card.Line(m.Body(lang).Text, excerptLength)))
	c.Add(last...)
	return c
}

func (d *delivery) park(age time.Duration) error {
	action := card.Action{Name: lateAction}.With(argMessage, d.Message.ID)
	question := lateCard(d.Bot.Lang, d.Message, card.Orange,
		card.Note(d.Say(texts.LateQuestion.With(int(age.Hours())))),
		card.Buttons(
			card.Button{Label: d.Say(texts.LateRun), Style: card.Primary, Action: action.With(argRun, "true")},
			card.Button{Label: d.Say(texts.LateSkip), Action: action},
		))
	return d.commit(func(tx *store.Tx) error {
		return errors.Join(d.item.Park(tx), d.bot.set.Outbox.SetCard(tx, lateKey(d.bot.app, d.Message.ID), d.Place, question))
	})
}

// lateButton runs or drops a message that came late.
func (s *Set) lateButton() command.Button {
	return command.Button{Name: lateAction, Right: route.Concerned, Run: s.decideLate, Concerns: func(call *command.Call) string {
		_, m, _ := s.late(call)
		return m.Sender.ID
	}}
}

func (s *Set) late(call *command.Call) (*inbox.Inbox, lark.Message, error) {
	b := s.bot(call.Bot.AppID)
	if b == nil || b.Client != call.Client { // it is being replaced
		return nil, lark.Message{}, inbox.ErrGone
	}
	m, err := b.inbox.Parked(call.Action.Args[argMessage])
	return b.inbox, m, err
}

func (s *Set) decideLate(_ context.Context, call *command.Call) (texts.Text, error) {
	box, m, err := s.late(call)
	outcome, decide := texts.LateSkipped, box.Dismiss
	if call.Action.Args[argRun] == "true" {
		outcome, decide = texts.LateRunning, box.Confirm
	}
	if err == nil {
		err = decide(m.ID, func(tx *store.Tx) error {
			return s.Outbox.FinishCard(tx, lateKey(call.Bot.AppID, m.ID), call.Place, lateCard(call.Bot.Lang, m, card.Grey, card.Note(call.Say(outcome))))
		})
	}
	if errors.Is(err, inbox.ErrGone) {
		err = texts.CardOutOfDate
	}
	return outcome, err
}
