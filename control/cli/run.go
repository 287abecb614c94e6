package cli

import (
	"context"
	"os"

	"botmux/control/daemon"
	"botmux/store/config"
)

type runCommand struct {
	Quiet bool `help:"Log to the log file only."`
}

func (c *runCommand) Run(ctx context.Context, app *App) error {
	options := daemon.Options{Home: app.Home, Adapters: app.Adapters, Self: app.Self}
	if !c.Quiet {
		options.Console = app.Stderr
	}
	if err := exportDotEnv(app.Home); err != nil {
		return err
	}
	return daemon.Run(ctx, options)
}

// exportDotEnv lets .env reach what reads the environment by itself: proxy settings, and the CLIs.
func exportDotEnv(home config.Home) error {
	for key, value := range home.DotEnv {
		if _, set := home.Env[key]; !set && !config.Reserved(key) {
			if err := os.Setenv(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}
