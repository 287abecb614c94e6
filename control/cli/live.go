package cli

import (
	"context"
	"time"

	"botmux/control/doctor"
)

// liveFlags are doctor's, for --live.
type liveFlags struct {
	Wait time.Duration `default:"1m" placeholder:"DURATION" help:"How long --live waits for you to click its card and submit its form; 0 leaves that out."`
}

func (f liveFlags) try(ctx context.Context, app *App, d *doctor.Doctor, chat string) {
	for _, bot := range d.Config.Bots {
		if reached := d.Live(ctx, bot, chat); reached && f.Wait > 0 {
			d.Clicks(ctx, bot, chat, f.Wait, func() {
				app.Warnf("botmux-%s has posted a card in the chat. Within %s, click its button and submit its form.", bot.Name, f.Wait)
			})
		}
	}
}
