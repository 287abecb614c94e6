package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"botmux/adapters"
	"botmux/session/sandbox"
	"botmux/session/shellenv"
)

const (
	portPatience = 2 * time.Minute
	largestPort  = 64 << 20
)

// carry takes the conversation into the sandbox or out of it. outside is the launch as it would be
// without a sandbox, and box is nil on the way out. A conversation that cannot be carried is dropped from spec.
func (d *driver) carry(ctx context.Context, p preparation, spec *adapters.LaunchSpec, outside adapters.LaunchSpec, box *sandbox.Box) error {
	dir, err := d.confinedDir(outside.Env)
	if err != nil {
		return err
	}
	from, to := outside.Env, map[string]string{"HOME": sandbox.Home(d.sandboxDir(d.Info.ID)), "PWD": dir}
	if box == nil {
		from, to = to, from
	}
	// A confined agent can choose its conversation's id, which must not be a path, a pattern or a flag.
	plain := strings.Trim(strings.ToLower(spec.Conversation), "abcdefghijklmnopqrstuvwxyz0123456789-_") == "" && spec.Conversation[0] != '-'
	err = adapters.ErrNoConversation
	if cli, can := p.adapter.(adapters.Porter); can && plain {
		if failure := d.port(ctx, p, cli, outside, box); failure == nil || ctx.Err() != nil {
			err = ctx.Err()
		} else {
			d.log().Warn("cannot carry the conversation across the sandbox", "error", failure)
		}
	} else if cli, can := p.adapter.(adapters.Confinable); can && plain {
		err = cli.Carry(spec.Conversation, from, to)
	}
	if spec.Cursor = nil; errors.Is(err, adapters.ErrNoConversation) {
		spec.Conversation, err = "", nil
	}
	return err
}

// port has the CLI export the conversation on one side, and import it on the other.
// Whatever touches the agent's files runs in the sandbox, since they may be links or hold plugins.
func (d *driver) port(ctx context.Context, p preparation, cli adapters.Porter, outside adapters.LaunchSpec, box *sandbox.Box) (err error) {
	ctx, cancel := context.WithTimeout(ctx, portPatience)
	defer cancel()
	source, target, folder := (*sandbox.Box)(nil), box, outside.RunDir
	if box != nil {
		folder = box.RunDir
	} else if source, err = d.confine(ctx, &p, new(outside)); err != nil {
		return err
	}
	exported, err := runCLI(ctx, p.argv, cli.ExportArgs(outside.Conversation), outside, source)
	if err == nil {
		exported, err = cli.Vet(outside.Conversation, exported)
	}
	if err != nil {
		return err
	}
	file := filepath.Join(folder, "carried.json")
	defer os.Remove(file)
	if err := os.WriteFile(file, exported, 0o600); err != nil {
		return err
	}
	_, err = runCLI(ctx, p.argv, cli.ImportArgs(file), outside, target)
	return err
}

// runCLI runs the CLI to its end, in box unless that is nil, and returns what it printed.
func runCLI(ctx context.Context, program, args []string, outside adapters.LaunchSpec, box *sandbox.Box) (printed []byte, err error) {
	argv := slices.Concat(program, args)
	if box != nil {
		if argv, err = box.Command(argv, adapters.Launch{}); err != nil {
			return nil, err
		}
	}
	out, err := os.CreateTemp(outside.RunDir, "printed") // into a pipe, a CLI may exit before it has written everything
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = out.Close(), os.Remove(out.Name()) }()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout = outside.Dir, shellenv.Env(outside.Env).List(), out
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second // so that a keeper tidies up
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	return io.ReadAll(io.NewSectionReader(out, 0, largestPort))
}
