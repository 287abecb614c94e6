package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"botmux/control/daemon"
	"botmux/control/service"
	"botmux/store/config"
)

type runCommand struct {
	Quiet bool `help:"Log to the log file only."`
}

func (c *runCommand) Run(ctx context.Context, app *App) error {
	options := daemon.Options{Home: app.Home, Product: app.Product, Self: app.Self}
	if !c.Quiet {
		options.Console = app.Stderr
	}
	if err := prepareEnvironment(app.Home); err != nil {
		return err
	}
	life, stop := signal.NotifyContext(ctx, service.RenewSignal)
	defer stop()
	go keepSmall(life)
	if err := daemon.Run(life, options); err != nil || ctx.Err() != nil {
		return err
	}
	err := syscall.Exec(app.Self, append([]string{app.Self}, app.args...), app.Environ)
	return fmt.Errorf("run %s again: %w", app.Self, err)
}

// prepareEnvironment lets .env reach what reads the environment by itself, such
// as proxy settings, and keeps systemd's channel from the daemon's children.
func prepareEnvironment(home config.Home) error {
	err := errors.Join(os.Unsetenv("NOTIFY_SOCKET"), os.Unsetenv("WATCHDOG_USEC"), os.Unsetenv("WATCHDOG_PID"))
	for key, value := range home.DotEnv {
		if _, set := home.Env[key]; !set && !config.Reserved(key) {
			err = errors.Join(err, os.Setenv(key, value))
		}
	}
	return err
}

type tmuxServerCommand struct{}

func (tmuxServerCommand) Run(ctx context.Context, app *App) error {
	return service.BecomeTmux(ctx, app.Home, app.Self)
}
