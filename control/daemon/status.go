package daemon

import (
	"context"
	"os"
	"slices"

	"botmux/control"
	"botmux/control/service"
	"botmux/store"
	"botmux/store/config"
)

func (d *daemon) status(context.Context, control.None) (control.Status, error) {
	status := Describe(d.Home, d.config.Current())
	status.Running, status.Version, status.PID, status.Started = true, Version(), os.Getpid(), d.started
	for i := range status.Bots {
		if err := d.describeBot(&status.Bots[i]); err != nil {
			return status, err
		}
	}
	return status, nil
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
		status.Warnings = append(status.Warnings, "the last edit is not in force: "+c.Stale.Error())
	}
	row := func(bot config.Bot, state control.BotState) control.BotStatus {
		return control.BotStatus{Index: bot.Index, Name: bot.Name, AppID: bot.AppID, CLI: bot.CLI, State: state}
	}
	for _, bot := range c.Bots {
		status.Bots = append(status.Bots, row(bot, control.BotStopped))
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
