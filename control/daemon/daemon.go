// Package daemon is the running botmux. It joins the parts by hand, in
// wiring.go, and keeps each of them running.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"botmux/adapters"
	"botmux/control"
	"botmux/control/nodeimport/nodehome"
	"botmux/control/server"
	"botmux/control/service"
	"botmux/lark/api"
	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/pty"
	"botmux/terminal/tmux"
)

// Product is what main.go lists.
type Product struct {
	Adapters adapters.Set // the built-in CLIs; the first is the default
	Features []command.Feature
}

// Options are all that a daemon takes from outside.
type Options struct {
	Home config.Home
	Product
	Self    string    // the path of the botmux binary
	Console io.Writer // gets a copy of the log, if set
}

type daemon struct {
	Options
	started  time.Time
	log      *slog.Logger
	config   *config.Live
	cliSet   atomic.Pointer[adapters.Set]
	db       *store.DB
	apps     contacts.Apps
	events   api.Events
	ptys     pty.Backend
	tmux     *tmux.Server // nil if it is not installed
	sessions *session.Manager
	bots     *bot.Set
	server   *server.Server
	warnings []string // found at the start, such as a missing tmux
}

// Run serves a home until ctx ends. The CLIs in tmux outlive it.
func Run(ctx context.Context, options Options) (err error) {
	d := &daemon{Options: options, started: time.Now(), config: config.NewLive(&config.Config{})}
	first, err := Load(d.Home, d.Product)
	if err != nil {
		return err
	}
	lock, err := control.Lock(ctx, d.Home)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := nodehome.CheckStopped(d.Home); err != nil {
		return err
	}
	logs := openLog(d.Home.LogFile())
	defer func() { _ = logs.Close() }()
	d.log = d.logger(logs)
	d.adopt(first)
	if err := RefuseOrphans(ctx, d.Home); err != nil {
		return err
	}
	if d.db, err = store.Open(d.Home.Database()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.db.Close()) }()
	if err := installCommand(d.Home, d.Self); err != nil {
		return err
	}
	return d.serve(ctx)
}

// openLog keeps 10 MB in path, and five earlier files beside it, named botmux-<time>.log.
func openLog(path string) io.WriteCloser {
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // lumberjack would let everyone list the folder
	return &lumberjack.Logger{Filename: path, MaxSize: 10, MaxBackups: 5}
}

func (d *daemon) logger(file io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{}
	if d.Home.IsOn("DEBUG") {
		options.Level = slog.LevelDebug
	}
	handlers := []slog.Handler{slog.NewTextHandler(file, options)}
	if d.Console != nil {
		handlers = append(handlers, slog.NewTextHandler(d.Console, options))
	}
	return slog.New(slog.NewMultiHandler(handlers...))
}

func (d *daemon) serve(ctx context.Context) error {
	listener, err := control.Listen(ctx, d.Home)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	ctx, stop := context.WithCancel(ctx) // first, since the links to the hosts end only with it
	defer stop()
	mux := control.NewMux(d.log)
	work, err := d.wire(ctx, mux)
	if err != nil {
		return err
	}
	group := supervise.NewGroup(ctx, d.log)
	for name, run := range work {
		group.Go(name, run)
	}
	d.log.Info("botmux is running", "version", Version(), "home", d.Home.Dir)
	if err := service.Notify(d.Home, "READY=1"); err != nil {
		d.log.Warn("systemd cannot be told that botmux is ready", "error", err)
	}
	err = control.Serve(ctx, listener, mux)
	stop()
	if group.Wait(); d.tmux != nil {
		d.tmux.Close()
	}
	err = errors.Join(err, d.ptys.Close(context.WithoutCancel(ctx)))
	d.log.Info("botmux has stopped")
	return err
}

// RefuseOrphans fails if a new database would be started beside CLIs that an earlier one knew.
func RefuseOrphans(ctx context.Context, home config.Home) error {
	if !store.IsNew(home.Database()) {
		return nil
	}
	socket := tmux.Socket(home.Dir)
	panes, _ := new(tmux.Foreign).List(ctx, socket) // without tmux, no CLI has outlived a daemon
	if len(panes) == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w, and so is its copy, while %d CLI(s) still run; put back a backup, or end them to start with no sessions: %s",
		home.Database(), store.ErrMissing, len(panes), adapters.ShellLine("tmux", "-S", socket, "kill-server"))
}

// Version is the release that Go stamped into the binary from the repository's tags.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
