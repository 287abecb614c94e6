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
	if name == "schedule" && !strings.HasPrefix(command, "schedule preview") { // which reads the daemon's time zone
		return nil
	} else if name == "schedule" {
		name = "schedule preview"
	}
	return control.NotAfar("`botmux " + name + "`")
}

// workDir is absolute for a directory in which sessions work, which may name its host. The daemon reads such a one.
func (app *App) workDir(typed string) (string, error) {
	name, _, named := strings.Cut(strings.Replace(config.PlainPath(typed), "：", ":", 1), ":")
	if _, here := app.Home.FindDir(typed); named && !here && !strings.Contains(name, "/") {
		return typed, nil
	}
	return app.absolute(typed)
}
