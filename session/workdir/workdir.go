// Package workdir names a directory on any machine, and finds the one that a person means.
//
// Outside a session's Workspace, a directory is one string, as scp writes it: "box:/srv/shop" on a host, and a bare
// path on the daemon's machine. On a host, the path may begin with ~ until that machine has been asked.
package workdir

import (
	"cmp"
	"path/filepath"
	"strings"

	"botmux/session/host"
	"botmux/store/config"
)

// Join names the directory at path on a host. Without a path there is no directory.
func Join(name, path string) string {
	if name == "" || path == "" {
		return path
	}
	return name + ":" + path
}

// Split undoes Join. The name of the daemon's machine is empty.
func Split(dir string) (name, path string) {
	name, path, named := strings.Cut(dir, ":")
	switch {
	case !named || name == "" || strings.Contains(name, "/"):
		return "", dir
	case name == config.LocalHost:
		return "", path
	}
	return name, path
}

// Host returns the name of the machine that has dir.
func Host(dir string) string {
	name, _ := Split(dir)
	return name
}

// Spell writes dir as a person would, to mean the same whatever machine they are on.
func Spell(dir string) string {
	name, path := Split(dir)
	return Join(cmp.Or(name, config.LocalHost), path)
}

// OfBot reads a directory that was written for a bot, and so lies on its host unless it names another.
func OfBot(bot config.Bot, dir string) string {
	if name, path := Split(dir); path != dir {
		return Join(name, path)
	}
	return Join(bot.Host, dir)
}

// InHome reports whether path begins with ~.
func InHome(path string) bool { return path == "~" || strings.HasPrefix(path, "~/") }

// Plausible reports whether a path that a worker has named could be a directory's.
func Plausible(path string) bool {
	const longest = 4096
	return filepath.IsAbs(path) && len(path) <= longest && !strings.ContainsRune(path, 0)
}

// Home returns the home directory of botmux's user on a machine, or "" if that has yet to tell.
func Home(hosts *host.Hosts, at host.Address) string {
	if at.Host == "" {
		return hosts.Home.UserDir()
	}
	if home := hosts.State(at).UserDir; Plausible(home) {
		return home
	}
	return ""
}

// Portable writes the home directory in a path on that machine as ~, so that it can stand for its like on another.
func Portable(hosts *host.Hosts, at host.Address, path string) string {
	home := Home(hosts, at)
	if rest, within := strings.CutPrefix(path+"/", home+"/"); within && home != "" {
		return filepath.Join("~", rest)
	}
	return path
}

// Roots returns the paths below which a bot's projects lie on a machine. They may begin with ~.
func Roots(hosts *host.Hosts, bot config.Bot, name string) (roots []string) {
	switch {
	case name == bot.Host:
		return bot.WorkingDirs
	case hosts.Fleet(name) != nil:
		return []string{"~"}
	}
	for _, root := range bot.WorkingDirs {
		roots = append(roots, Portable(hosts, host.Address{Host: bot.Host}, root))
	}
	return roots
}
