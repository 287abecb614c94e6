package adapters

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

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

// Flags returns the arguments of argv that set one of the named flags, each of which takes a value.
func Flags(argv []string, names ...string) (found []string) {
	for i := 0; i < len(argv) && argv[i] != "--"; i++ {
		name, _, joined := strings.Cut(argv[i], "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			found = append(found, argv[i])
		case i+1 < len(argv):
			found = append(found, argv[i], argv[i+1])
			i++
		}
	}
	return found
}

// Switches returns the arguments of argv that are among names.
func Switches(argv []string, names ...string) []string {
	if end := slices.Index(argv, "--"); end >= 0 {
		argv = argv[:end]
	}
	return slices.DeleteFunc(slices.Clone(argv), func(arg string) bool { return !slices.Contains(names, arg) })
}

// ShellLine joins words so that a POSIX shell reads each back as it is.
func ShellLine(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@+,"
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Version returns the first line that a CLI's command prints for --version, also if it fails.
func Version(ctx context.Context, argv, environ []string) (string, error) {
	cmd := exec.CommandContext(ctx, argv[0], slices.Concat(argv[1:], []string{"--version"})...)
	cmd.Env, cmd.WaitDelay = environ, time.Second
	out, err := cmd.CombinedOutput()
	said, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return said, err
}
