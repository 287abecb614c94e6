package daemon

import (
	"context"
	"net/http"

	"botmux/control"
	"botmux/control/dashboard"
)

func (d *daemon) wireDashboard() error {
	board, err := dashboard.New(dashboard.Config{API: d.api, TokenFile: d.Home.Path("data", "dashboard-token"), BaseURL: d.port.URL})
	if err != nil {
		return err
	}
	d.web.Handle("/", board.Handler())
	dashboard.Chats{Home: d.Home, Config: d.config, DB: d.db, Sessions: d.sessions, Outbox: d.outbox, Client: d.bots.Client}.Serve(d.api)
	control.ListBots.Serve(d.api, func(ctx context.Context, none control.None) ([]control.BotStatus, error) {
		status, err := d.status(ctx, none)
		return status.Bots, err
	})
	d.api.Handle(control.Metrics, d.metrics)
	return nil
}

func (d *daemon) metrics(w http.ResponseWriter, r *http.Request) error {
	status, err := d.status(r.Context(), control.None{})
	if err != nil {
		return err
	}
	sessions, err := d.sessions.List()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	dashboard.WriteMetrics(w, status, sessions)
	return nil
}
