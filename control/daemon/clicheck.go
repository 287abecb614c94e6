package daemon

import (
	"context"
	"maps"
	"time"

	"botmux/control"
)

// recheckPause keeps a caller of status from having the user's shell run again and again.
const recheckPause = 2 * time.Second

// checkCLIs finds each bot's CLI at the start and whenever it is asked to. That
// also has the user's shell probed before the first message needs it.
func (d *daemon) checkCLIs(ctx context.Context) error {
	for {
		before, problems := d.cliProblems.Load(), map[string]error{}
		for _, bot := range d.config.Current().Bots {
			_, _, err := d.sessions.Check(bot.AppID)
			if problems[bot.AppID] = err; err != nil && (before == nil || (*before)[bot.AppID] == nil) {
				d.log.Error("cannot start its CLI", "bot", bot.Name, "error", err)
			}
		}
		if d.cliProblems.Store(&problems); before == nil || !maps.EqualFunc(*before, problems, func(a, b error) bool { return (a == nil) == (b == nil) }) {
			d.events.Publish(control.BotChanged, "")
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(recheckPause):
		}
		select {
		case <-ctx.Done():
			return nil
		case <-d.recheck:
		}
	}
}

func (d *daemon) recheckCLIs() {
	select {
	case d.recheck <- struct{}{}:
	default:
	}
}
