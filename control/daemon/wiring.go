package daemon

import (
	"context"
	"net/http"
	"time"

	"botmux/control"
	"botmux/control/dashboard"
	"botmux/control/server"
	"botmux/control/service"
	"botmux/lark/api"
	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
)

// wire builds the parts, each from those before it, and returns the work that lasts as long as the daemon.
func (d *daemon) wire(ctx context.Context, mux *control.Mux) (map[string]supervise.Child, error) {
	port, err := web.Listen(ctx, d.Home.Web(), d.log)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = port.Close() }) // in case the daemon never gets to serve it
	webhooks, err := d.listenForWebhooks(ctx, port)
	if err != nil {
		return nil, err
	}
	userTmux := &tmux.Foreign{Names: d.nameCLI}
	d.sessions = d.newSessions(ctx, userTmux, mux)
	mux.ServeJoin(d.sessions)
	terminals, err := web.New(web.Config{DB: d.db, Sessions: viewedSessions{d}, URL: port.URL, Now: time.Now, Log: d.log})
	if err != nil {
		return nil, err
	}
	env := command.NewEnv(command.Env{
		Home: d.Home, Bots: d.config, DB: d.db, Apps: &d.apps, CLIs: d.clis, Sessions: d.sessions, Hosts: d.sessions.Hosts,
		Terminals: terminals, WebURL: port.URL, WebhookURL: webhooks.url, UserTmux: userTmux, Events: &d.events, Stopping: ctx.Done(), Log: d.log,
	}, d.sessions)
	if d.bots, err = bot.NewSet(env, d.Features); err != nil {
		return nil, err
	}
	hostWatch := &server.HostWatch{Sessions: d.sessions, Config: d.config.Current, Events: &d.events}
	d.server = server.New(server.Config{Set: d.bots, Version: Version(), Started: d.started, WebURL: port.URL, Warnings: d.warnings, HostWatch: hostWatch}, mux)
	board, err := dashboard.New(dashboard.Config{API: mux, TokenFile: d.Home.Path("data", "dashboard-token"), BaseURL: port.URL})
	if err != nil {
		return nil, err
	}
	pages, onlyWebhooks := http.NewServeMux(), http.NewServeMux()
	for _, parts := range d.bots.Parts {
		for pattern, page := range parts.Pages {
			pages.Handle(pattern, page)
		}
		for pattern, handler := range parts.Webhooks {
			pages.Handle(pattern, handler)
			onlyWebhooks.Handle(pattern, handler)
		}
	}
	pages.Handle(web.Path, terminals.Handler())
	pages.Handle("/", board.Handler())
	d.setHosts()
	return map[string]supervise.Child{
		"volumes":  d.keepTidy,
		"hosts":    func(context.Context) error { d.sessions.Hosts.Wait(); return nil },
		"web":      func(ctx context.Context) error { return port.Serve(ctx, pages) },
		"sessions": func(ctx context.Context) error { return d.sessions.Run(ctx, d.bots.Audiences(), d.bots.Hooks()...) },
		"webhooks": func(ctx context.Context) error { return webhooks.serve(ctx, onlyWebhooks) },
		"bots":     d.bots.Run, "CLI check": d.server.CheckCLIs, "host check": hostWatch.Run,
		"config": d.followConfig, "pruning": d.keepPruning, "watchdog": d.feedWatchdog,
	}, nil
}

// feedWatchdog tells systemd that all is well while the API answers and the store takes writers.
func (d *daemon) feedWatchdog(ctx context.Context) error {
	client := control.NewClient(d.Home, 0)
	return service.Watchdog(ctx, d.Home, func(ctx context.Context) error {
		// An empty write proves that no writer is stuck. It is rolled back.
		_ = d.db.Update(func(*store.Tx) error { return store.ErrStop })
		_, err := control.GetStatus.Call(ctx, client, api.None{})
		return err
	})
}
