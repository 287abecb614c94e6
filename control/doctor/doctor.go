// Package doctor checks an installation, and gives each problem its cure.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"botmux/adapters"
	"botmux/control"
	"botmux/control/nodeimport"
	"botmux/control/service"
	"botmux/store/config"
	"botmux/terminal/tmux"
)

// Level is how bad a Finding is.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is the result of one check. Unless it is OK, Detail ends with the cure.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

// Doctor examines one home.
type Doctor struct {
	Home   config.Home
	Self   string
	Config *config.Config
	CLIs   adapters.Set
	// Status is the daemon's, and is not Running if there is none.
	Status control.Status
	// Orphans is why a daemon would refuse to start with a new database, if it would.
	Orphans error
	// Locate returns the command line with which a bot starts a CLI, and its environment.
	Locate func(config.Bot) (argv, environ []string, err error)
	Report func(Finding)
}

func (d *Doctor) report(level Level, subject, format string, args ...any) {
	d.Report(Finding{Level: level, Subject: subject, Detail: fmt.Sprintf(format, args...)})
}

// Examine runs the checks that change nothing.
func (d *Doctor) Examine(ctx context.Context) {
	d.files()
	d.tmux(ctx)
	d.daemon(ctx)
	d.database()
	d.links(ctx)
	for _, bot := range d.Config.Bots {
		d.cli(ctx, bot)
		d.directories(bot)
		d.app(ctx, bot)
	}
	d.calls()
}

func (d *Doctor) files() {
	const subject = "configuration"
	switch path := d.Home.BotsFile(); {
	case d.Config.Stale != nil:
		d.report(Problem, subject, "%v", d.Config.Stale)
	case len(d.Config.Bots)+len(d.Config.Refused) == 0:
		d.report(Problem, subject, "%s lists no bot; run `botmux setup`", path)
	case len(d.Config.Refused) == 0:
		d.report(OK, subject, "%d bot(s) in %s", len(d.Config.Bots), path)
	}
	for _, refusal := range d.Config.Refused {
		d.report(Problem, subject, "%s: %v", refusal.Bot, refusal.Err)
	}
	for _, warning := range d.Config.Warnings {
		d.report(Warning, subject, "%s", warning)
	}
	for _, path := range []string{d.Home.BotsFile(), d.Home.BotsFile() + ".bak", d.Home.Path(".env")} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			d.report(Warning, subject, "other users can read %s, and it may hold secrets; run `chmod 600` on it", path)
		}
	}
}

func (d *Doctor) tmux(ctx context.Context) {
	server, err := tmux.New(tmux.Config{Home: d.Home.Dir, Self: d.Self})
	if err != nil {
		d.report(Warning, "tmux", "it is not installed, so the CLIs end whenever botmux stops; install it: `apt install tmux` or `brew install tmux`")
		return
	}
	switch version, err := server.Version(ctx); {
	case errors.Is(err, tmux.ErrUpgraded):
		d.report(Warning, "tmux", "%v", err)
	case err != nil:
		d.report(Problem, "tmux", "%v; upgrade it", err)
	default:
		d.report(OK, "tmux", "version %s", version)
	}
}

func (d *Doctor) daemon(ctx context.Context) {
	switch err := nodeimport.CheckStopped(d.Home); {
	case err != nil:
		d.report(Problem, "daemon", "%v", err)
	case d.Status.Running:
		d.report(OK, "daemon", "version %s, pid %d", d.Status.Version, d.Status.PID)
	default:
		d.report(Warning, "daemon", "%v", control.ErrNoDaemon)
	}
	state := service.New(d.Home, d.Self, runtime.GOOS).State(ctx)
	for _, problem := range state.Problems() {
		d.report(Warning, "autostart", "%s", problem)
	}
	if state.Enabled {
		d.report(OK, "autostart", "%s", state.Path)
	} else if len(state.Problems()) == 0 {
		d.report(Warning, "autostart", "nothing starts botmux after a crash or a reboot; run `botmux autostart enable`")
	}
}
