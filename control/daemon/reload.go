package daemon

import (
	"context"

	"botmux/store/config"
)

func (d *daemon) followConfig(ctx context.Context) error {
	return config.Watch(ctx, d.Home, func() {
		d.config.Set(d.config.Current().Reload(d.Home, func(_ *config.Config, bot config.Bot) error {
			_, err := d.Adapters.Find(bot.CLI)
			return err
		}))
	})
}
