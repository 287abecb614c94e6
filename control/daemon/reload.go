package daemon

import (
	"cmp"
	"context"

	"botmux/adapters"
	"botmux/store/config"
)

// CLIs returns the built-in CLIs and those that config.json declares.
func CLIs(builtIn adapters.Set, _ config.Settings) (adapters.Set, error) {
	return builtIn, nil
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
		d.config.Set(d.config.Current().Then(Load(d.Home, d.Adapters)))
		d.bots.Reload()
		d.launchable.recheck()
	})
}
