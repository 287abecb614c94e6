package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"botmux/control/daemon"
	"botmux/session/host"
	"botmux/session/host/kube"
	"botmux/store/config"
	"botmux/terminal/tmux"
)

type workerCommand struct {
	Build    bool   `help:"Print the version and the checksum that a daemon compares with its own."`
	Home     string `hidden:""`
	Greeting string `hidden:""`
	Join     string `hidden:""` // a session, for `botmux attach` on the daemon's machine
	Unsaved  bool   `hidden:""` // before a pod is deleted
}

func (c *workerCommand) Run(ctx context.Context, app *App) error {
	home := config.Home{Dir: c.Home, Env: app.Home.Env}
	switch {
	case c.Build:
		stamp, err := host.Build{Self: app.Self, Version: daemon.Version()}.Stamp()
		if err == nil {
			app.Printf("%s", stamp)
		}
		return err
	case c.Unsaved:
		unsaved, err := kube.Unsaved(ctx, home.UserDir())
		if err == nil {
			err = app.PrintJSON(unsaved)
		}
		return err
	case c.Home == "":
		return errors.New(`a daemon starts its workers itself; on its machine, add this one to config.json: "hosts": {"box": {"ssh": "user@box"}}`)
	case c.Join != "":
		return join(ctx, home, c.Join)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so that a lost link ends it in good order
	return daemon.Work(ctx, daemon.Options{Home: home, Product: app.Product, Self: app.Self}, app.Environ, c.Greeting, stdio{app.Stdin, app.Stdout})
}

// stdio closes with the process.
type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

func join(ctx context.Context, home config.Home, id string) error {
	server, err := tmux.New(tmux.Config{Home: home.Dir})
	if err != nil {
		return err
	}
	const common = "xterm-256color"
	if err = server.Join(ctx, id, os.Stdin, home.Env["TERM"]); err != nil && home.Env["TERM"] != common { // this machine may not know that terminal
		err = server.Join(ctx, id, os.Stdin, common)
	}
	return err
}
