//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"botmux/assets/texts"
	"botmux/session/sandbox/proxy"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// Check returns nil if a sandbox can start here, and otherwise a texts.Text with the cure.
func Check(ctx context.Context) error {
	out, err := exec.CommandContext(ctx, sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return texts.SandboxUnsupported.With(strings.TrimSpace(string(out) + " " + err.Error()))
}

func confine(p plan, ending <-chan os.Signal, way *proxy.Proxy) (int, error) {
	listener, err := net.Listen("tcp", loopback(p.Port))
	if err != nil {
		return 1, err
	}
	go func() { _ = way.Serve(listener) }() // it ends with this process
	open := Openings{Connect: append([]int{p.Port}, way.Hosts.LocalPorts()...)}
	if p.Listens != 0 {
		open.Listen = []int{p.Listens}
	}
	if p.Socket != "" {
		open.Socket = locate(p.Socket).Path
	}
	tty := exec.Command("/usr/bin/tty")
	tty.Stdin = os.Stdin
	if name, err := tty.Output(); err == nil {
		open.Terminal = strings.TrimSpace(string(name))
	}
	cmd := exec.Command(sandboxExec, append([]string{"-p", p.Policy.Seatbelt(open)}, p.Argv...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Policy.Dir, p.Env, os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 1, err
	}
	go func() { _ = cmd.Process.Signal(<-ending) }()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 1, err
	}
	return exitStatus(cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
}

func inside(string, []string) (int, error) {
	return 1, errors.New("only bubblewrap has a first process of ours")
}
