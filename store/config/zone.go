package config

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// machineZone returns the name of the zone that $TZ or the files in etc give
// the machine, or "" if that is UTC or has no name. Go's time.Local will not tell
// its name, and a task needs one to keep its zone.
func machineZone(tz, etc string) string {
	name := cmp.Or(strings.TrimPrefix(tz, ":"), filepath.Join(etc, "localtime"))
	if filepath.IsAbs(name) {
		name = zoneOfFile(name, etc)
	}
	name = strings.TrimPrefix(name, "posix/")
	utc := []string{"UTC", "UCT", "GMT", "GMT0", "GMT+0", "GMT-0", "Greenwich", "Universal", "Zulu", "Local"}
	if _, err := time.LoadLocation(name); err != nil || slices.Contains(utc, strings.TrimPrefix(name, "Etc/")) {
		return ""
	}
	return name
}

// zoneOfFile names a zone file by where it links to, or else by the system's file that it is a copy of.
func zoneOfFile(path, etc string) string {
	link, _ := os.Readlink(path)
	if _, name, linked := strings.Cut(cmp.Or(link, path), "zoneinfo/"); linked {
		return name
	}
	content, err := os.ReadFile(path)
	if err != nil || bytes.HasSuffix(content, []byte("\nUTC0\n")) {
		return ""
	}
	zones := os.DirFS(filepath.Join(etc, "..", "usr", "share", "zoneinfo"))
	regional, _ := fs.Glob(zones, "[A-Z]*/*")
	local, _ := fs.Glob(zones, "[A-Z]*/*/*")
	noted, _ := os.ReadFile(filepath.Join(etc, "timezone"))
	for _, name := range slices.Concat(strings.Fields(string(noted)), regional, local) {
		if other, _ := fs.ReadFile(zones, name); bytes.Equal(other, content) {
			return name
		}
	}
	return strings.TrimSpace(string(noted))
}
