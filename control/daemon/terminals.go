package daemon

import (
	"context"
	"errors"
	"net/http"
	"time"

	"botmux/assets/texts"
	"botmux/lark/feature/adopt"
	"botmux/lark/feature/sessions"
	"botmux/lark/rights"
	"botmux/session"
	"botmux/terminal"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
)

// wireWeb opens the web port. It comes before the bots, whose cards link to it.
func (d *daemon) wireWeb(ctx context.Context) (err error) {
	if d.port, err = web.Listen(ctx, d.Home.Web(), d.log); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = d.port.Close() }) // in case the daemon never gets to serve it
	d.terminals, err = web.New(web.Config{DB: d.db, Sessions: viewedSessions{d}, URL: d.port.URL, Now: time.Now, Log: d.log})
	if err != nil {
		return err
	}
	d.web = http.NewServeMux()
	d.web.Handle(web.Path, d.terminals.Handler())
	d.keep("web", func(ctx context.Context) error { return d.port.Serve(ctx, d.web) })
	return nil
}

// wireTerminals adds the chat's ways into a terminal, and a terminal's way into the chat.
func (d *daemon) wireTerminals() {
	d.foreign.Names = func(argv []string) (title, command string) {
		for _, cli := range d.clis() {
			if cli.Recognize(argv) {
				return cli.Traits().Name, cli.Traits().Binary
			}
		}
		return "", ""
	}
	links := sessions.Links{New: d.terminals.WriteLink, Outbox: d.outbox}
	adoption := &adopt.Adoption{
		Scanner: adopt.Scanner{Tmux: &d.foreign, CLIs: d.clis, Socket: d.Home.Getenv("BOTMUX_ADOPT_SOCKET")},
		Desk:    d.desk, Sessions: d.sessions, Outbox: d.outbox, TerminalURL: d.terminals.ReadLink,
	}
	if adoption.Socket == "" {
		adoption.Socket = tmux.UserSocket(d.Home.Getenv("TMUX_TMPDIR"))
	}
	d.table.Add(links.Rows())
	d.table.Add(adoption.Rows())
}

// viewedSessions is the sessions as the web terminal needs them.
type viewedSessions struct{ *daemon }

func (v viewedSessions) State(id string) (web.State, error) {
	info, err := v.sessions.Info(id)
	if errors.Is(err, session.ErrNotFound) || info.Status == session.Closed {
		return web.State{}, texts.LinkClosed
	}
	bot, _ := v.config.Bot(info.Bot)
	return web.State{Title: info.Title, CLI: info.CLIName, Status: string(info.Status), Lang: bot.Lang}, err
}

func (v viewedSessions) MayOperate(id, operator string) bool {
	info, err := v.sessions.Info(id)
	bot, listed := v.config.Bot(info.Bot)
	return err == nil && listed && rights.Operates(v.db, bot, operator)
}

func (v viewedSessions) Watch(ctx context.Context, id string) (terminal.Pane, func(), error) {
	return v.sessions.Watch(ctx, id)
}

func (v viewedSessions) Wake(ctx context.Context, id string) error {
	return v.sessions.Do(ctx, id, session.Wake{})
}
