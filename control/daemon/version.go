package daemon

import (
	"runtime/debug"
	"strings"
)

// Version is the release that Go stamped into the binary from the repository's tags.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
