package daemon

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

func (d *daemon) wireSessionRoutes() {
	control.ListSessions.Serve(d.api, d.listSessions)
	control.CloseSession.Serve(d.api, d.sessionRoute(func(ctx context.Context, id string) error {
		return d.sessions.Do(ctx, id, session.Close{})
	}))
	control.WakeSession.Serve(d.api, d.sessionRoute(func(ctx context.Context, id string) error {
		return d.sessions.Do(ctx, id, session.Wake{})
	}))
	control.ResumeSession.Serve(d.api, d.sessionRoute(d.resumeSession))
	control.HoldSession.Serve(d.api, d.holdSession)
}

// sessionRoute makes a handler that acts on a session and answers with its new state.
func (d *daemon) sessionRoute(act func(ctx context.Context, id string) error) func(context.Context, control.SessionRef) (control.Session, error) {
	return func(ctx context.Context, ref control.SessionRef) (row control.Session, err error) {
		if err := act(ctx, ref.ID); err != nil {
			return row, withSessionCode(err)
		}
		err = d.db.View(func(tx *store.Tx) error {
			info, err := session.Get(tx, ref.ID)
			if err == nil {
				row, err = d.describeSession(tx, info)
			}
			return err
		})
		return row, err
	}
}

func withSessionCode(err error) error {
	switch {
	case errors.Is(err, session.ErrNotFound):
		return control.NotFound(err)
	case errors.Is(err, session.ErrNotClosed):
		return control.Fail(http.StatusConflict, "not_closed", err)
	case errors.Is(err, session.ErrAdopted):
		return control.Fail(http.StatusConflict, "adopt_unsupported", err)
	case errors.Is(err, topic.ErrOccupied):
		return control.Fail(http.StatusConflict, "anchor_occupied", texts.NewerSessionHere)
	}
	return err
}

func (d *daemon) listSessions(_ context.Context, query control.SessionQuery) ([]control.Session, error) {
	rows := []control.Session{}
	err := d.db.View(func(tx *store.Tx) error {
		return session.Each(tx, func(info session.Info) error {
			if query.Only == control.OnlyOpen && info.Status == session.Closed {
				return nil
			}
			row, err := d.describeSession(tx, info)
			rows = append(rows, row)
			return err
		})
	})
	slices.SortFunc(rows, func(a, b control.Session) int { return b.Created.Compare(a.Created) })
	return rows, err
}

func (d *daemon) describeSession(tx *store.Tx, info session.Info) (control.Session, error) {
	place, _, err := topic.PlaceOf(tx, info.ID)
	bot, _ := d.config.Bot(info.Bot)
	row := control.Session{
		ID: info.ID, Bot: info.Bot, BotName: cmp.Or(bot.Name, info.Bot), Title: info.Title, Dir: info.Dir, Status: info.Status,
		Owner: info.Owner, CLI: info.CLI, CLIName: info.CLIName, Backend: info.Backend, PID: info.PID, Foreign: info.Foreign,
		Conversation: info.Conversation, Waiting: info.Waiting, ChatID: place.Chat, RootID: place.Root,
		Approvals: approvalsOf(bot, info), Created: info.Created, Launched: info.Launched, LastActive: info.LastActive, Closed: info.Closed,
	}
	if info.Status != session.Closed {
		row.TerminalURL = d.terminals.ReadLink(info.ID)
	}
	return row, err
}

func (d *daemon) resumeSession(ctx context.Context, id string) error {
	var place outbox.Place
	err := d.db.View(func(tx *store.Tx) (err error) {
		place, _, err = topic.PlaceOf(tx, id)
		return err
	})
	if client, running := d.bots.Client(place.App); running && place.Chat != "" {
		err = contacts.ConfirmReachable(ctx, d.db, client, place.Chat)
	}
	if err != nil {
		return err
	}
	return d.db.Update(func(tx *store.Tx) error {
		place, err := d.desk.Reopen(tx, id)
		if err != nil {
			return err
		}
		return d.outbox.Say(tx, place, texts.SessionReopened)
	})
}

func (d *daemon) holdSession(ctx context.Context, ref control.SessionRef) (control.None, error) {
	_, release, err := d.sessions.Watch(ctx, ref.ID)
	if err == nil {
		defer release()
		<-ctx.Done()
	}
	return control.None{}, withSessionCode(err)
}
