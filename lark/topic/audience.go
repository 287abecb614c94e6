package topic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

// Audience is the name under which Topics listens to sessions.
const Audience = "lark"

// defaultBrand is the footer of a bot that has no brandLabel.
const defaultBrand = "botmux"

// Settings is how a bot wants its sessions shown.
type Settings struct {
	Lang         texts.Lang
	Brand        *string // Markdown for the footer of answers; nil is the default
	NoCard       bool
	NoCardChats  []string
	NoLocalTurns bool // keep what is typed in the terminal out of the chat
}

// BrandLabel is the Markdown for the footer of answers.
func (s Settings) BrandLabel() string { return *cmp.Or(s.Brand, new(defaultBrand)) }

func (s Settings) wantsCard(place outbox.Place, view session.View) bool {
	return !s.NoCard && !slices.Contains(s.NoCardChats, place.Chat) && (!view.Local || !s.NoLocalTurns)
}

// Config is what Topics works with. Its functions are called inside transactions.
type Config struct {
	DB       *store.DB
	Outbox   *outbox.Outbox
	Settings func(app string) Settings
	// TerminalURL, if set, returns a session's read-only link.
	TerminalURL func(sessionID string) string
}

// Topics is the [session.Audience] of sessions that live in Feishu.
type Topics struct {
	config Config
	outbox *outbox.Outbox
}

// New returns the audience.
func New(config Config) *Topics { return &Topics{config: config, outbox: config.Outbox} }

// Cards draws a session's cards as its bot wants them.
func (t *Topics) Cards(info session.Info) card.Session { return t.cards(info, info.Bot) }

func (t *Topics) cards(info session.Info, app string) card.Session {
	s := card.Session{Info: info, Lang: t.config.Settings(app).Lang}
	if t.config.TerminalURL != nil {
		s.TerminalURL = t.config.TerminalURL(info.ID)
	}
	return s
}

// Record implements [session.Audience]. It looks the place up each time, so output follows a session that moved.
func (t *Topics) Record(tx *store.Tx, info session.Info, out session.Output) error {
	h, found, err := homes.Get(tx, info.ID)
	if !found {
		return cmp.Or(err, fmt.Errorf("session %s has no place in Feishu", info.ID))
	}
	switch out := out.(type) {
	case session.View:
		return t.recordView(tx, info, h.Place, out)
	case session.Answer:
		return t.answer(tx, h, out)
	case session.Notice:
		return t.notice(tx, h, out)
	case session.Request:
		return t.Request(tx, info, h.Place, out)
	case session.Ended:
		if err := Vacate(tx, info.ID); err != nil {
			return err
		}
		return t.outbox.Post(tx, h.Place, outbox.Card(t.Cards(info).Closed()))
	}
	return nil
}

func (t *Topics) answer(tx *store.Tx, h home, answer session.Answer) error {
	settings := t.config.Settings(h.Place.App)
	reply := card.Reply{Markdown: answer.Text, Brand: settings.BrandLabel(), Embeds: card.Embeds{People: card.Humans(answer.To...)}}
	if answer.Verbatim {
		reply.Markdown = card.Fence("", answer.Text)
	}
	if answer.Local {
		if settings.NoLocalTurns && len(answer.To) == 0 {
			return nil
		}
		reply.Title, reply.Color, reply.Quote = texts.CardLocalTurn.In(settings.Lang), card.Grey, answer.Prompt
	}
	messages := outbox.Markdown(reply)
	if len(answer.To) > 0 {
		messages[0].Quote = h.quote(answer.To[len(answer.To)-1].Ref)
	}
	return t.outbox.Post(tx, h.Place, messages...)
}

func (t *Topics) notice(tx *store.Tx, h home, notice session.Notice) error {
	lang := t.config.Settings(h.Place.App).Lang
	words := notice.Text.In(lang)
	messages := []outbox.Message{outbox.Text(words)}
	if notice.Failed || strings.TrimSpace(notice.Detail) != "" {
		reply := card.Reply{Markdown: card.Escape(words)}
		if strings.TrimSpace(notice.Detail) != "" {
			reply.Markdown += "\n\n" + card.Fence("", notice.Detail)
		}
		if notice.Failed {
			reply.Title, reply.Color, reply.Embeds.People = texts.CardFailure.In(lang), card.Red, card.Humans(notice.To...)
		}
		messages = outbox.Markdown(reply)
		messages[0].Text = strings.Replace(messages[0].Text, card.Escape(words), words, 1)
	}
	if len(notice.To) > 0 {
		messages[0].Quote = h.quote(notice.To[len(notice.To)-1].Ref)
	}
	return t.outbox.Post(tx, h.Place, messages...)
}
