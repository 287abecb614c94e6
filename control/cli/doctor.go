package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"botmux/control"
	"botmux/control/daemon"
	"botmux/control/doctor"
	"botmux/store/config"
)

type doctorCommand struct {
	Probe bool          `help:"Also drive each installed CLI through one turn, in a scratch HOME with a mock model."`
	Live  string        `placeholder:"CHAT" help:"Also try each call to Feishu in this chat (oc_...). What is posted is recalled."`
	Wait  time.Duration `default:"1m" placeholder:"DURATION" help:"How long --live waits for you to click its card and submit its form; 0 leaves that out."`
	Bot   string        `placeholder:"BOT" help:"Check only this bot: its index, name or app id."`
	JSON  bool          `help:"Print JSON, for scripts."`
}

func (c *doctorCommand) Run(ctx context.Context, app *App) error {
	if c.Live != "" && !strings.HasPrefix(c.Live, "oc_") {
		return errors.New("--live takes a chat id, which starts with oc_ and is shown in the group's settings")
	}
	d, err := c.doctor(ctx, app)
	if err != nil {
		return err
	}
	findings, problems := []doctor.Finding{}, 0
	d.Report = func(f doctor.Finding) {
		if findings = append(findings, f); f.Level == doctor.Problem {
			problems++
		}
		if !c.JSON {
			app.Printf("%-8s %s: %s", f.Level, f.Subject, f.Detail)
		}
	}
	d.Examine(ctx)
	if c.Probe {
		d.Probe(ctx)
	}
	if c.Live != "" {
		c.tryLive(ctx, app, d)
	}
	if c.JSON {
		err = app.PrintJSON(findings)
	}
	if problems > 0 {
		return fmt.Errorf("%d problem(s) found", problems)
	}
	return err
}

func (c *doctorCommand) doctor(ctx context.Context, app *App) (*doctor.Doctor, error) {
	check := control.HostCheck{Depth: control.Thorough}
	files, err := daemon.Load(app.Home, app.Product)
	if err != nil {
		files = &config.Config{Stale: err}
	} else if c.Bot != "" {
		bot, ok := files.Find(c.Bot)
		if !ok {
			return nil, fmt.Errorf("no bot %q can run; without --bot, doctor says why", c.Bot)
		}
		files.Bots, files.Refused, check.Host = []config.Bot{bot}, nil, bot.Host
		maps.DeleteFunc(files.Hosts, func(name string, _ config.Host) bool { return name != bot.Host })
	}
	status, err := app.settledStatus(ctx)
	if err != nil && !errors.Is(err, control.ErrNoDaemon) {
		return nil, err
	}
	clis, _ := daemon.CLIs(app.Adapters, files.Settings)
	return &doctor.Doctor{
		Home: app.Home, Self: app.Self, Config: files, CLIs: clis, Status: status,
		Orphans: daemon.RefuseOrphans(ctx, app.Home), Locate: daemon.NewLocator(clis, app.Environ).Locate,
		CheckHosts: func(ctx context.Context) (control.Status, error) {
			if status.Running {
				return control.CheckHosts.Call(ctx, app.Client(), check)
			}
			return daemon.CheckHosts(ctx, daemon.Options{Home: app.Home, Product: app.Product, Self: app.Self}, files)
		},
	}, nil
}

func (c *doctorCommand) tryLive(ctx context.Context, app *App, d *doctor.Doctor) {
	for _, bot := range d.Config.Bots {
		if reached := d.Live(ctx, bot, c.Live); reached && c.Wait > 0 {
			d.Clicks(ctx, bot, c.Live, c.Wait, func() {
				app.Warnf("botmux-%s has posted a card in the chat. Within %s, click its button and submit its form.", bot.Name, c.Wait)
			})
		}
	}
}
