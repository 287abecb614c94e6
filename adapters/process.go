package adapters

import (
	"path/filepath"
	"slices"
	"strings"

	"botmux/terminal/process"
)

// Program returns what a command line runs, directly or as the script of an interpreter, or else "".
func Program(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	switch filepath.Base(argv[0]) {
	case "node", "nodejs", "bun", "deno", "python", "python3", "sh", "bash":
		if script := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }); script >= 0 {
			return argv[1+script]
		}
		return ""
	}
	return argv[0]
}

// Runs reports whether a command line's Program has one of the names, with or without an extension.
func Runs(argv []string, names ...string) bool {
	base := filepath.Base(Program(argv))
	return slices.Contains(names, base) || slices.Contains(names, strings.TrimSuffix(base, filepath.Ext(base)))
}

// Alone reports whether instance is the only process of its CLI in its directory.
func Alone(adapter Adapter, instance Instance) bool {
	table, err := process.List()
	if err != nil {
		return false
	}
	ours, wrappers := RealPath(instance.Dir), process.Lineage(instance.PID)
	for pid := range table.All() {
		if !adapter.Recognize(process.Args(pid)) || slices.Contains(wrappers, pid) || slices.Contains(process.Lineage(pid), instance.PID) {
			continue
		}
		if dir, err := process.Dir(pid); err != nil || dir == ours {
			return false
		}
	}
	return true
}

// RealPath resolves symbolic links, as a CLI does before it names files after its directory.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
