// Package tmuxconf holds the configuration of botmux's own tmux server.
package tmuxconf

import _ "embed"

// Text is tmux.conf.
//
//go:embed tmux.conf
var Text []byte
