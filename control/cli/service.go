package cli

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"botmux/control"
	"botmux/control/daemon"
	"botmux/control/nodeimport/nodehome"
	"botmux/control/service"
	"botmux/lark/api"
)

const (
	connectTimeout = 15 * time.Second
	connectPoll    = 20 * time.Millisecond
)

func (app *App) service() *service.Service { return service.New(app.Home, app.Self, runtime.GOOS) }

type startCommand struct{}

func (startCommand) Run(ctx context.Context, app *App) error {
	if _, running := control.Running(app.Home); running {
		app.Warnf("botmux is already running.")
		return app.reportStart(ctx)
	}
	if err := app.checkStartable(ctx); err != nil {
		return err
	}
	if err := app.service().Start(ctx); err != nil {
		return err
	}
	return app.reportStart(ctx)
}

// checkStartable finds what would keep a daemon from starting, before anything is stopped.
func (app *App) checkStartable(ctx context.Context) error {
	files, err := daemon.Load(app.Home, app.Product)
	if err != nil {
		return err
	}
	if len(files.Bots) == 0 {
		causes := []error{errors.New("there is no bot that can run; add or mend one with `botmux setup`")}
		for _, refusal := range files.Refused {
			causes = append(causes, refusal.Err)
		}
		return errors.Join(causes...)
	}
	return nodehome.CheckStopped(app.Home)
}

// settledStatus waits until each bot has connected or has met a problem.
func (app *App) settledStatus(ctx context.Context) (control.Status, error) {
	undecided := func(b control.BotStatus) bool { return b.Checking }
	for deadline := time.Now().Add(connectTimeout); ; time.Sleep(connectPoll) {
		status, err := control.GetStatus.Call(ctx, app.Client(), api.None{})
		if err != nil || !slices.ContainsFunc(status.Bots, undecided) || time.Now().After(deadline) {
			return status, err
		}
	}
}

func (app *App) reportStart(ctx context.Context) error {
	status, err := app.settledStatus(ctx)
	if err != nil {
		return err
	}
	app.printStatus(status)
	if slices.ContainsFunc(status.Bots, func(b control.BotStatus) bool { return b.State == control.BotFailed }) {
		return errors.New("the daemon runs, but not every bot does; it picks up changes to bots.json by itself")
	}
	return nil
}

type stopCommand struct{}

func (stopCommand) Run(ctx context.Context, app *App) error {
	_, running := control.Running(app.Home)
	if err := app.service().Stop(ctx); err != nil {
		return err
	}
	if running {
		app.Printf("botmux has stopped. The CLIs in tmux keep running; `botmux start` picks them up.")
	} else {
		app.Printf("botmux is not running.")
	}
	return nil
}

type restartCommand struct{}

func (restartCommand) Run(ctx context.Context, app *App) error {
	err := app.checkStartable(ctx)
	if err != nil {
		return errors.Join(err, errors.New("nothing was stopped"))
	}
	background := app.service()
	if _, running := control.Running(app.Home); running && app.Home.InSession() {
		err = background.Renew(ctx)
	} else if err = background.Stop(ctx); err == nil {
		err = background.Start(ctx)
	}
	if err != nil {
		return err
	}
	return app.reportStart(ctx)
}

type autostartCommand struct {
	Enable  autostartEnable  `cmd:"" aliases:"install" help:"Start botmux at login, and again after a crash."`
	Disable autostartDisable `cmd:"" aliases:"uninstall" help:"Undo that."`
	Status  autostartStatus  `cmd:"" default:"1" help:"Say whether it is on."`
}

type autostartEnable struct{}

func (autostartEnable) Run(ctx context.Context, app *App) error {
	background := app.service()
	before := background.State(ctx)
	if err := background.Enable(ctx); err != nil {
		return err
	}
	if before.Foreign {
		app.Printf("The unit that was there is kept as %s.", background.ForeignBackup())
	}
	app.printAutostart(background.State(ctx))
	if !before.Enabled {
		app.Printf("Nothing was started or stopped. To run under it now: botmux restart")
	}
	return nil
}

type autostartDisable struct{}

func (autostartDisable) Run(ctx context.Context, app *App) error {
	if err := app.service().Disable(ctx); err != nil {
		return err
	}
	return autostartStatus{}.Run(ctx, app)
}

type autostartStatus struct{}

func (autostartStatus) Run(ctx context.Context, app *App) error {
	app.printAutostart(app.service().State(ctx))
	return nil
}

func (app *App) printAutostart(state service.State) {
	if state.Enabled {
		app.Printf("Autostart is on: %s", state.Path)
	} else {
		app.Printf("Autostart is off.")
	}
	for _, problem := range state.Problems() {
		app.Printf("warning: %s", problem)
	}
}
