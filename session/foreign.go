package session

import (
	"context"
	"strings"

	ps "github.com/shirou/gopsutil/v4/process"

	"botmux/adapters"
	"botmux/assets/texts"
)

func (f Foreign) process() *ps.Process { return &ps.Process{Pid: int32(f.PID)} }

// foreignEnv finds where a CLI that we did not launch keeps its files.
func (d *driver) foreignEnv() map[string]string {
	own, err := d.info.Foreign.process().Environ()
	if err != nil || len(own) == 0 {
		return pathVars(d.shells.Env(""), d.adapter.Traits())
	}
	env := map[string]string{}
	for _, entry := range own {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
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
	p, err := d.prepare(d.info, false)
	if err != nil {
		return adapters.Handover{}, err
	}
	theirs := d.foreignEnv()
	for _, name := range append([]string{"HOME"}, d.adapter.Traits().PathVars...) {
		if theirs[name] != p.env[name] {
			return adapters.Handover{}, texts.OtherFiles.With(name)
		}
	}
	argv, err := d.info.Foreign.process().CmdlineSlice()
	if err != nil {
		return adapters.Handover{}, err
	}
	return d.conn.Handover(argv)
}
