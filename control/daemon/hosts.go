package daemon

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"slices"
	"strings"

	"botmux/control"
	"botmux/lark/api"
	"botmux/session/host"
	"botmux/store"
	"botmux/store/config"
)

// installation keeps the id by which hosts know this daemon. It lies with the sessions, so it moves with them.
const installation = store.Bucket[string]("installation")

func (d *daemon) newHosts(ctx context.Context) *host.Hosts {
	return host.New(ctx, host.Config{
		Here: host.Here{Home: d.Home, CLIs: d.clis, Log: d.log}, Build: host.Build{Self: d.Self, Version: Version()},
		ID: d.installationID, Transport: d.transport, Changed: func(string) { d.events.Publish(api.BotChanged, "") },
	})
}

func (d *daemon) transport(name string, entry config.Host) (host.Transport, error) {
	if entry.Kubernetes.IsSet() {
		return d.cluster(name, entry.Kubernetes), nil
	}
	return host.Reach(name, entry)
}

func (d *daemon) installationID() (string, error) {
	id, found, err := installation.Load(d.db, "id")
	if found {
		return id, err
	}
	err = d.db.Update(func(tx *store.Tx) error {
		if id, found, _ = installation.Get(tx, "id"); !found {
			id = strings.ToLower(rand.Text()[:8])
		}
		return installation.Put(tx, "id", id)
	})
	return id, err
}

// setHosts has the links follow config.json.
func (d *daemon) setHosts() {
	settings := d.config.Current().Settings
	setup := host.Setup{CLIs: settings.CLIs, UserDir: d.Home.UserDir()}
	if name := "BOTMUX_REQUIRE_MENTION_DECISION"; d.Home.IsOn(name) {
		setup.Env = []string{name + "=1"}
	}
	d.sessions.Hosts.Set(settings.Hosts, setup)
}

func (d *daemon) serveAgent(mux *control.Mux) func(context.Context, net.Conn, string, bool) {
	afar := &control.Afar{Mux: mux, Routes: func(confined bool) (routes []string) {
		if routes = mux.InSandbox(); confined {
			return routes
		}
		for _, parts := range d.bots.Parts {
			routes = slices.Concat(routes, parts.FromHosts)
		}
		return routes
	}}
	return afar.Serve
}

// vetHost refuses a bot whose host is unknown.
func vetHost(bot *config.Bot, settings config.Settings) error {
	if bot.Host = strings.ToLower(bot.Host); bot.Host == config.LocalHost {
		bot.Host = ""
	}
	if _, listed := settings.Hosts[bot.Host]; bot.Host != "" && !listed {
		return fmt.Errorf(`config.json has no host %q; add it there, as in "hosts": {%[1]q: {"ssh": "user@box"}}`, bot.Host)
	}
	return nil
}
