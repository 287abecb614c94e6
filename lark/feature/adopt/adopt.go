// Package adopt connects a topic to a CLI that somebody started in their own tmux.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/terminal/process"
	"botmux/terminal/tmux"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

type adoption struct {
	command.Env
	socket string // of the user's own tmux server
}

func newParts(env command.Env) command.Parts {
	a := adoption{env, cmp.Or(env.Home.Getenv("BOTMUX_ADOPT_SOCKET"), tmux.UserSocket(env.Home.Getenv("TMUX_TMPDIR")))}
	return command.Parts{
		Commands: []command.Command{{Name: "/adopt", Usage: adoptUsage, Help: adoptHelp, Right: route.Operate, Run: a.command}},
		Buttons: []command.Button{
			{Name: actionPick, Right: route.Operate, Run: a.picked},
			{Name: card.ActionAdopt, Right: route.Operate, Run: a.process},
			{Name: card.ActionDisconnect, Right: route.Operate, Run: a.disconnect},
			{Name: card.ActionTakeOver, Right: route.Operate, Run: a.takeOver},
		},
	}
}

func (a adoption) command(ctx context.Context, call *command.Call) (texts.Text, error) {
	if err := refuseOccupied(call.Session); err != nil {
		return texts.Text{}, err
	}
	panes, err := a.scan(ctx)
	if err != nil {
		return texts.Text{}, err
	}
	if call.Args == "" {
		return texts.Text{}, call.Commit(func(tx *store.Tx) error { return a.offer(tx, call, panes) })
	}
	i := slices.IndexFunc(panes, func(c candidate) bool { return slices.Contains(c.addresses, call.Args) })
	switch {
	case i < 0:
		return texts.Text{}, adoptNoSuchPane.With(card.Line(call.Args, 60))
	case !panes[i].hasCLI():
		return texts.Text{}, adoptNoCLIInPane.With(panes[i].Address)
	}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		info, err := a.open(tx, call, call.Place, panes[i])
		if err != nil {
			return err
		}
		return a.Outbox.Post(tx, call.Place, outbox.Card(a.adoptedCard(call, info, panes[i])))
	})
}

func refuseOccupied(occupant session.Info) error {
	switch {
	case occupant.Adopted():
		return adoptAlreadyHere.With(occupant.Foreign.Address)
	case occupant.ID != "":
		return adoptTopicBusy
	}
	return nil
}

func (a adoption) offer(tx *store.Tx, call *command.Call, panes []candidate) error {
	taken, err := connected(tx)
	if err != nil {
		return err
	}
	panes = slices.DeleteFunc(panes, func(c candidate) bool { return !c.hasCLI() })
	free := slices.DeleteFunc(slices.Clone(panes), func(c candidate) bool { return taken[c.PID] })
	switch {
	case len(panes) == 0:
		return adoptNothingFound.With(a.socket)
	case len(free) == 0:
		return adoptAllTaken
	}
	return a.Outbox.SetCard(tx, pickerKey(call.Bot.AppID, call.Message.ID), call.Place, pickerCard(call, free))
}

// connected returns the pids of the CLIs that some topic drives already.
func connected(tx *store.Tx) (map[int]bool, error) {
	pids := map[int]bool{}
	return pids, session.Each(tx, func(info session.Info) error {
		if f := info.Foreign; f != nil && info.Status != session.Closed && (process.ID{PID: f.PID, Started: f.Started}).Alive() {
			pids[f.PID] = true
		}
		return nil
	})
}

func (a adoption) picked(ctx context.Context, call *command.Call) (texts.Text, error) {
	panes, err := a.scan(ctx)
	if err != nil {
		return texts.Text{}, err
	}
	i := slices.IndexFunc(panes, func(c candidate) bool { return c.hasCLI() && c.choice() == call.Click.Option })
	if i < 0 {
		return texts.Text{}, adoptCLIGone
	}
	args := call.Action.Args
	place := outbox.Place{App: call.Bot.AppID, Chat: call.Click.Chat, Root: args[argRoot], Thread: args[argThread], In: args[card.ArgIn]}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		info, err := a.open(tx, call, place, panes[i])
		if err != nil {
			return err
		}
		return a.Outbox.FinishCard(tx, pickerKey(place.App, args[argCommand]), place, a.adoptedCard(call, info, panes[i]))
	})
}

// choice names the process as well as the pane, so that an old card cannot adopt a CLI that was started there later.
func (c candidate) choice() string { return fmt.Sprint(c.Pane, " ", c.PID) }

func (a adoption) open(tx *store.Tx, call *command.Call, place outbox.Place, c candidate) (session.Info, error) {
	occupant, err := topic.SessionAt(tx, place)
	taken, takenErr := connected(tx)
	if err = errors.Join(err, takenErr, refuseOccupied(occupant)); err != nil {
		return session.Info{}, err
	}
	if taken[c.PID] {
		return session.Info{}, adoptTaken.With(c.Address)
	}
	return a.Topics.Create(tx, place, session.Spec{
		Title: filepath.Base(c.dir), Workspace: session.Workspace{Dir: c.dir}, CLI: c.cli.ID, Foreign: &c.Foreign,
		Owner: bridge.Sender{ID: call.Sender.ID, Name: call.Sender.Name},
	})
}

// disconnect must not close a session that has been taken over since its card was drawn.
func (a adoption) disconnect(ctx context.Context, call *command.Call) (texts.Text, error) {
	if !call.Session.Adopted() {
		return texts.Text{}, texts.CardOutOfDate
	}
	return texts.Text{}, a.Sessions.Do(ctx, call.Session.ID, call.Closing())
}

func (a adoption) takeOver(ctx context.Context, call *command.Call) (texts.Text, error) {
	if !call.Session.Adopted() {
		return texts.Text{}, texts.CardOutOfDate
	}
	all, err := a.Sessions.List()
	if err != nil {
		return texts.Text{}, err
	}
	for _, other := range all { // one that is asleep would start a second process at its next message
		if other.ID != call.Session.ID && other.Status != session.Closed && other.Conversation != "" && other.Conversation == call.Session.Conversation {
			return texts.Text{}, adoptOtherSession.With(other.Title)
		}
	}
	return adoptTakingOver, a.Sessions.Do(ctx, call.Session.ID, session.TakeOver{})
}
