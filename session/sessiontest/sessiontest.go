// Package sessiontest gives tests a running session.Manager, with real tmux and the scripted CLI.
package sessiontest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/adapters/mockmodel"
	"botmux/adapters/scripted"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/sandbox"
	"botmux/store"
	"botmux/store/storetest"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/terminal/pty"
	"botmux/terminal/tmux"
)

const testAudience = "sessiontest"

// Dispatch goes first in TestMain. It takes over when the test binary is run as a CLI, a hook or a pane's launcher.
func Dispatch() {
	panetest.Dispatch()
	if len(os.Args) < 2 {
		return
	}
	switch os.Args[1] {
	case scripted.Subcommand:
		os.Exit(scripted.Main(os.Args[2:]))
	case sandbox.Subcommand:
		os.Exit(sandbox.Main(os.Args[2:]))
	case claude.HookCommand:
		os.Exit(claude.HookMain(os.Args[2:]))
	}
}

// Rig is a Manager and what it runs on. Change its fields and call Listen before Run.
type Rig struct {
	*session.Manager
	DB       *store.DB
	Model    *mockmodel.Server // behind every scripted CLI
	Tmux     panetest.Socket
	Dir      string // an empty working directory
	Home     string // the CLIs' BOTMUX_HOME
	Adapters adapters.Set
	Environ  []string
	Hooks    []session.Hooks

	t         testing.TB
	config    session.Config
	audiences map[string]session.Audience
	ears      ears
	stop      func()

	mu      sync.Mutex
	profile session.Profile
	fars    map[string]host.Transport
}

// New returns a Rig that does not run yet. Every bot's Profile is the scripted CLI, without approvals.
func New(t testing.TB) *Rig {
	t.Helper()
	self, err := os.Executable()
	panetest.Must(t, err)
	model, err := mockmodel.Start(mockmodel.Options{})
	panetest.Must(t, err)
	t.Cleanup(func() { _ = model.Close() })
	r := &Rig{
		t: t, DB: storetest.Open(t), Model: model, Dir: t.TempDir(), Home: t.TempDir(), Adapters: adapters.Set{scripted.New(self)},
		audiences: map[string]session.Audience{}, stop: func() {}, profile: session.Profile{CLI: scripted.ID},
	}
	r.Environ = []string{
		"HOME=" + r.Home, "PATH=" + os.Getenv("PATH"), scripted.ModelVar + "=" + model.URL,
		"GORACE=atexit_sleep_ms=0", // or each hook of a -race binary takes a second
	}
	server, socket := panetest.Tmux(t)
	foreign := &tmux.Foreign{}
	r.Tmux, r.config = socket, session.Config{DB: r.DB, Profile: r.profileOf, Machine: session.Machine{
		Adapters: func() adapters.Set { return r.Adapters }, Self: self,
		Backends: map[string]terminal.Backend{session.Tmux: server, session.PTY: &pty.Backend{}},
		Foreign: func(f session.Foreign) (terminal.Pane, error) {
			return foreign.Pane(f.Socket, f.Pane, process.ID{PID: f.PID, Started: f.Started})
		},
		Attachments: filepath.Join(r.Home, "attachments"), RunDir: filepath.Join(r.Home, "run"), Env: []string{"BOTMUX_HOME=" + r.Home},
		Sandboxes: session.Sandboxes{
			Dir: filepath.Join(r.Home, "sandboxes"), Botmux: r.Home,
			Socket: func(id string) string { return filepath.Join(r.Home, id[:min(8, len(id))], "s") },
		},
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}}
	r.config.Hosts = r.newHosts()
	r.audiences[testAudience] = &r.ears
	r.renew()
	t.Cleanup(r.endPTYs)
	t.Cleanup(r.Stop)
	return r
}

// endPTYs ends the CLIs that do not go with the tmux server.
func (r *Rig) endPTYs() {
	r.ears.bySession.Range(func(id, _ any) bool {
		if pane, err := r.Backends[session.PTY].Find(context.Background(), id.(string)); err == nil {
			panetest.Must(r.t, pane.Kill(context.Background()))
		}
		return true
	})
}

func (r *Rig) renew() {
	r.config.Environ = r.Environ
	r.Manager = session.NewManager(r.config)
}

// UseCLI has sessions run another CLI, in the given environment. Call it before anything holds the Manager.
func (r *Rig) UseCLI(adapter adapters.Adapter, environ []string) {
	r.Adapters, r.Environ = append(r.Adapters, adapter), append(slices.Clip(environ), "GORACE=atexit_sleep_ms=0")
	r.SetProfile(func(p *session.Profile) { p.CLI = adapter.Traits().ID })
	r.renew()
}

// Listen names an Audience. Call it before Run.
func (r *Rig) Listen(name string, audience session.Audience) { r.audiences[name] = audience }

// Gate decides which hosts the Chats' confined CLIs may reach. Call it before Run.
func (r *Rig) Gate(allow func(ctx context.Context, info session.Info, target string) bool) {
	r.config.Sandboxes.Gatekeeper, r.Sandboxes.Gatekeeper = gate(allow), gate(allow)
}

type gate func(context.Context, session.Info, string) bool

func (g gate) AllowHost(ctx context.Context, info session.Info, target string) bool {
	return g(ctx, info, target)
}

// SetProfile changes the Profile of every bot.
func (r *Rig) SetProfile(change func(*session.Profile)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.profile)
}

// SetFaults has the scripted CLIs that start from now on misbehave. See scripted.FaultsVar.
func (r *Rig) SetFaults(faults string) {
	r.SetProfile(func(p *session.Profile) { p.Env = map[string]string{scripted.FaultsVar: faults} })
}

func (r *Rig) profileOf(string) (session.Profile, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.profile, nil
}

// Run runs the Manager in the background, until Stop or the end of the test.
func (r *Rig) Run() {
	ctx, cancel := context.WithCancel(context.Background())
	done, manager := make(chan error), r.Manager
	go func() { done <- manager.Run(ctx, r.audiences, r.Hooks...) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			r.t.Error(err)
		}
	})
}

// Stop stops the Manager as a daemon's shutdown does, and puts a new one, which does not run yet, in its place.
func (r *Rig) Stop() {
	r.stop()
	r.renew()
}
