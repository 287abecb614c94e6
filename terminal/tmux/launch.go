package tmux

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"

	"botmux/terminal"
)

// Subcommand is the hidden first argument with which a pane runs our binary.
// tmux would give the CLI the server's environment, cut long arguments short and
// pass over a missing directory, so all three travel in a private file instead.
const Subcommand = "__pane"

// launchFailed is what a shell reports for a command that it cannot run.
const launchFailed = 127

func writeLaunchFile(path string, spec terminal.Spec) error {
	data, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// Main becomes the program that the launch file in args describes, and returns only if it cannot.
func Main(args []string) int {
	if len(args) != 1 {
		fmt.Fprintf(os.Stderr, "usage: botmux %s <launch file>\n", Subcommand)
		return launchFailed
	}
	fmt.Fprintln(os.Stderr, "botmux:", become(args[0]))
	return launchFailed
}

func become(launchFile string) error {
	data, err := os.ReadFile(launchFile)
	if err != nil {
		return err
	}
	var spec terminal.Spec
	if err := json.Unmarshal(data, &spec); err != nil {
		return err
	}
	if err := spec.Check(); err != nil {
		return err
	}
	if err := os.Remove(launchFile); err != nil {
		return err
	}
	if err := os.Chdir(spec.Dir); err != nil {
		return err
	}
	err = syscall.Exec(spec.Argv[0], spec.Argv, spec.Environ(os.Getenv("TERM")))
	return fmt.Errorf("run %s: %w", spec.Argv[0], err)
}
