package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/audit"
)

// sessionRoute makes a handler that acts on a session and answers with its new state.
func (s *Server) sessionRoute(act func(ctx context.Context, id string) error) func(context.Context, control.SessionRef) (control.Session, error) {
	return func(ctx context.Context, ref control.SessionRef) (row control.Session, err error) {
		if err := act(ctx, ref.ID); err != nil {
			return row, withSessionCode(err)
		}
		err = s.DB.View(func(tx *store.Tx) error {
			info, err := session.Get(tx, ref.ID)
			if err == nil {
				row, err = s.describeSession(tx, info)
			}
			return err
		})
		return row, err
	}
}

func (s *Server) closeSession(ctx context.Context, id string) error {
	by := map[audit.Way]texts.Text{audit.Dashboard: texts.ClosedInDashboard, audit.Shell: texts.ClosedInShell, audit.Agent: texts.ClosedByAgent}
	return s.Sessions.Do(ctx, id, session.Close{By: by[control.ActorOf(ctx).Way]})
}

func withSessionCode(err error) error {
	switch {
	case errors.Is(err, session.ErrNotFound):
		return api.NotFound(err)
	case errors.Is(err, session.ErrNotClosed):
		return api.Fail(http.StatusConflict, "not_closed", err)
	case errors.Is(err, session.ErrAdopted):
		return api.Fail(http.StatusConflict, "adopt_unsupported", err)
	case errors.Is(err, topic.ErrOccupied):
		return api.Fail(http.StatusConflict, "anchor_occupied", texts.NewerSessionHere)
	}
	return err
}

func (s *Server) listSessions(ctx context.Context, query control.SessionQuery) ([]control.Session, error) {
	rows := []control.Session{}
	var infos []session.Info
	err := s.DB.View(func(tx *store.Tx) error {
		return session.Each(tx, func(info session.Info) error {
			if query.Only == control.OnlyOpen && info.Status == session.Closed {
				return nil
			}
			row, err := s.describeSession(tx, info)
			rows, infos = append(rows, row), append(infos, info)
			return err
		})
	})
	branches := topic.Branches(ctx, s.Hosts, infos)
	for i, row := range rows {
		rows[i].Branch = cmp.Or(branches[row.ID], row.Branch)
	}
	slices.SortFunc(rows, func(a, b control.Session) int { return b.Created.Compare(a.Created) })
	return rows, err
}

func (s *Server) describeSession(tx *store.Tx, info session.Info) (control.Session, error) {
	place, _, err := topic.PlaceOf(tx, info.ID)
	bot, _ := s.Bots.Bot(info.Bot)
	row := control.Session{
		ID: info.ID, Bot: info.Bot, BotName: cmp.Or(bot.Name, info.Bot), Title: info.Title, Host: info.Host, Dir: info.Dir, Status: info.Status,
		Owner: info.Owner, CLI: info.CLI, CLIName: info.CLIName, Backend: info.Backend, PID: info.PID, Foreign: info.Foreign,
		Conversation: info.Conversation, Sandboxed: info.Confined, Waiting: info.Waiting, ChatID: place.Chat, RootID: place.Root,
		Approvals: topic.Approvals(bot, info), Created: info.Created, Launched: info.Launched, LastActive: info.LastActive, Closed: info.Closed,
		Background: info.Background,
	}
	if worktree, own := topic.WorktreeOf(tx, info.Where()); own {
		row.Branch = worktree.Branch
	}
	row.Model, row.Effort = topic.ModelOf(bot, info)
	if info.Status != session.Closed {
		row.TerminalURL = s.Terminals.ReadLink(info.ID)
	}
	return row, err
}

func (s *Server) resumeSession(ctx context.Context, id string) error {
	var place outbox.Place
	err := s.DB.View(func(tx *store.Tx) (err error) {
		place, _, err = topic.PlaceOf(tx, id)
		return err
	})
	if client, running := s.Apps.Client(place.App); running && place.Chat != "" {
		err = contacts.ConfirmReachable(ctx, s.DB, client, place.Chat)
	}
	if err != nil {
		return err
	}
	return s.DB.Update(func(tx *store.Tx) error {
		place, err := s.Topics.Reopen(tx, id)
		if err != nil {
			return err
		}
		return s.Outbox.Say(tx, place, texts.SessionReopened)
	})
}

func (s *Server) holdSession(ctx context.Context, ref control.SessionRef) (api.None, error) {
	_, release, err := s.Sessions.Watch(ctx, ref.ID)
	if err == nil {
		defer release()
		<-ctx.Done()
	}
	return api.None{}, withSessionCode(err)
}

// markerWait is how long the dashboard waits for the message with which it marks a session's topic.
const markerWait = 15 * time.Second

func (s *Server) locate(ctx context.Context, r control.SessionRef) (control.Link, error) {
	var place outbox.Place
	var found bool
	err := s.DB.View(func(tx *store.Tx) (err error) {
		place, found, err = topic.PlaceOf(tx, r.ID)
		return err
	})
	if err != nil {
		return control.Link{}, err
	}
	if !found {
		return control.Link{}, api.NotFound(texts.DashboardNoPlace.With(r.ID))
	}
	bot, _, err := s.bot(place.App)
	if err != nil {
		return control.Link{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, markerWait)
	defer cancel()
	_, err = s.Outbox.Send(ctx, place, outbox.Text(texts.DashboardMarker.In(bot.Lang)))
	switch {
	case errors.Is(err, outbox.ErrPending):
		return control.Link{}, texts.DashboardMarkerWaits
	case errors.Is(err, outbox.ErrGone):
		return control.Link{}, texts.FeishuTargetGone
	case err != nil:
		return control.Link{}, lark.Explain(err)
	}
	return control.Link{Link: contacts.TopicLink(bot, place.Chat, place.Root)}, nil
}
