package daemon

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"botmux/adapters"
	"botmux/adapters/declared"
	"botmux/control"
	"botmux/control/setup"
	"botmux/store/config"
)

// CLIs returns the built-in CLIs and those that config.json declares, which
// replace built-in ones of the same id. An error tells of declarations that were left out.
func CLIs(builtIn adapters.Set, settings config.Settings) (adapters.Set, error) {
	own, err := declared.Load(settings.CLIs)
	clis := slices.Clone(builtIn)
	for _, cli := range own {
		if i := slices.Index(builtIn.IDs(), cli.Traits().ID); i >= 0 {
			clis[i] = cli
		} else {
			clis = append(clis, cli)
		}
	}
	return clis, err
}

// Load reads a home's files, and also refuses each bot whose CLI is unknown.
func Load(home config.Home, builtIn adapters.Set) (*config.Config, error) {
	c, err := config.Load(home)
	if err != nil {
		return nil, err
	}
	clis, err := CLIs(builtIn, c.Settings)
	if err != nil {
		c.Warnings = append(c.Warnings, home.SettingsFile()+": "+err.Error())
	}
	c.Vet(func(bot *config.Bot) error {
		bot.CLI = cmp.Or(append([]string{bot.CLI}, clis.IDs()...)...)
		_, err := clis.Find(bot.CLI)
		return err
	})
	return c, nil
}

func (d *daemon) followConfig(ctx context.Context) error {
	return config.Watch(ctx, d.Home, func() {
		current := d.config.Current()
		next, err := Load(d.Home, d.Adapters)
		if err == nil {
			next.Vet(func(bot *config.Bot) error { return d.checkLogin(ctx, current, *bot) })
		}
		d.adopt(current.Then(next, err))
		d.bots.Reload()
		d.recheckCLIs()
		d.events.Publish(control.BotChanged, "")
	})
}

// checkLogin tries a connected bot's new credentials or address before it gives up the old.
func (d *daemon) checkLogin(ctx context.Context, current *config.Config, bot config.Bot) error {
	if old, ok := current.Bot(bot.AppID); ok && old.AppSecret == bot.AppSecret && old.BaseURL() == bot.BaseURL() {
		return nil
	}
	for _, old := range current.Bots {
		if status, _ := d.bots.Status(old.AppID); status.Connected && (old.AppID == bot.AppID || old.AppSecret == bot.AppSecret) {
			_, err := setup.CheckCredentials(ctx, bot, setup.Client(bot))
			return err
		}
	}
	return nil
}

// adopt puts a configuration in force, and logs each of its faults once.
func (d *daemon) adopt(next *config.Config) {
	var known []string
	if current := d.config.Current(); current != nil {
		known = faults(current)
	}
	for _, fault := range faults(next) {
		if !slices.Contains(known, fault) {
			d.log.Warn(fault)
		}
	}
	clis, _ := CLIs(d.Adapters, next.Settings) // Load has made a warning of any error
	d.cliSet.Store(&clis)
	d.config.Set(next)
}

func faults(c *config.Config) []string {
	all := slices.Clone(c.Warnings)
	for _, refusal := range c.Refused {
		all = append(all, fmt.Sprintf("the entry of %s is refused: %v", refusal.Bot, refusal.Err))
	}
	if c.Stale != nil {
		all = append(all, lastEditRefused+c.Stale.Error())
	}
	return all
}
