package daemon

import (
	"context"
	"slices"

	"botmux/control"
	"botmux/session"
)

// sandboxes says where confined sessions keep their files, and serves each one's socket.
func (d *daemon) sandboxes(mux *control.Mux) session.Sandboxes {
	socket := func(id string) string { return d.Home.Socket("session-" + id + "/own") }
	secrets := []string{d.Home.BotsFile(), d.Home.BotsFile() + ".bak", d.Home.WorkflowRunsDir(), d.Home.Web().Key, control.SocketPath(d.Home)}
	return session.Sandboxes{
		Dir: d.Home.Path("data", "sandboxes"), Botmux: d.Home.Dir, Socket: socket,
		Secrets:    slices.DeleteFunc(secrets, func(path string) bool { return path == "" }),
		Gatekeeper: gatekeeper{d},
		Serve: func(ctx context.Context, id string) error {
			return control.ServeConfined(ctx, socket(id), id, mux)
		},
	}
}

// gatekeeper passes a question on to the feature that asks operators, which is made after the sessions.
type gatekeeper struct{ *daemon }

func (g gatekeeper) AllowHost(ctx context.Context, info session.Info, target string) bool {
	for _, parts := range g.bots.Parts {
		if parts.Gatekeeper != nil {
			return parts.Gatekeeper.AllowHost(ctx, info, target)
		}
	}
	return false
}
