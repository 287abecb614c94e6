package sessions

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/terminal/web"
)

// patience is how long the operator waits to hear that the link could not be sent.
const patience = 30 * time.Second

// sendWriteLink uses a direct message and nothing else, even when that fails.
func (s sessions) sendWriteLink(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Session.ID == "" {
		return texts.Text{}, texts.CardOutOfDate
	}
	url, err := s.Terminals.WriteLink(call.Session.ID, call.Sender.ID)
	if err != nil {
		return texts.Text{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = s.Outbox.Send(ctx, outbox.Place{App: call.Bot.AppID, User: call.Sender.ID}, outbox.Card(linkCard(call, url)))
	switch {
	case errors.Is(err, outbox.ErrPending):
		return writeLinkDelayed, nil
	case err != nil:
		return texts.Text{}, writeLinkUnsent.With(lark.Explain(err))
	}
	return writeLinkSent, nil
}

func linkCard(call *command.Call, url string) card.Card {
	button := func(label texts.Text, action string) card.Button {
		return card.Button{Label: call.Say(label), Action: card.Action{Name: action, Session: call.Session.ID}}
	}
	buttons := []card.Button{{Label: call.Say(writeLinkOpen), Style: card.Primary, URL: url}}
	if call.Session.Adopted() {
		buttons = append(buttons, button(texts.CardDisconnect, card.ActionDisconnect))
	} else {
		buttons = append(buttons, button(texts.CardRestart, card.ActionRestart), button(texts.CardClose, card.ActionClose))
	}
	c := card.Card{Title: call.Say(writeLinkTitle), Subtitle: call.Session.Title, Color: card.Blue}
	c.Add(card.Text(call.Say(writeLinkRules.With(int(web.WriteLinkLife.Minutes())))), card.Buttons(buttons...))
	if note, needed := texts.LocalLinkNote(url); needed {
		c.Add(card.Note(call.Say(note)))
	}
	return c
}
