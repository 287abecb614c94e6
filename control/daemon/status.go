package daemon

import (
	"context"
	"os"
	"slices"
	"strings"

	"botmux/control"
	"botmux/control/service"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

const lastEditRefused = "the last edit is not in force: "

func (d *daemon) status(context.Context, control.None) (control.Status, error) {
	status := Describe(d.Home, d.config.Current())
	status.Running, status.Version, status.PID, status.Started = true, Version(), os.Getpid(), d.started
	status.WebURL, status.Warnings = d.port.URL(), append(status.Warnings, d.warnings...)
	var open map[string]int
	err := d.db.View(func(tx *store.Tx) error {
		open = topic.Count(tx)
		return nil
	})
	for i := range status.Bots {
		if row := &status.Bots[i]; row.State != control.BotFailed {
			row.Sessions = open[row.AppID]
			d.describeLink(row)
			d.describeCLI(row)
		}
	}
	return status, err
}

func (d *daemon) describeLink(row *control.BotStatus) {
	link, _ := d.bots.Status(row.AppID)
	row.Calls, row.QuotaSpent, row.Warnings = link.Calls, link.QuotaSpent, append(row.Warnings, link.Warnings...)
	switch {
	case link.Connected:
		row.State = control.BotConnected
	case link.Failed:
		row.State = control.BotFailed
	default:
		row.State = control.BotConnecting
	}
	if link.Down != nil {
		row.Error = link.Down.Error()
	}
	row.Checking = link.Down == nil && (!link.Connected || link.Checking)
}

func (d *daemon) describeCLI(row *control.BotStatus) {
	problems := d.cliProblems.Load()
	if problems == nil {
		row.Checking = true
	} else if err := (*problems)[row.AppID]; err != nil {
		row.State, row.Error = control.BotFailed, strings.TrimPrefix(row.Error+"; "+err.Error(), "; ")
		d.recheckCLIs() // it may have been installed since
	}
}

// reassure tells systemd's watchdog that all is well while the API answers and the store takes writers.
func (d *daemon) reassure(ctx context.Context) error {
	client := control.NewClient(d.Home, 0)
	return service.Watchdog(ctx, d.Home, func(ctx context.Context) error {
		// This waits its turn among the writers, and is rolled back.
		_ = d.db.Update(func(*store.Tx) error { return store.ErrStop })
		_, err := control.GetStatus.Call(ctx, client, control.None{})
		return err
	})
}

// Describe is the status of a home as far as its files tell.
func Describe(home config.Home, c *config.Config) control.Status {
	status := control.Status{Home: home.Dir, Bots: []control.BotStatus{}, Warnings: slices.Clone(c.Warnings)}
	if c.Stale != nil {
		status.Warnings = append(status.Warnings, lastEditRefused+c.Stale.Error())
	}
	row := func(bot config.Bot, state control.BotState) control.BotStatus {
		return control.BotStatus{Index: bot.Index, Name: bot.Name, AppID: bot.AppID, CLI: bot.CLI, State: state}
	}
	for _, bot := range c.Bots {
		sound := row(bot, control.BotStopped)
		sound.Approvals = approvalsOf(bot, session.Info{})
		status.Bots = append(status.Bots, sound)
	}
	for _, refusal := range c.Refused {
		kept := slices.IndexFunc(c.Bots, func(b config.Bot) bool { return b.AppID == refusal.Bot.AppID && b.Index == refusal.Bot.Index })
		if kept >= 0 {
			status.Bots[kept].Warnings = []string{"it keeps its earlier settings: " + refusal.Err.Error()}
			continue
		}
		failed := row(refusal.Bot, control.BotFailed)
		failed.Error = refusal.Err.Error()
		status.Bots = append(status.Bots, failed)
	}
	slices.SortStableFunc(status.Bots, func(a, b control.BotStatus) int { return a.Index - b.Index })
	return status
}

// approvalsOf returns the mode of a session's running CLI, or else the one that its next launch gets.
// It is empty where botmux has no say: the CLI is the user's own, or the session is closed.
func approvalsOf(bot config.Bot, info session.Info) session.Approvals {
	switch {
	case info.Adopted() || info.Status == session.Closed:
		return ""
	case info.Approvals != "" || info.PID != 0:
		return info.Approvals
	case bot.DisableCLIBypass || info.KeepApprovals:
		return session.ApprovalsOn
	}
	return session.ApprovalsOff
}
