package cli

import (
	"slices"
	"strings"

	"botmux/control"
	"botmux/session"
	"botmux/store/config"
)

// afar reports whether this runs in a session on another machine than the daemon's.
func (app *App) afar() bool { return app.Home.Env[session.WorkerSocketVar] != "" }

// checkAfar refuses there the commands that would take the worker's home for the daemon's.
func checkAfar(home config.Home, command string) error {
	name, _, _ := strings.Cut(command, " ")
	if home.Env[session.WorkerSocketVar] == "" || slices.Contains([]string{"send", "history", "quoted", "ask", "bots", "worker"}, name) {
		return nil
	}
	return control.NotAfar("`botmux " + name + "`")
}
