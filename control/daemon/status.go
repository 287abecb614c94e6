package daemon

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"botmux/control"
	"botmux/control/dashboard"
	"botmux/control/service"
	"botmux/lark/feature/sessions"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

const lastEditRefused = "the last edit is not in force: "

func (d *daemon) status(context.Context, control.None) (control.Status, error) {
	status := Describe(d.Home, d.config.Current())
	status.Running, status.Version, status.PID, status.Started = true, Version(), os.Getpid(), d.started
	status.WebURL, status.Warnings = d.port.URL(), slices.Concat(status.Warnings, d.warnings, d.db.SetAside())
	var open map[string]int
	err := d.db.View(func(tx *store.Tx) error {
		open = topic.Count(tx)
		for i := range status.Bots {
			if row := &status.Bots[i]; row.Approvals == session.ApprovalsOn {
				_ = countUnguarded(tx, row) // a damaged record must not hide the status
			}
		}
		return nil
	})
	for i := range status.Bots {
		if row := &status.Bots[i]; row.State != control.BotFailed {
			row.Sessions = open[row.AppID]
			d.describeLink(row)
			d.describeStranded(row)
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

func (d *daemon) describeStranded(row *control.BotStatus) {
	_ = d.db.View(func(tx *store.Tx) error { // it fails only once the store is closed
		warnings, err := dashboard.Stranded(tx, row.AppID)
		row.WarningsZh = map[string]string{}
		for _, warning := range warnings {
			row.Warnings, row.WarningsZh[warning.En] = append(row.Warnings, warning.En), warning.Zh
		}
		return err
	})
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
		sound.Approvals, sound.Warnings = approvalsOf(bot, session.Info{}), missingDirs(bot)
		status.Bots = append(status.Bots, sound)
	}
	for _, refusal := range c.Refused {
		kept := slices.IndexFunc(c.Bots, func(b config.Bot) bool { return b.AppID == refusal.Bot.AppID && b.Index == refusal.Bot.Index })
		if kept >= 0 {
			status.Bots[kept].Warnings = append(status.Bots[kept].Warnings, "it keeps its earlier settings: "+refusal.Err.Error())
			continue
		}
		failed := row(refusal.Bot, control.BotFailed)
		failed.Error = refusal.Err.Error()
		status.Bots = append(status.Bots, failed)
	}
	slices.SortStableFunc(status.Bots, func(a, b control.BotStatus) int { return a.Index - b.Index })
	return status
}

func approvalsOf(bot config.Bot, info session.Info) session.Approvals {
	return sessions.Approvals(bot, info)
}

// missingDirs warns of each directory in a bot's entry that is not there.
func missingDirs(bot config.Bot) (warnings []string) {
	check := func(key, dir string) {
		if dir != "" && !config.IsDir(dir) {
			warnings = append(warnings, fmt.Sprintf("%q: %s is not a directory; create it, or correct it in bots.json", key, dir))
		}
	}
	for _, dir := range bot.WorkingDirs {
		check("workingDir", dir)
	}
	check("defaultWorkingDir", bot.DefaultWorkingDir)
	check("defaultOncall", bot.DefaultOncall.WorkingDir)
	for _, chat := range bot.OncallChats {
		check("oncallChats", chat.WorkingDir)
	}
	return warnings
}

// countUnguarded counts the running CLIs that do not ask yet, although their bot's approvals are on.
func countUnguarded(tx *store.Tx, row *control.BotStatus) error {
	return topic.Each(tx, row.AppID, func(id string, _ outbox.Place) error {
		if info, err := session.Get(tx, id); err == nil && info.Approvals == session.ApprovalsOff {
			row.WithoutApprovals++
		}
		return nil
	})
}
