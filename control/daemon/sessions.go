package daemon

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"botmux/adapters"
	"botmux/assets/prompt"
	"botmux/control"
	"botmux/control/service"
	"botmux/session"
	"botmux/terminal"
	"botmux/terminal/process"
	"botmux/terminal/pty"
	"botmux/terminal/tmux"
)

func (d *daemon) wireSessions() {
	backends := map[string]terminal.Backend{session.PTY: &pty.Backend{}}
	server, err := tmux.New(tmux.Config{Home: d.Home.Dir, Self: d.Self, Spawn: service.TmuxSpawner(d.Home, d.Self, d.log)})
	if err != nil {
		d.log.Warn("sessions will run in plain ptys, and end with the daemon", "error", err)
	} else {
		backends[session.Tmux] = server
	}
	environ := make([]string, 0, len(d.Home.Env))
	for key, value := range d.Home.Env {
		environ = append(environ, key+"="+value)
	}
	d.sessions = session.NewManager(session.Config{
		DB: d.db, Adapters: d.clis, Backends: backends, Profile: d.profile,
		Foreign: func(f session.Foreign) (terminal.Pane, error) {
			return d.foreign.Pane(f.Socket, f.Pane, process.ID{PID: f.PID, Started: f.Started})
		},
		RunDir: d.Home.RunDir(), Self: d.Self, BinDir: d.Home.BinDir(),
		Env: []string{"BOTMUX_HOME=" + d.Home.Dir}, Environ: environ, Log: d.log,
	})
	d.sessions.OnChange(func(info session.Info) { d.events.Publish(control.SessionChanged, info.ID) })
	d.keep("sessions", d.sessions.Run)
	d.launchable.stale = make(chan struct{}, 1)
	d.keep("CLI check", d.checkCLIs)
}

func (d *daemon) clis() adapters.Set {
	clis, _ := CLIs(d.Adapters, d.config.Current().Settings) // Load has warned of a bad declaration
	return clis
}

func (d *daemon) profile(app string) (session.Profile, error) {
	bot, ok := d.config.Bot(app)
	if !ok {
		return session.Profile{}, fmt.Errorf("the bot %s is no longer in bots.json", app)
	}
	status, _ := d.bots.Status(app)
	return session.Profile{
		CLI: bot.CLI, Path: bot.CLIPath, Wrapper: bot.WrapperCLI, Shell: bot.LaunchShell, Model: bot.Model, Env: bot.Env,
		KeepApprovals: bot.DisableCLIBypass, Backend: bot.Backend, StartupCommands: bot.StartupCommands,
		Instructions: prompt.Instructions(bot.Lang, cmp.Or(status.Self.Name, bot.DisplayName, bot.Name)),
		MaxLive:      bot.MaxLiveWorkers, SuspendAfter: bot.SuspendAfter(),
	}, nil
}

// launchable knows which bots cannot start their CLI. Finding out can take
// seconds of the user's shell, so it is done in the background.
type launchable struct {
	stale    chan struct{}
	problems sync.Map // by app id
}

func (l *launchable) recheck() {
	select {
	case l.stale <- struct{}{}:
	default:
	}
}

func (l *launchable) problem(app string) error {
	stored, _ := l.problems.Load(app)
	err, _ := stored.(error)
	return err
}

func (d *daemon) checkCLIs(ctx context.Context) error {
	for {
		for _, bot := range d.config.Current().Bots {
			_, _, err := d.sessions.Check(bot.AppID)
			if err != nil && d.launchable.problem(bot.AppID) == nil {
				d.log.Warn("the bot cannot start its CLI", "bot", bot.Name, "error", err)
			}
			d.launchable.problems.Store(bot.AppID, err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-d.launchable.stale:
		}
	}
}
