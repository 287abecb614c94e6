package daemon

import (
	"cmp"
	"context"
	"slices"

	"botmux/adapters"
	"botmux/adapters/declared"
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
		d.config.Set(d.config.Current().Then(Load(d.Home, d.Adapters)))
		d.bots.Reload()
		d.launchable.recheck()
	})
}
