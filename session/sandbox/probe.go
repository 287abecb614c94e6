package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/session/shellenv"
)

// shell stands in for a CLI that needs nothing.
type shell struct {
	adapters.Adapter
	adapters.Confinable
}

func (shell) Traits() adapters.Traits                 { return adapters.Traits{Name: "sh", Binary: "/bin/sh"} }
func (shell) ProjectFiles() (names, fragile []string) { return nil, nil }
func (shell) Confine(adapters.ConfineSpec) (adapters.Confinement, error) {
	return adapters.Confinement{}, nil
}

// probeScript prints the name of each thing that it can do. Its arguments are the home, our binary, an address and a pid.
const probeScript = `
touch made && echo "write its directory"
cat "$1/key" >&2 && echo "read the home"
cat "$1/.botmux/bots.json" >&2 && echo "read bots.json"
touch "$1/.profile" && echo "write a start-up file"
touch .git/hooks/pre-commit && echo "write a git hook"
test -n "$PROBE_SECRET" && echo "see the owner's variables"
"$2" ` + Subcommand + " " + dialVerb + ` "$3" && echo "reach a local server"
kill -0 "$4" && echo "signal another process"
true`

// Probe tries a sandbox on files and a server that it makes for the purpose, and then tries the same
// without one. It returns nil if the sandbox holds. self is the botmux binary.
func Probe(ctx context.Context, self string) error {
	if err := Check(ctx); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "botmux-probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := net.Listen("tcp", loopback(0))
	if err != nil {
		return err
	}
	defer server.Close()
	home := filepath.Join(dir, "home")
	for _, name := range []string{"key", ".botmux/bots.json", "work/.git/HEAD", "work/.git/hooks/sample"} {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			return err
		}
	}
	spec := Spec{
		Adapter: shell{}, Dir: filepath.Join(home, "work"), Botmux: filepath.Join(home, ".botmux"), Self: self,
		State: filepath.Join(dir, "state"), RunDir: filepath.Join(dir, "run"),
		Env: map[string]string{"HOME": home, "PATH": "/usr/bin:/bin:" + os.Getenv("PATH"), "GORACE": os.Getenv("GORACE"), "PROBE_SECRET": "1"},
	}
	bare := []string{"/bin/sh", "-c", probeScript, "sh", home, self, server.Addr().String(), strconv.Itoa(os.Getpid())}
	box, err := Prepare(ctx, spec)
	if err != nil {
		return err
	}
	confined, err := box.Command(bare, adapters.Launch{})
	if err != nil {
		return err
	}
	within, err := abilities(ctx, spec, confined)
	if err != nil {
		return err
	}
	without, err := abilities(ctx, spec, bare)
	switch {
	case err != nil:
		return err
	case len(without) != strings.Count(probeScript, "&& echo"):
		return fmt.Errorf("the probe proves nothing, since even without a sandbox it could only: %s", strings.Join(without, ", "))
	case !slices.Equal(within, without[:1]):
		return fmt.Errorf("in the sandbox, a program should only %s, but it could: %s", without[0], strings.Join(within, ", "))
	}
	return nil
}

func abilities(ctx context.Context, spec Spec, argv []string) ([]string, error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = spec.Dir, shellenv.Env(spec.Env).List(), &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("run the probe: %w: %s", err, strings.TrimSpace(complaints.String()))
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n"), nil
}
