// Package doctor checks an installation, and gives each problem its cure.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/adapters/scratch"
	"botmux/assets/texts"
	"botmux/control"
	"botmux/control/demo"
	"botmux/control/nodeimport/nodehome"
	"botmux/control/service"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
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
	// CheckHosts returns the Status after a thorough check of the hosts, also if no daemon runs.
	CheckHosts func(context.Context) (control.Status, error)
	Report     func(Finding)
}

func (d *Doctor) report(level Level, subject, format string, args ...any) {
	d.Report(Finding{Level: level, Subject: subject, Detail: fmt.Sprintf(format, args...)})
}

// Examine runs the checks that change nothing, except that a host may be given its worker.
func (d *Doctor) Examine(ctx context.Context) {
	d.files()
	d.tmux(ctx)
	d.daemon(ctx)
	d.database()
	d.links(ctx)
	d.hosts(ctx)
	for _, bot := range d.Config.Bots {
		if bot.Host == "" {
			d.cli(ctx, bot)
			d.directories(bot)
		} else {
			d.afar(bot)
		}
		d.app(ctx, bot)
	}
	d.sandbox(ctx)
	d.worktrees(ctx)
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
	switch err := nodehome.CheckStopped(d.Home); {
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

// database also gives the warnings of a running daemon, among which are the records that it has set aside.
func (d *Doctor) database() {
	const subject = "database"
	path := d.Home.Database()
	if d.Status.Running {
		for _, warning := range d.Status.Warnings {
			if !slices.Contains(d.Config.Warnings, warning) {
				d.report(Warning, "daemon", "%s", warning)
			}
		}
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			d.report(Problem, subject, "%s was removed or emptied under the daemon; run `botmux stop`, then `botmux restore`", path)
		}
		return
	}
	warnings, err := store.Check(path)
	for _, warning := range warnings {
		d.report(Warning, subject, "%s", warning)
	}
	switch err = cmp.Or(err, d.Orphans); {
	case errors.Is(err, store.ErrInUse):
		d.report(Warning, subject, "%v", err)
	case err != nil:
		d.report(Problem, subject, "%v", err)
	case store.HasCopy(path):
		d.report(OK, subject, "%s, with a copy", path)
	}
}

const dialTimeout = 3 * time.Second

// links checks the address that the cards' links begin with.
func (d *Doctor) links(ctx context.Context) {
	const subject = "links"
	start := d.Status.WebURL
	if !d.Status.Running {
		port, err := web.Listen(ctx, d.Home.Web(), slog.New(slog.DiscardHandler))
		if err != nil {
			d.report(Problem, subject, "%v", err)
			return
		}
		defer func() { _ = port.Close() }()
		start = port.URL()
	}
	address, err := url.Parse(start)
	if err == nil {
		var conn net.Conn
		dialer := net.Dialer{Timeout: dialTimeout}
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme))); err == nil {
			_ = conn.Close()
		}
	}
	const settings = "WEB_HOST, WEB_EXTERNAL_HOST or BOTMUX_PUBLIC_URL"
	switch _, local := texts.LocalLinkNote(start); {
	case err != nil:
		d.report(Warning, subject, "%s does not answer from here (%v); check the firewall, or correct %s in %s", start, err, settings, d.Home.Path(".env"))
	case local:
		d.report(OK, subject, "%s opens only on this machine; for a phone, use /screen, or set %s in %s", start, settings, d.Home.Path(".env"))
	case address.Scheme == "http":
		d.report(OK, subject, "%s, in plain HTTP; for TLS, set WEB_TLS_CERT and WEB_TLS_KEY in %s", start, d.Home.Path(".env"))
	default:
		d.report(OK, subject, "%s", start)
	}
}

// Probe drives each installed CLI that has a mock through one turn.
func (d *Doctor) Probe(ctx context.Context) {
	tried := false
	for _, cli := range d.CLIs {
		traits := cli.Traits()
		path, err := exec.LookPath(traits.Binary)
		if err != nil || !scratch.Supports(traits.ID) || ctx.Err() != nil {
			continue
		}
		tried = true
		began := time.Now()
		if err := demo.Probe(ctx, d.Self, cli, d.Config.CLIs); err != nil {
			d.report(Problem, "probe: "+traits.Name, "%v; if %s was upgraded, go back to its earlier version or upgrade botmux", err, path)
			continue
		}
		d.report(OK, "probe: "+traits.Name, "%s answered in %s", path, time.Since(began).Round(100*time.Millisecond))
	}
	if !tried {
		d.report(Warning, "probe", "no CLI that the mock model can serve is on PATH; install one")
	}
}
