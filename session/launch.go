package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	processes "botmux/terminal/process"

	"botmux/adapters"
	"botmux/assets/prompt"
	"botmux/assets/texts"
	"botmux/session/shellenv"
	"botmux/store/agentfile"
	"botmux/terminal"
)

// The names of the back ends in Config.Backends.
const (
	Tmux = "tmux"
	PTY  = "pty"
)

const launchFile = "launched.json"

// preparation is all that a launch needs, checked.
type preparation struct {
	profile Profile
	adapter adapters.Adapter
	env     shellenv.Env
	argv    []string // before the adapter's arguments
	backend string
	caveats []texts.Text
}

// prepare fails with a texts.Text when trying again would not help.
func (h *Machine) prepare(info Info, profile Profile, job launchJob) (p preparation, err error) {
	p.profile = profile
	// A conversation stays with its CLI when the bot's setting changes.
	if info.CLI != "" && info.CLI != p.profile.CLI && !job.Switchable {
		// A wrapper may be what confines the CLI, so none is ever dropped.
		if job.Last == nil && job.Number > 1 && p.profile.Wrapper != "" {
			return p, texts.WrapperLost.With(info.CLI)
		}
		last := cmp.Or(job.Last, &launcher{})
		p.profile.CLI, p.profile.Path, p.profile.Wrapper = info.CLI, last.Path, last.Wrapper
		p.profile.Model, p.profile.Effort, p.profile.StartupCommands = "", "", nil
	}
	if p.adapter, err = h.Adapters().Find(p.profile.CLI); err != nil {
		return p, err
	}
	p.env = h.environment(info, p.profile)
	if p.argv = strings.Fields(p.profile.Wrapper); len(p.argv) == 0 {
		p.argv = []string{cmp.Or(p.profile.Path, p.adapter.Traits().Binary)}
	}
	path := p.env.LookPath(p.argv[0])
	if path == "" {
		h.shells.Forget()
		return p, texts.MissingCLI.With(p.argv[0])
	}
	p.argv[0] = path
	if p.backend = cmp.Or(p.profile.Backend, Tmux); p.profile.Backend == "" && h.Backends[Tmux] == nil {
		p.backend, p.caveats = PTY, []texts.Text{texts.NoTmux}
	}
	if h.Backends[p.backend] == nil {
		return p, texts.MissingBackend.With(p.backend)
	}
	if problem := h.shells.Problem(p.profile.Shell); problem != (texts.Text{}) {
		p.caveats = append(p.caveats, problem)
	}
	return p, nil
}

func (h *Machine) environment(info Info, profile Profile) shellenv.Env {
	env := h.shells.Env(profile.Shell)
	env.Add(profile.Env)
	env.Add(info.Env)
	maps.Copy(env, shellenv.Parse(h.Env))
	env["BOTMUX"], env["BOTMUX_SESSION_ID"], env["PWD"] = "1", info.ID, info.Dir
	if h.afar && info.ID != "" && !info.Confined {
		env[WorkerSocketVar] = h.Sandboxes.Socket(info.ID)
	}
	if h.BinDir != "" {
		rest := env["PATH"]
		env["PATH"] = h.BinDir
		env.AppendPath(rest)
	}
	return env
}

func instructions(info Info, profile Profile, traits adapters.Traits) string {
	text := cmp.Or(info.Instructions, profile.Instructions)
	if info.Confined {
		text = prompt.Confined(text)
	}
	if traits.NoTranscript && info.Instructions == "" {
		text += "\n" + answerBySend
	}
	return text
}

func pathVars(env map[string]string, traits adapters.Traits) map[string]string {
	vars := map[string]string{"HOME": env["HOME"]}
	for _, name := range traits.PathVars {
		if env[name] != "" {
			vars[name] = env[name]
		}
	}
	return vars
}

func (h *Machine) runDir(id string) string { return filepath.Join(h.RunDir, id) }

func (d *driver) launch(ctx context.Context, job launchJob) (*launched, error) {
	d.release()
	dir := filepath.Join(d.runDir(d.Info.ID), strconv.Itoa(job.Number))
	found, err := d.recoverLaunch(ctx, dir)
	usable := found != nil
	if usable && found.Standby != nil {
		usable, err = d.takeSpare(ctx, job, found)
	}
	if err != nil {
		return nil, err
	} else if usable {
		return found, nil
	}
	p, err := d.prepare(d.Info, d.Profile, job)
	if err != nil {
		return nil, err
	}
	if stat, err := os.Stat(d.Info.Dir); err != nil || !stat.IsDir() {
		return nil, texts.MissingDir.With(d.Info.Dir)
	}
	if err := errors.Join(agentfile.RemoveAll(d.runDir(d.Info.ID)), os.MkdirAll(dir, 0o700), os.MkdirAll(d.filesDir(d.Info.ID), 0o700)); err != nil {
		return nil, err
	}
	started, argv, err := d.describe(ctx, &p, dir, job)
	if err != nil {
		return nil, err
	}
	record, err := json.Marshal(started)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, launchFile), record, 0o600)
	}
	if err != nil {
		return nil, err
	}
	pane, err := d.Backends[p.backend].Start(ctx, terminal.Spec{
		ID: d.Info.ID, Argv: argv, Env: p.env.List(), Dir: d.Info.Dir,
	})
	if err != nil {
		return nil, err
	}
	d.hold(pane)
	started.PID = pane.PID()
	return started, nil
}

// describe has the adapter plan the launch, on a new conversation if the old one is gone. It returns what the pane runs.
func (d *driver) describe(ctx context.Context, p *preparation, dir string, job launchJob) (*launched, []string, error) {
	traits := p.adapter.Traits()
	how, env := launcher{Path: p.profile.Path, Wrapper: p.profile.Wrapper, Confined: d.Info.Confined}, maps.Clone(p.env)
	if last := job.Last; last != nil && last.Path == how.Path && last.Wrapper == how.Wrapper {
		how.Paths = last.Paths
		maps.Copy(env, last.Paths)
	}
	how.Dir, how.RealDir = d.Info.Dir, adapters.RealPath(d.Info.Dir)
	spec := adapters.LaunchSpec{
		Dir: d.Info.Dir, Model: cmp.Or(d.Info.Model, p.profile.Model), Effort: cmp.Or(d.Info.Effort, p.profile.Effort),
		Tools: d.Info.Tools, Mode: d.Info.Mode, Reset: d.Info.Reset, Spare: job.Standby != nil,
		Bypass:       !p.profile.KeepApprovals && !d.Info.KeepApprovals && d.Info.Mode == "",
		Instructions: instructions(d.Info, p.profile, traits), Env: env, RunDir: dir, Self: d.Self, Attachments: d.filesDir(d.Info.ID),
	}
	if !traits.InjectsContext {
		job.Role = role{}
	}
	spec.Instructions, spec.Renew = spec.Instructions+job.Role.inPrompt(), job.Renew
	if traits.ID == d.Info.CLI {
		spec.Conversation, spec.Cursor, spec.Carried = d.Info.Conversation, d.Cursor, job.Carried
	}
	if err := d.move(p.adapter, &spec, *cmp.Or(job.Last, &launcher{})); err != nil {
		return nil, nil, err
	}
	outside := spec.Env
	box, err := d.cross(ctx, p, &spec, *cmp.Or(job.Last, &launcher{}))
	if err != nil {
		return nil, nil, err
	}
	forked, err := d.fork(p.adapter, &spec, outside, *cmp.Or(job.Last, &launcher{}))
	if err != nil {
		return nil, nil, err
	}
	launch, err := p.adapter.Launch(spec)
	if errors.Is(err, adapters.ErrNoConversation) {
		spec.Conversation = ""
		launch, err = p.adapter.Launch(spec)
	}
	if err != nil {
		return nil, nil, err
	}
	started := process{Dir: spec.Dir, RunDir: spec.RunDir, Started: time.Now(), Resumed: spec.Conversation != "" || forked}
	argv := slices.Concat(p.argv, launch.Args)
	if box == nil {
		p.env.Add(launch.Env)
		started.Wrapped = how.Path+how.Wrapper != "" // in a sandbox, where its files are is not for the CLI to say
	} else if argv, err = box.Command(p.argv, launch); err != nil {
		return nil, nil, err
	} else {
		started.Sandbox = dir
	}
	maps.Copy(spec.Env, launch.Env)
	started.Env = pathVars(spec.Env, traits)
	approvals := ApprovalsOn
	if spec.Bypass && !launch.Asks {
		approvals = ApprovalsOff
	}
	if launch.Caveat != (texts.Text{}) {
		p.caveats = append(p.caveats, launch.Caveat)
	}
	return &launched{
		Process: started, CLI: traits.ID, Conversation: cmp.Or(launch.Conversation, spec.Conversation),
		Backend: p.backend, Caveats: p.caveats, Approvals: approvals, Launcher: how,
		Startup: slices.Concat(launch.Commands, startupCommands(p.profile.StartupCommands, d.Info.Workspace)),
		Role:    job.Role.Key, Renews: traits.Renews(), Standby: job.Standby,
	}, argv, nil
}

// actualPaths returns where a wrapped CLI keeps its files, or nil if that is where it was expected to.
func (d *driver) actualPaths() map[string]string {
	table, _ := processes.List()
	var env shellenv.Env
	// The last one is the deepest: a wrapper may have the CLI's own name.
	for family := []int{d.Info.PID}; len(family) > 0; family = append(family[1:], table.Children(family[0])...) {
		if d.adapter.Recognize(processes.Args(family[0])) {
			env = shellenv.Parse(processes.Environ(family[0]))
		}
	}
	if paths := pathVars(env, d.adapter.Traits()); len(env) > 0 && !maps.Equal(paths, d.Process.Env) {
		return paths
	}
	return nil
}

// diskFull tries a write, since what fails for want of room seldom says so.
func (d *driver) diskFull() bool {
	probe := filepath.Join(d.RunDir, d.Info.ID+".probe")
	defer os.Remove(probe)
	err := errors.Join(os.MkdirAll(d.RunDir, 0o700), os.WriteFile(probe, make([]byte, 256<<10), 0o600))
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// recoverLaunch finds a spare, or the CLI that a daemon started just before it crashed. It returns nil if there is none.
func (d *driver) recoverLaunch(ctx context.Context, dir string) (*launched, error) {
	var started launched
	record, err := os.ReadFile(filepath.Join(dir, launchFile))
	if err != nil || json.Unmarshal(record, &started) != nil {
		return nil, nil // the launch never got that far
	}
	pane, err := d.findPane(ctx, Info{ID: d.Info.ID, Backend: started.Backend})
	if errors.Is(err, terminal.ErrGone) {
		return nil, nil // as above
	} else if err != nil {
		return nil, err
	}
	d.hold(pane)
	started.PID = pane.PID()
	return &started, nil
}

func (h *Machine) findPane(ctx context.Context, info Info) (terminal.Pane, error) {
	if info.Foreign != nil {
		return h.Foreign(*info.Foreign)
	}
	backend := h.Backends[info.Backend]
	if backend == nil {
		return nil, texts.MissingBackend.With(info.Backend)
	}
	return backend.Find(ctx, info.ID)
}
