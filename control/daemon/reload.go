package daemon

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"botmux/control/server"
	"botmux/control/setup"
	"botmux/lark/api"
	"botmux/session/sandbox/proxy"
	"botmux/store/config"
)

// Load reads a home's files, and also refuses each bot whose CLI is unknown, or whose sandboxHosts cannot be read.
func Load(home config.Home, product Product) (*config.Config, error) {
	var fields []any
	for _, feature := range product.Features {
		if feature.Settings != nil {
			fields = append(fields, feature.Settings)
		}
	}
	c, err := config.Load(home, fields...)
	if err != nil {
		return nil, err
	}
	clis, err := CLIs(product.Adapters, c.Settings)
	if err != nil {
		c.Warnings = append(c.Warnings, home.SettingsFile()+": "+err.Error())
	}
	c.Vet("cliId", func(bot *config.Bot) error {
		bot.CLI = cmp.Or(append([]string{bot.CLI}, clis.IDs()...)...)
		return CheckCLI(clis, bot.CLI)
	})
	c.Vet("sandboxHosts", func(bot *config.Bot) error {
		_, err := proxy.ParseHosts(bot.SandboxHosts)
		return err
	})
	c.Vet("host", func(bot *config.Bot) error { return vetHost(bot, c.Settings) })
	return c, nil
}

func (d *daemon) followConfig(ctx context.Context) error {
	return config.Watch(ctx, d.Home, func() {
		current := d.config.Current()
		next, err := Load(d.Home, d.Product)
		if err == nil {
			next.Vet("larkAppSecret", func(bot *config.Bot) error { return d.checkLogin(ctx, current, *bot) })
		}
		d.adopt(current.Then(next, err))
		d.setHosts()
		d.bots.Reload()
		d.sessions.Reconsider()
		d.server.RecheckCLIs()
		d.events.Publish(api.BotChanged, "")
	})
}

// checkLogin tests a connected bot's new credentials or address, so that a typo does not cost it a working connection.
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
	known := faults(d.config.Current())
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
		all = append(all, server.LastEditRefused+c.Stale.Error())
	}
	return all
}
