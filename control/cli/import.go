package cli

import (
	"context"

	"botmux/control/daemon"
	"botmux/control/nodeimport"
	"botmux/control/nodeimport/nodehome"
	"botmux/terminal/tmux"
)

type importCommand struct {
	DryRun bool `help:"Say what would be imported, and change nothing."`
}

func (c *importCommand) Run(ctx context.Context, app *App) error {
	files, err := daemon.Load(app.Home, app.Product)
	if err != nil {
		return err
	}
	clis, _ := daemon.CLIs(app.Adapters, files.Settings)
	report, err := nodeimport.Import(ctx, nodeimport.Options{Home: app.Home, Config: files, CLIs: clis, TmuxSocket: tmux.UserSocket(app.Home.Getenv("TMUX_TMPDIR")), DryRun: c.DryRun})
	if err != nil {
		return err
	}
	app.Printf("From %s:", nodehome.DataDir(app.Home))
	verb := "imported"
	if c.DryRun {
		verb = "would be imported"
	}
	for i, count := range []nodeimport.Count{report.Sessions, report.Schedules, report.Introductions, report.Webhooks, report.Roles} {
		app.Printf("  %s: %d %s, %d already here, %d skipped", []string{"sessions", "schedules", "introductions", "webhooks", "roles"}[i],
			count.Added, verb, count.Present, count.Skipped)
	}
	for _, note := range report.Notes {
		app.Printf("note: %s", note)
	}
	return nil
}
