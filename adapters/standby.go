package adapters

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// A Standby is an Adapter whose CLI can be started as a spare, before its topic is known. An idle one calls no model and records nothing.
type Standby interface {
	// StartsFrom describes what the CLI reads as it starts in dir. Once that changes, a spare is out of date.
	StartsFrom(dir string, env map[string]string) string
	// Assign sets variables for the agent's commands, in a CLI that was launched with LaunchSpec.Spare and has had no prompt.
	Assign(runDir string, env map[string]string) error
}

// Stamp changes when one of the files does, or when a folder is replaced.
func Stamp(paths ...string) string {
	var stamp strings.Builder
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || info.Mode()&os.ModeSticky != 0 { // a sandbox's stand-in comes and goes with each confined CLI
			continue
		}
		if stat, is := info.Sys().(*syscall.Stat_t); is {
			fmt.Fprintln(&stamp, path, stat.Ino)
		}
		if !info.IsDir() {
			fmt.Fprintln(&stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
