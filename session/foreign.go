package session

import (
	"context"
	"errors"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session/shellenv"
	processes "botmux/terminal/process"
)

// foreignEnv finds where a CLI that we did not launch keeps its files.
func (d *driver) foreignEnv() map[string]string {
	env := shellenv.Parse(processes.Environ(d.Info.Foreign.PID))
	if len(env) == 0 {
		env = d.shells.Env("")
	}
	return pathVars(env, d.adapter.Traits())
}

func (d *driver) handover(ctx context.Context) (adapters.Handover, error) {
	look, err := d.firstLook(ctx)
	if err != nil {
		return adapters.Handover{}, err
	}
	if look.State != adapters.Ready || look.Background || look.Jobs || look.Draft != "" {
		return adapters.Handover{}, texts.SessionIsBusy
	}
	// The old process is ended only if a new one can be started in its place, and finds the conversation.
	p, err := d.prepare(d.Info, d.Profile, launchJob{})
	if err != nil {
		return adapters.Handover{}, err
	}
	theirs := d.foreignEnv()
	for _, name := range append([]string{"HOME"}, d.adapter.Traits().PathVars...) {
		if theirs[name] != p.env[name] {
			return adapters.Handover{}, texts.OtherFiles.With(name)
		}
	}
	argv := processes.Args(d.Info.Foreign.PID)
	if len(argv) == 0 {
		return adapters.Handover{}, errors.New("the CLI's command line cannot be read")
	}
	return d.conn.Handover(argv)
}
