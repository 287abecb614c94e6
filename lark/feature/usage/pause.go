package usage

import (
	"cmp"
	"context"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const (
	actionTryNow = "limit_try_now"
	actionCancel = "limit_cancel"
	// actionModel is the model feature's. A session whose model changes tries at once.
	actionModel = "model_card"
	argPause    = "pause"

	maxListed = 10
)

func (u *usage) showPause(tx *store.Tx, info session.Info, pause session.Pause) error {
	place, found, err := topic.PlaceOf(tx, info.ID)
	if !found {
		return err
	}
	bot, _ := u.Bots.Bot(place.App)
	// A session that has moved gets a card in its new place.
	key, c := store.Key("usage-pause", pause.ID, place.Anchor()), u.pauseCard(info, pause, bot.Lang)
	if pause.End != "" {
		return u.Outbox.FinishCard(tx, key, place, c)
	}
	return u.Outbox.SetCard(tx, key, place, c)
}

func (u *usage) pauseCard(info session.Info, pause session.Pause, lang texts.Lang) card.Card {
	title, when := limitTitle.With(cmp.Or(info.CLIName, "CLI")).In(lang), u.moment(pause.Limit.Until)
	if pause.End != "" {
		ended := map[session.PauseEnd]texts.Text{session.WentOn: pauseWentOn, session.TriedNow: pauseTried, session.Cancelled: pauseCancelled}
		words := title + " · " + ended[pause.End].In(lang)
		return card.Card{Summary: words, Body: []card.Element{card.Note(words)}}
	}
	words := limitResets.With(when).In(lang)
	if pause.Limit.Guessed {
		words = limitGuessed.With(when).In(lang)
	}
	var people []string
	for _, person := range card.Humans(pause.Waiting...) {
		people = append(people, person.OpenID)
	}
	lines := []string{pauseWaiting.With(len(pause.Waiting)).In(lang)}
	for _, waiting := range pause.Waiting[:min(len(pause.Waiting), maxListed)] {
		lines = append(lines, "· "+waiting.Title)
	}
	button := func(label texts.Text, name string, style card.Style) card.Button {
		return card.Button{Label: label.In(lang), Style: style, Action: card.Action{Name: name, Session: info.ID}.With(argPause, pause.ID)}
	}
	buttons := []card.Button{button(tryNowLabel, actionTryNow, card.Primary)}
	if !info.Adopted() { // its model is chosen in the user's own terminal
		buttons = append(buttons, button(otherModelLabel, actionModel, ""))
	}
	return card.Card{Title: title, Color: card.Orange, Summary: words, Body: []card.Element{
		card.Mention(words, people[:min(len(people), maxListed)]...), card.Text(strings.Join(lines, "\n")),
		card.Buttons(append(buttons, button(cancelLabel, actionCancel, card.Danger))...), card.Note(card.Line(pause.Limit.Reason, 300)),
	}}
}

func (u *usage) tryNow(ctx context.Context, call *command.Call) (texts.Text, error) {
	return retryBegun, u.Sessions.Do(ctx, call.Session.ID, session.TryNow{Pause: call.Action.Args[argPause]})
}

func (u *usage) cancel(ctx context.Context, call *command.Call) (texts.Text, error) {
	cancel := session.CancelPause{Pause: call.Action.Args[argPause]}
	if call.Guest {
		cancel.Sender = call.Sender.ID
	}
	return pauseCancelled, u.Sessions.Do(ctx, call.Session.ID, cancel)
}
