package topic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// Audience is the name under which Topics listens to sessions.
const Audience = "lark"

// defaultBrand is the footer of a bot that has no brandLabel.
const defaultBrand = "botmux"

// Brand is the Markdown for the footer of a bot's answers.
func Brand(bot config.Bot) string { return *cmp.Or(bot.BrandLabel, new(defaultBrand)) }

func (t *Topics) wantsCard(place outbox.Place, view session.View) bool {
	bot := t.bot(place.App)
	off := bot.DisableStreamingCard || slices.Contains(bot.NoCardChats, place.Chat) || t.outbox.Thrift(place.App) == outbox.AnswersOnly
	return !off && (!view.Local || !bot.DisableTerminalTurns)
}

// Cards draws a session's cards as its bot wants them.
func (t *Topics) Cards(info session.Info) card.Session { return t.cards(info, info.Bot) }

func (t *Topics) cards(info session.Info, app string) card.Session {
	settings := t.bot(app)
	s := card.Session{Info: info, Lang: settings.Lang, Zone: settings.Zone, NoFigures: !settings.ShowsUsage(config.UsageOnCard)}
	if t.config.TerminalURL != nil {
		s.TerminalURL = t.config.TerminalURL(info.ID)
	}
	return s
}

// A recorder stores an output for the session that lives at h. The slow part, drawing it, is done before the transaction.
type recorder func(tx *store.Tx, h home) error

// Prepare implements [session.Audience]. The place is looked up each time, so output follows a session that moved.
func (t *Topics) Prepare(info session.Info, out session.Output) func(*store.Tx) error {
	record := t.draw(info, out)
	return func(tx *store.Tx) error {
		h, found, err := homeOf(tx, info.ID)
		if !found {
			return cmp.Or(err, fmt.Errorf("session %s has no place in Feishu", info.ID))
		}
		return record(tx, h)
	}
}

func (t *Topics) draw(info session.Info, out session.Output) recorder {
	switch out := out.(type) {
	case session.View:
		turn := t.drawTurn(info, out)
		return func(tx *store.Tx, h home) (err error) {
			place := h.placeFor(out.Asked)
			if out.Status.Busy() && place.In != h.Place.In {
				err = Face(tx, info.ID, place)
			}
			return errors.Join(err, t.recordView(tx, info, place, turn))
		}
	case session.Answer:
		return t.reply(answer(t.bot(info.Bot), out), out.To, out.After)
	case session.Notice:
		return t.reply(notice(t.bot(info.Bot).Lang, info.ID, out), out.To, out.After)
	case session.Request:
		return t.request(info, info.Bot, out)
	case session.BackgroundChanged:
		return t.background(info, out)
	case session.Ended:
		closed := outbox.Card(t.Cards(info).Closed())
		return func(tx *store.Tx, h home) error {
			return errors.Join(vacate(tx, info.ID, h), t.outbox.Post(tx, h.Place, closed))
		}
	}
	return t.reply(nil, nil, nil)
}

// reply posts messages to each place that those which they answer came from, or else where the task was started
// that they report on. The first quotes the last message from that place.
func (t *Topics) reply(messages []outbox.Message, to []bridge.Origin, task *session.Task) recorder {
	return func(tx *store.Tx, h home) (err error) {
		if len(messages) == 0 {
			return nil
		}
		if len(to) == 0 {
			return t.outbox.Post(tx, h.placeFor(cmp.Or(task, &session.Task{}).Asked), messages...)
		}
		told := map[string]bool{}
		for _, asked := range slices.Backward(to) {
			if place := h.placeFor(asked); !told[place.In] {
				told[place.In], messages[0].Quote = true, h.quote(asked.Ref)
				err = errors.Join(err, t.outbox.Post(tx, place, messages...))
			}
		}
		return err
	}
}

func answer(settings config.Bot, said session.Answer) []outbox.Message {
	reply := card.Reply{Markdown: said.Text, Brand: Brand(settings), Embeds: card.Embeds{People: card.Humans(said.To...)}}
	reply.Figures = card.Figures(said.Figures, said.Tokens, settings.Lang)
	if said.Verbatim {
		reply.Markdown = card.Fence("", said.Text)
	}
	if said.Local {
		if settings.DisableTerminalTurns && len(said.To) == 0 {
			return nil
		}
		reply.Title, reply.Color, reply.Quote = texts.CardLocalTurn.In(settings.Lang), card.Grey, said.Prompt
	}
	return outbox.Markdown(aboutTask(reply, said.After, settings.Lang))
}

func notice(lang texts.Lang, id string, said session.Notice) []outbox.Message {
	words, detailed := said.Words().In(lang), strings.TrimSpace(said.Detail) != ""
	if !said.Failed && !detailed {
		return []outbox.Message{outbox.Text(words)}
	}
	reply := card.Reply{Markdown: card.Escape(words)}
	if detailed {
		reply.Markdown += "\n\n" + card.Fence("", said.Detail)
	}
	if said.Failed {
		reply.Title, reply.Color, reply.Embeds.People = texts.CardFailure.In(lang), card.Red, card.Humans(said.To...)
	}
	messages := outbox.Markdown(aboutTask(reply, said.After, lang))
	if last := messages[len(messages)-1].Card; said.Again != "" && last != nil {
		action := card.Action{Name: card.ActionRetry, Session: id}.With(card.ArgTurn, said.Again)
		last.Add(card.Buttons(card.Button{Label: texts.CardRetry.In(lang), Style: card.Primary, Action: action}))
	}
	messages[0].Text = strings.Replace(messages[0].Text, card.Escape(words), words, 1)
	return messages
}
