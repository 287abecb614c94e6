package tmux

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// commandTimeout bounds every call, so that a stuck server stalls nobody for long.
const commandTimeout = 10 * time.Second

// errNoServer means that nothing listens on the socket. A server whose socket
// was deleted may still be running its panes.
var errNoServer = errors.New("no tmux server answers")

// A client runs commands against one server, and never starts it.
type client struct {
	binary, socket string
	poller         poller
	gate           string  // a wait-for channel that no other client uses
	linker         *linker // if nil, each call is a process
}

func newClient(binary, socket string) *client {
	c := &client{binary: binary, socket: socket, gate: "botmux-" + rand.Text()}
	c.poller.client = c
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

// ask runs a chain of commands that change nothing. It stops at its first error.
func (c *client) ask(ctx context.Context, commands ...[]string) (string, error) {
	out, err := c.call(ctx, script(commands), false)
	if errors.Is(err, errLinkLost) {
		return c.call(ctx, script(commands), false)
	}
	return out, err
}

// run is ask for commands that must not be repeated.
func (c *client) run(ctx context.Context, commands ...[]string) (string, error) {
	return c.source(ctx, script(commands))
}

// source is run for a script of one line. It has no size limit, and shows in no process list.
func (c *client) source(ctx context.Context, script string) (string, error) {
	return c.call(ctx, script, true)
}

// capture returns the line that one command prints, and the text that capture-pane then takes.
func (c *client) capture(ctx context.Context, line, capturePane []string) (first, text string, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	l, err := c.linked(ctx)
	if err != nil {
		return "", "", fmt.Errorf("tmux capture-pane: %w", err)
	} else if l == nil {
		out, err := c.ask(ctx, line, append(capturePane, "-p"))
		first, text, _ = strings.Cut(out, "\n")
		return first, text, err
	}
	// tmux 3.3 never frees what capture-pane prints to a control client, so the text goes through a buffer.
	// Some versions show a buffer with escapes, and the backslash at its end tells if this one has.
	const buffer = "botmux-screen"
	commands := [][]string{
		line, append(capturePane, "-b", buffer), {"set-buffer", "-a", "-b", buffer, `\`}, {"show-buffer", "-b", buffer}, {"delete-buffer", "-b", buffer},
	}
	out, err := l.call(ctx, script(commands), false)
	if errors.Is(err, errLinkLost) {
		out, err = c.ask(ctx, commands...)
	} else if err != nil {
		err = fmt.Errorf("tmux capture-pane: %w", err)
	}
	first, text, _ = strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if escaped, is := strings.CutSuffix(text, "\n\\\\"); is {
		return first, unescape(escaped) + "\n", err
	}
	return first, strings.TrimSuffix(text, `\`), err
}

// unescape undoes C's escapes, and tmux's own of a dollar sign.
func unescape(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			plain.WriteString(text)
			return plain.String()
		}
		b, _, rest, err := strconv.UnquoteChar(text[at:], 0)
		if strings.HasPrefix(text[at:], `\$`) {
			b, rest = '$', text[at+2:]
		} else if err != nil {
			b, rest = '\\', text[at+1:]
		}
		plain.WriteString(text[:at])
		plain.WriteByte(byte(b))
		text = rest
	}
}

func script(commands [][]string) string {
	var words []string
	for _, command := range commands {
		words = append(words, ";", command[0])
		for _, arg := range command[1:] {
			words = append(words, quote(arg))
		}
	}
	return strings.Join(words[1:], " ")
}

func (c *client) call(ctx context.Context, script string, changes bool) (out string, err error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var l *link
	if err = ctx.Err(); err == nil {
		l, err = c.linked(ctx)
	}
	if err == nil && l != nil {
		out, err = l.call(ctx, script, changes)
	} else if err == nil {
		out, err = c.invoke(ctx, script+"\n", "source-file", "-")
	}
	if name, _, _ := strings.Cut(script, " "); err != nil {
		err = fmt.Errorf("tmux %s: %w", name, err)
	}
	return out, err
}

// invoke runs a client of its own.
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
	return stdout.String(), err
}

func (c *client) runningVersion(ctx context.Context) (string, error) {
	out, err := c.invoke(ctx, "", "display-message", "-p", "#{version}")
	return strings.TrimSpace(out), err
}

func (c *client) installedVersion(ctx context.Context) (string, error) {
	out, err := c.invoke(ctx, "", "-V")
	return strings.TrimPrefix(strings.TrimSpace(out), "tmux "), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// listPanes returns the given formats for every pane of the server.
func (c *client) listPanes(ctx context.Context, formats ...string) ([][]string, error) {
	return c.listPanesOf(ctx, []string{"-a"}, formats...)
}

func (c *client) listPanesOf(ctx context.Context, which []string, formats ...string) ([][]string, error) {
	out, err := c.ask(ctx, append([]string{"list-panes", "-F", strings.Join(formats, "\t")}, which...))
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
