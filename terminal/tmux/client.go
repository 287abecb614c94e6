package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// commandTimeout bounds every call, so that a stuck server stalls nobody for long.
const commandTimeout = 10 * time.Second

// errNoServer means that nothing listens on the socket. A server whose socket
// was deleted may still be running its panes.
var errNoServer = errors.New("no tmux server answers")

// A client runs one-shot commands against one server, and never starts it.
type client struct {
	binary, socket string
	poller         poller
	batcher        batcher
}

func newClient(binary, socket string) *client {
	c := &client{binary: binary, socket: socket}
	c.poller.client, c.batcher.client = c, c
	return c
}

// command prepares a call. Without -u and a locale, tmux prints CJK and tabs as "_".
func (c *client) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.binary, append([]string{"-u", "-N", "-S", c.socket}, args...)...)
	cmd.Env = bareEnv()
	cmd.Dir = "/"
	return cmd
}

// bareEnv keeps our secrets, and the variables of whatever session we were started from, out of tmux.
func bareEnv() []string {
	var env []string
	for _, name := range []string{"PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "TERMINFO", "TERMINFO_DIRS"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// run executes a chain of commands, which stops at its first error.
func (c *client) run(ctx context.Context, commands ...[]string) (string, error) {
	var args []string
	for _, command := range commands {
		for _, arg := range command {
			if rest, ok := strings.CutSuffix(arg, ";"); ok {
				arg = rest + `\;`
			}
			args = append(args, arg)
		}
		args = append(args, ";")
	}
	return c.invoke(ctx, "", args[:len(args)-1]...)
}

// source executes a script from standard input, which has no size limit and shows in no process list.
func (c *client) source(ctx context.Context, script string) (string, error) {
	return c.invoke(ctx, script, "source-file", "-")
}

func (c *client) invoke(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := c.command(ctx, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	cmd.WaitDelay = 2 * time.Second // the server holds our pipes, and may be stuck
	err := cmd.Run()
	complaint := strings.TrimSpace(stderr.String())
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case strings.HasPrefix(complaint, "no server running"), strings.HasPrefix(complaint, "error connecting") && !exists(c.socket):
		err = errNoServer
	case complaint != "":
		err = errors.New(complaint)
	}
	return stdout.String(), fmt.Errorf("tmux %s: %w", args[0], err)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// listPanes returns the given formats for every pane of the server.
func (c *client) listPanes(ctx context.Context, formats ...string) ([][]string, error) {
	out, err := c.run(ctx, []string{"list-panes", "-a", "-F", strings.Join(formats, "\t")})
	if err != nil && !strings.Contains(err.Error(), "no current target") { // a server without sessions
		return nil, err
	}
	var panes [][]string
	for _, line := range splitLines(out) {
		if fields := strings.SplitN(line, "\t", len(formats)); len(fields) == len(formats) {
			panes = append(panes, fields)
		}
	}
	return panes, nil
}

func splitLines(out string) []string { return strings.Split(strings.TrimSuffix(out, "\n"), "\n") }

// quote makes text one word of a script, in which tmux expands nothing.
func quote(text string) string {
	var word strings.Builder
	word.WriteByte('"')
	for _, b := range []byte(text) {
		if b < ' ' || b > '}' || strings.IndexByte(`"\$#`, b) >= 0 {
			word.Write([]byte{'\\', '0' + b>>6, '0' + b>>3&7, '0' + b&7})
		} else {
			word.WriteByte(b)
		}
	}
	word.WriteByte('"')
	return word.String()
}
