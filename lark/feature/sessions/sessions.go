// Package sessions has the chat commands and the buttons that act on the session at hand.
package sessions

import (
	"context"
	"errors"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/terminal"
)

// Sessions is what steering needs of the session manager.
type Sessions interface {
	Do(ctx context.Context, id string, command session.Command) error
	View(ctx context.Context, id string) (session.View, error)
	Watch(ctx context.Context, id string) (pane terminal.Pane, release func(), err error)
}

// Steering holds what its rows need.
type Steering struct {
	Table    *command.Table // for /help
	Sessions Sessions
	Desk     *topic.Desk
	Topics   *topic.Topics
	Outbox   *outbox.Outbox
	// Version returns what the installed CLI of a session says of itself, or "".
	Version func(context.Context, session.Info) string
}

// Rows returns the commands and buttons.
func (s *Steering) Rows() command.Rows {
	asker := func(call *command.Call) string { return call.Session.Asked.Sender.ID }
	return command.Rows{
		Commands: []command.Command{
			{Name: "/help", Help: texts.HelpHelp, Right: route.Talk, Run: s.help},
			{Name: "/status", Help: texts.HelpStatus, Right: route.Operate, Run: inSession(s.status)},
			{
				Name: "/stop", Help: texts.HelpStop, Right: route.Concerned, Concerns: asker, Urgent: true, Halts: true, AtMostOnce: true,
				Run: inSession(s.stop),
			},
			{Name: "/screen", Help: texts.HelpScreen, Right: route.Concerned, Concerns: onlooker, Urgent: true, Run: inSession(s.screen)},
			{Name: "/restart", Help: texts.HelpRestart, Right: route.Operate, AtMostOnce: true, Run: inSession(s.restart)},
			{Name: "/close", Help: texts.HelpClose, Right: route.Operate, Halts: true, Run: inSession(s.close)},
			{Name: "/card", Help: texts.HelpCard, Right: route.Operate, Run: inSession(s.card)},
		},
		Buttons: []command.Button{
			{Name: card.ActionStop, Right: route.Concerned, Concerns: asker, Run: inSession(s.stop)},
			{Name: card.ActionRestart, Right: route.Operate, Run: inSession(s.restart)},
			{Name: card.ActionClose, Right: route.Operate, Run: inSession(s.close)},
			{Name: card.ActionResume, Right: route.Operate, Closed: true, Run: inSession(s.resume)},
		},
	}
}

func inSession(handler command.Handler) command.Handler {
	return func(ctx context.Context, call *command.Call) (texts.Text, error) {
		if call.Session.ID == "" {
			return texts.Text{}, texts.NoSessionHere
		}
		return handler(ctx, call)
	}
}

// stop answers only a click, with a toast. In the topic the session says when the turn has stopped, and once is enough.
func (s *Steering) stop(ctx context.Context, call *command.Call) (toast texts.Text, err error) {
	if call.Action.Name != "" {
		toast = texts.Stopping
	}
	return toast, s.Sessions.Do(ctx, call.Session.ID, session.Stop{Turn: call.Action.Args[card.ArgTurn]})
}

func (s *Steering) restart(ctx context.Context, call *command.Call) (texts.Text, error) {
	return texts.Restarting, s.Sessions.Do(ctx, call.Session.ID, session.Restart{})
}

// close says nothing itself: the session posts its closed card.
func (s *Steering) close(ctx context.Context, call *command.Call) (texts.Text, error) {
	return texts.Text{}, s.Sessions.Do(ctx, call.Session.ID, session.Close{})
}

func (s *Steering) resume(_ context.Context, call *command.Call) (texts.Text, error) {
	if call.Session.Status != session.Closed {
		return texts.Text{}, texts.CardOutOfDate
	}
	err := call.Commit(func(tx *store.Tx) error {
		place, err := s.Desk.Reopen(tx, call.Session.ID)
		if err != nil {
			return err
		}
		return s.Outbox.Say(tx, place, texts.SessionReopened)
	})
	if errors.Is(err, topic.ErrOccupied) {
		err = texts.NewerSessionHere
	}
	return texts.Text{}, err
}

func (s *Steering) card(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	view, err := s.Sessions.View(ctx, call.Session.ID)
	if err != nil {
		return reply, err
	}
	if view.Turn == "" { // the session has slept since its last turn
		view = session.View{Turn: call.Message.ID, Title: call.Session.Title, Status: session.Ready}
	}
	if !call.Bot.PrivateCard || call.Direct {
		return reply, call.Commit(func(tx *store.Tx) error { return s.Topics.Repost(tx, call.Session, view) })
	}
	snapshot := outbox.Card(s.Topics.Cards(call.Session).Snapshot(view))
	return texts.CardSentPrivately, call.Commit(func(tx *store.Tx) error {
		return s.Outbox.Post(tx, outbox.Place{App: call.Bot.AppID, User: call.Sender.ID}, snapshot)
	})
}
