package adapters

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Runs reports whether a command line runs a program with one of the given
// names, directly or as the script of an interpreter.
func Runs(argv []string, names ...string) bool {
	named := func(arg string) bool {
		base := filepath.Base(arg)
		return slices.Contains(names, strings.TrimSuffix(base, filepath.Ext(base)))
	}
	if len(argv) == 0 {
		return false
	}
	switch filepath.Base(argv[0]) {
	case "node", "nodejs", "bun", "deno", "python", "python3", "sh", "bash":
		script := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		return script >= 0 && named(argv[1+script])
	}
	return named(argv[0])
}

// Depth returns how many levels below ancestor the process pid is: 0 for the
// ancestor itself, and -1 if it is not within a few wrappers of it.
func Depth(pid, ancestor int) int {
	const deepest = 4
	for depth := 0; depth <= deepest && pid > 1; depth++ {
		if pid == ancestor {
			return depth
		}
		parent, err := (&process.Process{Pid: int32(pid)}).Ppid()
		if err != nil {
			break
		}
		pid = int(parent)
	}
	return -1
}

// Alone reports whether instance is the only process of its CLI in its directory.
func Alone(adapter Adapter, instance Instance) bool {
	all, err := process.Processes()
	if err != nil {
		return false
	}
	dir := RealPath(instance.Dir)
	return !slices.ContainsFunc(all, func(p *process.Process) bool {
		argv, _ := p.CmdlineSlice()
		if !adapter.Recognize(argv) || Depth(int(p.Pid), instance.PID) >= 0 || Depth(instance.PID, int(p.Pid)) >= 0 {
			return false
		}
		cwd, err := p.Cwd()
		return err != nil || cwd == dir
	})
}

// RealPath resolves symbolic links, as a CLI does before it names files after its directory.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
