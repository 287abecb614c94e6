package sessiontest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"

	"botmux/adapters"
	"botmux/session"
	"botmux/session/host"
	"botmux/store/config"
	"botmux/terminal/panetest"
	"botmux/terminal/tmux"
)

// Far is another machine. Its worker runs in the test's process, with a HOME and a tmux server of its own.
type Far struct {
	Name string
	Dir  string // an empty working directory
	Home string // its user's
	Tmux panetest.Socket

	worker session.Worker
	hosts  *host.Hosts

	mu   sync.Mutex
	down bool
	end  func() // the running worker, and waits for it
}

func (r *Rig) newHosts() *host.Hosts {
	ctx, cancel := context.WithCancel(context.Background())
	hosts := host.New(ctx, host.Config{
		Here:  host.Here{Home: config.Home{Dir: r.Home, Env: map[string]string{"HOME": r.Home, "PATH": os.Getenv("PATH")}}, CLIs: r.config.Adapters, Log: r.config.Log},
		Build: host.Build{Self: r.config.Self, Version: "test"}, ID: func() (string, error) { return "test", nil },
		Transport: func(name string, _ config.Host) (host.Transport, error) { return r.fars[name], nil },
	})
	r.fars = map[string]host.Transport{}
	r.t.Cleanup(func() { cancel(); hosts.Wait() })
	return hosts
}

// AddHost adds a machine whose CLIs get the Rig's Environ, and whose worker also serves ops.
func (r *Rig) AddHost(name string, ops ...host.Served) *Far {
	far := &Far{Name: name, Dir: r.t.TempDir(), Home: r.t.TempDir(), hosts: r.Hosts, end: func() {}}
	home := config.Home{Dir: r.t.TempDir(), Env: map[string]string{"HOME": far.Home}}
	far.Tmux, far.worker = panetest.Socket(tmux.Socket(home.Dir)), session.Worker{
		Build: r.Hosts.Build, Home: home, Environ: append(slices.Clip(r.Environ), "HOME="+far.Home), Ops: ops,
		CLIs: func(host.Setup) adapters.Set { return r.Adapters }, Log: slog.New(slog.NewTextHandler(r.t.Output(), nil)).With("worker", name),
	}
	r.t.Cleanup(far.Tmux.KillServer)
	r.t.Cleanup(far.Cut)
	r.UseHost(name, far)
	return far
}

// UseHost adds a machine that is reached through any Transport.
func (r *Rig) UseHost(name string, transport host.Transport) {
	r.fars[name] = transport
	r.Hosts.Set(r.HostEntries(), host.Setup{UserDir: r.Home})
}

// HostEntries stands for config.json's hosts.
func (r *Rig) HostEntries() map[string]config.Host {
	entries := map[string]config.Host{}
	for name := range r.fars {
		entries[name] = config.Host{Command: []string{name}}
	}
	return entries
}

// Workspace is Dir on this machine.
func (f *Far) Workspace() session.Workspace { return session.Workspace{Host: f.Name, Dir: f.Dir} }

// Command implements host.Transport. Dial is used in its place.
func (*Far) Command(string) []string { return nil }

// Dial implements host.Dialer.
func (f *Far) Dial(context.Context, string) (io.ReadWriteCloser, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.down {
		return nil, errors.New("the cable is cut")
	}
	f.end()
	ours, theirs := net.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	f.end = func() { _ = theirs.Close(); cancel(); <-done }
	go func() {
		defer close(done)
		if err := f.worker.Serve(ctx, theirs); err != nil {
			f.worker.Log.Error("the worker failed", "error", err)
		}
	}()
	return ours, nil
}

// Cut ends the link and its worker, and lets no other be made. The CLIs go on.
func (f *Far) Cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.down = true
	f.end()
}

// Restore undoes Cut.
func (f *Far) Restore() {
	f.mu.Lock()
	f.down = false
	f.mu.Unlock()
	f.hosts.Retry(host.Address{Host: f.Name})
}
