// Package daemon is the running botmux. It joins the parts by hand, in
// wiring.go, and keeps each of them running.
package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"botmux/adapters"
	"botmux/control"
	"botmux/control/legacy"
	"botmux/control/service"
	"botmux/store"
	"botmux/store/config"
)

// Options are all that a daemon takes from outside.
type Options struct {
	Home     config.Home
	Adapters adapters.Set // the built-in CLIs; the first is the default
	Self     string       // the path of the botmux binary
	Console  io.Writer    // gets a copy of the log, if set
}

type daemon struct {
	Options
	started time.Time
	log     *slog.Logger
	config  *config.Live
	db      *store.DB
	api     *control.Mux
	events  control.Events
	parts
	tasks []task
}

// A task runs until its context ends.
type task struct {
	name string
	run  func(context.Context) error
}

// Run serves a home until ctx ends. The CLIs in tmux outlive it.
func Run(ctx context.Context, options Options) (err error) {
	d := &daemon{Options: options, started: time.Now()}
	first, err := Load(d.Home, d.Adapters)
	if err != nil {
		return err
	}
	lock, err := control.Lock(ctx, d.Home)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := legacy.CheckStopped(ctx, d.Home); err != nil {
		return err
	}
	logs := &logFile{path: d.Home.LogFile(), limit: maxLogSize}
	defer func() { _ = logs.Close() }()
	d.log, d.config = d.logger(logs), config.NewLive(first)
	if d.db, err = store.Open(d.Home.Database()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.db.Close()) }()
	if err := installCommand(d.Home, d.Self); err != nil {
		return err
	}
	return d.serve(ctx)
}

func (d *daemon) logger(file io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{}
	if debug := d.Home.Getenv("DEBUG"); debug != "" && debug != "0" && debug != "false" {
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
	d.api = control.NewMux(d.log)
	if err := d.wire(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return control.Serve(ctx, listener, d.api) })
	for _, s := range d.tasks {
		group.Go(func() error { return s.run(ctx) })
	}
	d.log.Info("botmux is running", "version", Version(), "home", d.Home.Dir)
	if err := service.Notify(d.Home, "READY=1"); err != nil {
		d.log.Warn("systemd cannot be told that botmux is ready", "error", err)
	}
	defer d.log.Info("botmux has stopped")
	return group.Wait()
}

// keep has run supervised for as long as the daemon lives.
func (d *daemon) keep(name string, run func(context.Context) error) {
	d.tasks = append(d.tasks, task{name, run})
}
