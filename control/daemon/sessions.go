package daemon

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"botmux/adapters"
	"botmux/assets/prompt"
	"botmux/control"
	"botmux/control/service"
	"botmux/lark/api"
	"botmux/session"
	"botmux/session/sandbox"
	"botmux/session/sandbox/proxy"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/process"
	"botmux/terminal/tmux"
)

func (d *daemon) newSessions(ctx context.Context, userTmux *tmux.Foreign, mux *control.Mux) *session.Manager {
	backends := map[string]terminal.Backend{session.PTY: &d.ptys}
	ours, err := tmux.New(tmux.Config{Home: d.Home.Dir, Self: d.Self, Spawn: service.TmuxSpawner(d.Home, d.Self, d.log), Standing: true})
	if err != nil {
		d.log.Warn(withoutTmux, "error", err)
		d.warnings = append(d.warnings, withoutTmux)
	} else {
		backends[session.Tmux], d.tmux = ours, ours
	}
	return session.NewManager(session.Config{
		Hosts: d.newHosts(ctx), ServeAgent: d.serveAgent(mux),
		DB: d.db, Profile: d.profile, Changed: func(info session.Info) { d.events.Publish(api.SessionChanged, info.ID) },
		Machine: session.Machine{
			Adapters: d.clis, Backends: backends, Sandboxes: d.sandboxes(mux), Log: d.log,
			Foreign: func(f session.Foreign) (terminal.Pane, error) {
				return userTmux.Pane(f.Socket, f.Pane, process.ID{PID: f.PID, Started: f.Started})
			},
			Attachments: d.Home.AttachmentsDir(), RunDir: filepath.Join(d.Home.RunDir(), "sessions"), Self: d.Self, BinDir: d.Home.BinDir(),
			Env: append(d.Home.Variables(), "SESSION_DATA_DIR="+d.Home.DataDir()),
		},
	})
}

func (d *daemon) nameCLI(argv []string) (title, command string) {
	for _, cli := range d.clis() {
		if cli.Recognize(argv) {
			return cli.Traits().Name, cli.Traits().Binary
		}
	}
	return "", ""
}

const withoutTmux = "tmux is not installed, so the CLIs end whenever botmux stops; install it and run `botmux restart`"

func (d *daemon) clis() adapters.Set { return *d.cliSet.Load() }

func (d *daemon) profile(app string) (session.Profile, error) {
	bot, ok := d.config.Bot(app)
	if !ok {
		return session.Profile{}, fmt.Errorf("the bot %s is no longer in bots.json", app)
	}
	profile := profileOf(bot)
	profile.Instructions = prompt.Instructions(bot.Lang, cmp.Or(d.apps.Self(app).Name, bot.DisplayName, bot.Name))
	return profile, nil
}

func profileOf(bot config.Bot) session.Profile {
	return session.Profile{
		CLI: bot.CLI, Path: bot.CLIPath, Wrapper: bot.WrapperCLI, Shell: bot.LaunchShell, Model: bot.Model, Env: bot.Env,
		KeepApprovals: bot.DisableCLIBypass, Backend: bot.Backend, StartupCommands: bot.StartupCommands,
		MaxLive: bot.MaxLiveWorkers, SuspendAfter: bot.SuspendAfter(), Effort: bot.Effort, FiguresInAnswers: bot.ShowsUsage(config.UsageInAnswer),
		ConfineAll: bot.Sandbox, TrustGuests: bot.TrustGuests, Sandbox: sandboxOf(bot),
	}
}

func sandboxOf(bot config.Bot) sandbox.Settings {
	paths := bot.SandboxPaths
	settings := sandbox.Settings{ReadWrite: paths.ReadWrite, ReadOnly: paths.ReadOnly, Deny: paths.Deny, Network: proxy.Ask, Hosts: bot.SandboxHosts}
	if open := bot.SandboxNetwork; open != nil && *open {
		settings.Network = proxy.Open
	} else if open != nil {
		settings.Network = proxy.ModelOnly
	}
	return settings
}
