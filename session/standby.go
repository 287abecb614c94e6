package session

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"botmux/adapters"
	"botmux/store/agentfile"
	"botmux/terminal"
)

// This is the driver's side of a spare. It is started as its session's first launch would be, and under
// that session's id. The launch itself then finds it, as it would find a CLI after a crash.

var errNoStandby = errors.New("this CLI cannot wait as a spare")

// standby is what a launch's record has if it was a spare's.
type standby struct {
	Imprint string   `json:"imprint"`
	Late    []string `json:"late,omitempty"` // the variables that were left empty for its session to fill
}

// imprint is a digest of all that decides how the CLI would start, but for the late variables.
func (d *driver) imprint(job launchJob, late []string) (string, error) {
	info := d.Info
	info.Spec = info.unassigned(late)
	p, err := d.prepare(info, d.Profile, job)
	if err != nil {
		return "", err
	}
	cli, can := p.adapter.(adapters.Standby)
	if !can || p.profile.Wrapper != "" { // what a wrapper starts, and from what, is not known
		return "", errNoStandby
	}
	p.profile.MaxLive, p.profile.SuspendAfter = 0, 0
	all, err := json.Marshal([]any{
		info.Spec, p.profile, p.env, p.argv, job.Role.Key, adapters.Stamp(p.argv[0], d.Self, info.Dir), cli.StartsFrom(info.Dir, p.env),
	})
	return fmt.Sprintf("%x", sha256.Sum256(all)), err
}

func (d *driver) launchSpare(ctx context.Context, job launchJob) (err error) {
	job.Standby = &standby{Late: d.Info.lateVars()}
	if job.Standby.Imprint, err = d.imprint(job, job.Standby.Late); err == nil {
		_, err = d.launch(ctx, job)
	}
	return err
}

// spareFits reports whether the spare that the driver holds is what job would start now. It fails with terminal.ErrExited if that has ended.
func (d *driver) spareFits(ctx context.Context, job launchJob, was *standby) (bool, error) {
	if err := d.attach(ctx); err != nil {
		return false, err
	}
	if screen, err := d.pane.Screen(ctx); err != nil {
		return false, err
	} else if screen.Exit != nil {
		return false, terminal.ErrExited
	}
	now, err := d.imprint(job, was.Late)
	return err == nil && now == was.Imprint, nil
}

// takeSpare makes the spare that the driver holds its session's CLI, or else ends it.
func (d *driver) takeSpare(ctx context.Context, job launchJob, spare *launched) (taken bool, err error) {
	if fits, _ := d.spareFits(ctx, job, spare.Standby); fits {
		env := map[string]string{}
		for _, name := range spare.Standby.Late {
			env[name] = d.Info.Env[name]
		}
		adapter, _ := d.Adapters().Find(spare.CLI)
		if cli, can := adapter.(adapters.Standby); can && cli.Assign(spare.Process.RunDir, env) == nil {
			return true, nil
		}
	}
	defer d.release()
	return false, d.removePane(ctx, false)
}

// checkSpare is spareFits for a spare that still waits.
func (d *driver) checkSpare(ctx context.Context, job launchJob) (bool, error) {
	spare, err := d.recoverLaunch(ctx, filepath.Join(d.runDir(d.Info.ID), "1"))
	switch {
	case err != nil:
		return false, err
	case spare == nil || spare.Standby == nil:
		return false, terminal.ErrExited
	}
	return d.spareFits(ctx, job, spare.Standby)
}

// endSpare ends a spare, however far its launch came.
func (h *Machine) endSpare(ctx context.Context, id string) error {
	for _, backend := range h.Backends {
		pane, err := backend.Find(ctx, id)
		if err == nil {
			err = pane.Kill(ctx)
		}
		if err != nil && !errors.Is(err, terminal.ErrGone) {
			return err
		}
	}
	return agentfile.RemoveAll(h.runDir(id))
}
