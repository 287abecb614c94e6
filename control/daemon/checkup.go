package daemon

import (
	"cmp"
	"context"
	"log/slog"
	"maps"

	"botmux/adapters"
	"botmux/control"
	"botmux/control/server"
	"botmux/lark/api"
	"botmux/session"
	"botmux/session/host"
	"botmux/store"
	"botmux/store/config"
)

// CheckHosts is a thorough control.CheckHosts for a home whose daemon does not run, over links of its own.
// A host that would have to start a machine for that stays stopped.
func CheckHosts(ctx context.Context, options Options, files *config.Config) (control.Status, error) {
	var id string
	_ = store.Peek(options.Home.Database(), func(tx *store.Tx) (err error) { // doctor's check of the database tells of a failure
		id, _, err = installation.Get(tx, "id")
		return err
	})
	found, _ := CLIs(options.Adapters, files.Settings) // Load has made a warning of any error
	clis := func() adapters.Set { return found }
	ctx, cancel := context.WithCancel(ctx)
	hosts := host.New(ctx, host.Config{
		Here:  host.Here{Home: options.Home, CLIs: clis, Log: slog.New(slog.DiscardHandler)},
		Build: host.Build{Self: options.Self, Version: Version()}, ID: func() (string, error) { return cmp.Or(id, "doctor"), nil },
	})
	defer hosts.Wait()
	defer cancel()
	entries := maps.Clone(files.Hosts)
	maps.DeleteFunc(entries, func(name string, entry config.Host) bool {
		return len(entry.SSH)+len(entry.Command) == 0 && entry.Check(name) == nil
	})
	hosts.Set(entries, host.Setup{CLIs: files.CLIs, UserDir: options.Home.UserDir()})
	profile := func(app string) (session.Profile, error) {
		bot, _ := files.Bot(app)
		return profileOf(bot), nil
	}
	watch := &server.HostWatch{
		Sessions: session.NewManager(session.Config{Machine: session.Machine{Adapters: clis}, Hosts: hosts, Profile: profile}),
		Config:   func() *config.Config { return files }, Events: &api.Events{},
	}
	return watch.Check(ctx, control.HostCheck{Depth: control.Thorough}, func() (control.Status, error) {
		status := server.Describe(options.Home, files)
		watch.Describe(&status)
		return status, nil
	})
}
