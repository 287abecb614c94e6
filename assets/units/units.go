// Package units holds the files with which a service manager runs botmux. Each
// {name} in them is replaced with a value that is escaped for that format.
package units

import _ "embed"

// Daemon is the systemd unit of the daemon.
//
//go:embed botmux.service
var Daemon string

// Tmux is the systemd unit of botmux's tmux server.
//
//go:embed botmux-tmux.service
var Tmux string

// Agent is the launchd agent of the daemon.
//
//go:embed launchd.plist
var Agent string
