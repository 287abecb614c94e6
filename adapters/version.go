package adapters

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Version returns the first line that a CLI's command prints for --version, also if it fails.
func Version(ctx context.Context, argv, environ []string) (string, error) {
	cmd := exec.CommandContext(ctx, argv[0], slices.Concat(argv[1:], []string{"--version"})...)
	cmd.Env, cmd.WaitDelay = environ, time.Second
	out, err := cmd.CombinedOutput()
	said, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return said, err
}
