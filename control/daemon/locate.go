package daemon

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"botmux/adapters"
	"botmux/adapters/scripted"
	"botmux/control"
	"botmux/session"
	"botmux/session/shellenv"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/pty"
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

// Locator finds a CLI as a launch would, for a command that has no daemon. It
// is not safe for concurrent use.
type Locator struct {
	sessions *session.Manager
	bot      config.Bot
}

// NewLocator looks among clis, from a process with the given environment.
func NewLocator(clis adapters.Set, environ []string) *Locator {
	l := &Locator{}
	l.sessions = session.NewManager(session.Config{
		Adapters: func() adapters.Set { return clis }, Environ: environ,
		Backends: map[string]terminal.Backend{session.PTY: &pty.Backend{}},
		Profile:  func(string) (session.Profile, error) { return profileOf(l.bot), nil },
	})
	return l
}

// Locate returns the command line with which a bot starts its CLI, and the CLI's environment.
func (l *Locator) Locate(bot config.Bot) (argv, environ []string, err error) {
	l.bot = bot
	l.bot.Backend = session.PTY // whether tmux works is another question
	return l.sessions.Check(bot.AppID)
}

// Installed returns the ids of the real CLIs that the user's shell finds.
func Installed(clis adapters.Set, environ []string) (ids []string) {
	env := shellenv.New(environ, clis, slog.New(slog.DiscardHandler)).Env("")
	for _, cli := range clis {
		if cli.Traits().ID != scripted.ID && env.LookPath(cli.Traits().Binary) != "" {
			ids = append(ids, cli.Traits().ID)
		}
	}
	return ids
}
