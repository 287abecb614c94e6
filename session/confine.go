package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session/sandbox"
	"botmux/session/shellenv"
	"botmux/session/supervise"
	"botmux/store/agentfile"
	"botmux/store/config"
)

// Sandboxes is what a Machine needs in order to confine a CLI.
type Sandboxes struct {
	Dir     string   // holds a folder for each session, with its CLI's own HOME
	Botmux  string   // botmux's home
	Secrets []string // botmux's files that lie elsewhere
	// Socket, if set, returns the path of a session's own socket. All of its folder is seen inside.
	Socket func(id string) string
	// Serve, if set, serves that socket for as long as the session's CLI runs confined, which is until ctx ends.
	Serve func(ctx context.Context, id string) error
	// Without a Gatekeeper, only the named hosts pass.
	Gatekeeper Gatekeeper
}

// A Gatekeeper decides which hosts a confined CLI may reach.
type Gatekeeper interface {
	// AllowHost is asked about a host:port, in a goroutine of its own, and may take until ctx ends.
	// A question that is open then is asked again, as after a restart. An answer holds for half a minute.
	AllowHost(ctx context.Context, info Info, target string) bool
}

// CheckConfined is Check for a session that is Confined. A refusal is a texts.Text with the cure.
func (m *Manager) CheckConfined(ctx context.Context, bot string) error {
	profile, err := m.Profile(bot)
	if err != nil {
		return err
	}
	p, err := m.prepare(Info{}, profile, launchJob{})
	if err != nil {
		return err
	}
	return cmp.Or(sandbox.Check(ctx), sandbox.CheckCLI(p.adapter, p.env))
}

func (h *Machine) sandboxDir(id string) string { return filepath.Join(h.Sandboxes.Dir, id) }

func (h *Machine) removeSandbox(id string) error {
	if h.Sandboxes.Dir == "" {
		return nil
	}
	if h.Sandboxes.Socket != nil {
		socket := h.Sandboxes.Socket(id)
		_, _ = os.Remove(socket), os.Remove(filepath.Dir(socket)) // most sessions never had one
	}
	return agentfile.RemoveAll(h.sandboxDir(id))
}

// confinedDir is the directory in which the session works while it is confined.
func (d *driver) confinedDir(env shellenv.Env) (string, error) {
	if d.Sandboxes.Dir == "" || d.Sandboxes.Botmux == "" {
		return "", errors.New("this botmux has no place for sandboxes")
	}
	return sandbox.WorkDir(d.Info.Dir, env["HOME"], d.Sandboxes.Botmux, d.sandboxDir(d.Info.ID))
}

// cross takes a launch to the side of the sandbox on which the session now is. It returns nil if that is outside.
func (d *driver) cross(ctx context.Context, p *preparation, spec *adapters.LaunchSpec, last launcher) (box *sandbox.Box, err error) {
	outside := *spec
	if d.Info.Confined {
		// The agent of a folder above could have put a link to anywhere in the directory's place.
		if now := adapters.RealPath(d.Info.Dir); last.Dir == d.Info.Dir && last.RealDir != now {
			return nil, texts.SandboxDirMoved.With(d.Info.Dir, now)
		}
		box, err = d.confine(ctx, p, spec)
	}
	if err == nil && spec.Conversation != "" && last.Confined != d.Info.Confined {
		err = d.carry(ctx, *p, spec, outside, box)
	}
	return box, err
}

// confine prepares a sandbox, and has spec describe the launch as it looks from inside.
func (d *driver) confine(ctx context.Context, p *preparation, spec *adapters.LaunchSpec) (*sandbox.Box, error) {
	if err := sandbox.Check(ctx); err != nil {
		return nil, err
	}
	dir, err := d.confinedDir(spec.Env)
	if err != nil {
		return nil, err
	}
	if dir != d.Info.Dir {
		p.caveats = append(p.caveats, texts.SandboxEmptyDir.With(d.Info.Dir))
	}
	socket := ""
	if d.Sandboxes.Socket != nil {
		socket = d.Sandboxes.Socket(d.Info.ID)
		err = cmp.Or(config.PrivateDir(filepath.Dir(filepath.Dir(socket))), config.PrivateDir(filepath.Dir(socket))) // they may lie in /tmp
	}
	if err != nil {
		return nil, err
	}
	given := slices.Concat(strings.Fields(spec.Env[shellenv.AddedVar]), slices.Collect(maps.Keys(shellenv.Parse(d.Env))))
	box, err := sandbox.Prepare(ctx, sandbox.Spec{
		Settings: p.profile.Sandbox, Adapter: p.adapter, Adapters: d.Adapters(),
		Dir: dir, Botmux: d.Sandboxes.Botmux, Secrets: d.Sandboxes.Secrets, State: d.sandboxDir(d.Info.ID), RunDir: spec.RunDir,
		Attachments: spec.Attachments, Socket: socket, Self: d.Self,
		Env: spec.Env, Given: append(given, "BOTMUX", "BOTMUX_SESSION_ID", shellenv.AddedVar),
	})
	if err != nil {
		return nil, err
	}
	spec.Dir, spec.Env, spec.RunDir = dir, box.Env, box.RunDir
	return box, nil
}

// attend serves a confined CLI's socket, and passes its questions about hosts on, until the CLI is released.
// On a worker, every CLI has such a socket.
func (d *driver) attend() {
	if d.Process.Sandbox == "" && !d.afar || d.unattend != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	group, info, dir := supervise.NewGroup(ctx, d.log()), d.Info, d.Process.Sandbox
	d.unattend = func() { cancel(); group.Wait() }
	if dir != "" {
		group.Go("questions about hosts", func(ctx context.Context) error {
			sandbox.Attend(ctx, dir, d.files, func(ctx context.Context, target string) bool { return d.allowHost(ctx, info, target) })
			return nil
		})
	}
	if d.Sandboxes.Serve != nil {
		group.Go("the session's socket", func(ctx context.Context) error { return d.Sandboxes.Serve(ctx, info.ID) })
	}
}

func (m *Manager) allowHost(ctx context.Context, info Info, target string) bool {
	gate := m.Sandboxes.Gatekeeper
	return gate != nil && gate.AllowHost(ctx, info, target)
}
