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
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/session"
	"botmux/store"
)

const (
	// fetchPatience is how long an outage may last before a message goes on without its attachments.
	fetchPatience = 5 * time.Minute
	// showFetchAfter keeps an ordinary download from costing a card.
	showFetchAfter = 2 * time.Second
)

func fetchKey(app, message string) string { return "fetch/" + app + "/" + message }

// fetch builds the message's input. While that is slow, a card says what the topic is waiting for.
func (d *delivery) fetch(ctx context.Context, request promptRequest) (input session.Input, lost []texts.Text, err error) {
	fetching, done := d.item.Fetch(ctx)
	defer done()
	halted := false
	if err := d.bot.set.DB.View(func(tx *store.Tx) (err error) { halted, err = d.item.Halted(tx); return err }); halted || err != nil {
		return input, nil, err
	}
	began, show := time.Now(), d.fetchCard()
	defer time.AfterFunc(showFetchAfter, func() { show(texts.Text{}) }).Stop()
	request.Patience = fetchPatience
	request.Trouble = func(cause texts.Text) {
		if time.Since(began) > showFetchAfter {
			show(cause)
		}
	}
	return buildPrompt(fetching, request)
}

// fetchCard returns a function that shows the wait, with its cause if that is known. Any goroutine may call it.
func (d *delivery) fetchCard() func(cause texts.Text) {
	b, item, place, lang, title := d.bot, d.item, d.Place, d.Bot.Lang, d.title()
	heading, waiting, hint := texts.FetchTitle, texts.FetchWaiting, texts.FetchHint.With(int(fetchPatience.Minutes()))
	if d.isVoice(d.Message) {
		heading, waiting, hint = texts.VoiceTitle, texts.VoiceWaiting, texts.VoiceHint
	}
	return func(cause texts.Text) {
		c := card.Card{Title: heading.In(lang), Color: card.Orange}
		c.Add(card.Text(waiting.With(title).In(lang)))
		if cause != (texts.Text{}) {
			c.Add(card.Text(texts.FetchTrouble.With(cause).In(lang)))
		}
		c.Add(card.Note(hint.In(lang)))
		err := b.set.DB.Update(func(tx *store.Tx) error {
			if _, err := item.Halted(tx); err != nil {
				return err
			}
			return b.set.Outbox.SetCard(tx, fetchKey(b.app, item.Message.ID), place, c)
		})
		if err != nil && !errors.Is(err, inbox.ErrGone) {
			b.log.Warn("cannot show that a download is slow", "error", err)
		}
	}
}

// endCard replaces a card, if it was posted, with one line that says how things ended.
func (b *bot) endCard(tx *store.Tx, key string, outcome texts.Text) error {
	if !outbox.HasCard(tx, key) {
		return nil
	}
	return b.set.Outbox.FinishCard(tx, key, outbox.Place{}, card.Card{Body: []card.Element{card.Note(outcome.In(b.settings().Lang))}})
}

// halt drops the messages that are still being fetched or held for place, as /stop and /close do. It reports whether there were any.
func (b *bot) halt(lane string, place outbox.Place, sent time.Time, concerns func(sender string) bool) (bool, error) {
	fetching, err := b.inbox.Halt(lane, sent, func(m lark.Message) bool { return concerns(m.Sender.ID) })
	if err != nil {
		return false, err
	}
	held, err := b.dropHeld(place, concerns)
	return fetching || held, err
}

// haltAhead is halt for a command. An operator drops anybody's messages. Others drop their own, even if they may not stop the turn.
func (d *delivery) haltAhead() (bool, error) {
	command, _ := d.Table.Command(d.decision.Rule)
	if !command.Halts || d.decision.Verdict != route.Run && command.Right != route.Concerned {
		return false, nil
	}
	return d.bot.halt(d.item.Lane(), d.Place, d.Message.Created, func(sender string) bool {
		return !d.Guest || sender == d.Sender.ID
	})
}

// beforeClick applies pending edits and revocations, since the click may pick a project and so start a turn. Close drops what waits.
func (b *bot) beforeClick(ctx context.Context, call *command.Call) error {
	if call.Action.Name == card.ActionClose {
		_, err := b.halt(call.Place.Anchor(), call.Place, time.Now(), func(string) bool { return true })
		return err
	}
	if call.Action.Session != "" {
		return nil
	}
	return b.rereadBeforePick(ctx, func(place outbox.Place) bool { return place.Chat == call.Click.Chat })
}
