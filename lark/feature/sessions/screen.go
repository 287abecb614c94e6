package sessions

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal"
)

// mayWatch names who, besides operators, may ask for the screen. Where live cards
// are posted, their read-only link already shows it to the whole chat.
func mayWatch(call *command.Call) string {
	if call.Bot.DisableStreamingCard || slices.Contains(call.Bot.NoCardChats, call.Place.Chat) {
		return call.Session.Asked.Sender.ID
	}
	return call.Sender.ID
}

// screen only looks: it presses no key and wakes no CLI.
func (s sessions) screen(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	screen, err := s.look(ctx, call.Session.ID)
	switch {
	case errors.Is(err, session.ErrAsleep) || errors.Is(err, terminal.ErrGone):
		return ScreenAsleep, nil
	case err != nil:
		return reply, err
	}
	shown := narrow(screen.Lines)
	if shown == "" {
		return screenBlank, nil
	}
	// Plain text wraps on a phone, where a code block would run off the edge.
	snapshot := card.Reply{Title: call.Say(screenTitle.With(call.Session.CLIName)), Color: card.Grey, Markdown: card.Escape(shown)}
	place := call.Place
	if config.Of[Settings](call.Bot).PrivateCard && !call.Direct {
		place, reply = outbox.Place{App: call.Bot.AppID, User: call.Sender.ID}, cardSentPrivately
	}
	return reply, call.Commit(func(tx *store.Tx) error { return s.Outbox.Post(tx, place, outbox.Markdown(snapshot)...) })
}

func (s sessions) look(ctx context.Context, id string) (terminal.Screen, error) {
	pane, release, err := s.Sessions.Watch(ctx, id)
	if err != nil {
		return terminal.Screen{}, err
	}
	defer release()
	return pane.Screen(ctx)
}

// narrow takes out what only fills a wide terminal: long rules, padding and empty rows.
func narrow(rows []string) string {
	text := strings.Join(rows, "\n")
	text = regexp.MustCompile(`([─━═╌┄▀▄▔▁]{12})[─━═╌┄▀▄▔▁]+`).ReplaceAllString(text, "$1")
	text = regexp.MustCompile(` {9,}`).ReplaceAllString(text, "    ")
	text = regexp.MustCompile(`\n{3,}`).ReplaceAllString(text, "\n\n")
	return strings.Trim(text, "\n")
}
