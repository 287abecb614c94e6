package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"botmux/control"
	"botmux/control/daemon"
	"botmux/control/server"
	"botmux/lark/api"
	"botmux/store/config"
)

type statusCommand struct {
	JSON bool `help:"Print JSON, for scripts."`
}

// Run exits with 1 when no daemon runs, so that a script can ask.
func (c *statusCommand) Run(ctx context.Context, app *App) error {
	status, err := control.GetStatus.Call(ctx, app.Client(), api.None{})
	if err == nil && len(status.Hosts) > 0 {
		status, err = control.CheckHosts.Call(ctx, app.Client(), control.HostCheck{})
	}
	if errors.Is(err, control.ErrNoDaemon) {
		files, problem := daemon.Load(app.Home, app.Product)
		if problem != nil {
			files = &config.Config{Warnings: []string{problem.Error()}}
		}
		status = server.Describe(app.Home, files)
	} else if err != nil {
		return err
	}
	if c.JSON {
		return errors.Join(app.PrintJSON(status), err)
	}
	app.printStatus(status)
	return err
}

func (app *App) printStatus(status control.Status) {
	if status.Running {
		app.Printf("botmux %s is running in %s (pid %d, up %s)\n",
			status.Version, status.Home, status.PID, time.Since(status.Started).Round(time.Second))
	}
	if len(status.Bots) > 0 {
		table := tabwriter.NewWriter(app.Stdout, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "APP\tCLI\tSTATE\tAPPROVALS\tSESSIONS\tCALLS THIS MONTH\tBOT")
		for _, bot := range status.Bots {
			approvals := cmp.Or(string(bot.Approvals), "-")
			if bot.WithoutApprovals > 0 {
				approvals += fmt.Sprintf(" (%d from the next turn)", bot.WithoutApprovals)
			}
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\tbotmux-%s\n", bot.AppID, bot.CLI, bot.State, approvals, bot.Sessions, bot.Calls, bot.Name)
		}
		_ = table.Flush()
	}
	app.printHosts(status)
	for _, bot := range status.Bots {
		if bot.Error != "" {
			app.Printf("error: botmux-%s: %s", bot.Name, bot.Error)
		}
		for _, warning := range bot.Warnings {
			app.Printf("warning: botmux-%s: %s", bot.Name, warning)
		}
	}
	for _, warning := range status.Warnings {
		app.Printf("warning: %s", warning)
	}
}

// printHosts prints a table, and then what is wrong with each host.
func (app *App) printHosts(status control.Status) {
	if len(status.Hosts) == 0 {
		return
	}
	table := tabwriter.NewWriter(app.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nHOST\tSTATE\tSINCE\tVERSION\tDEFAULT OF\tCLIS")
	for _, host := range status.Hosts {
		var since string
		if !host.Since.IsZero() {
			since = host.Since.Format(time.DateTime)
		}
		var bots []string
		for _, bot := range status.Bots {
			if bot.Host == host.Name {
				bots = append(bots, "botmux-"+bot.Name)
			}
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", host.Name, host.State,
			cmp.Or(since, "-"), cmp.Or(host.Version, "-"), cmp.Or(strings.Join(bots, ", "), "-"), cmp.Or(host.Installed(), "-"))
	}
	_ = table.Flush()
	for _, host := range status.Hosts {
		if host.State == control.HostAway {
			app.Printf("error: host %s: %s", host.Name, host.Error)
		} else if host.Error != "" {
			app.Printf("waiting: host %s: %s", host.Name, host.Error)
		}
		for _, warning := range host.Warnings {
			app.Printf("warning: host %s: %s", host.Name, warning)
		}
	}
}
