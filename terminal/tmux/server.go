// Package tmux runs panes in botmux's own tmux server, where they outlive the
// daemon, and reaches panes in other people's servers. Its standing client
// takes no pane's output, so a stuck or dead daemon cannot freeze a CLI.
package tmux

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"botmux/assets/tmuxconf"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/process"
)

// SessionPrefix starts the name of every tmux session that botmux creates.
const SessionPrefix = "bmx-"

const (
	// tagOption holds "<session id>.<launch>". Pane ids restart with the server; tags do not.
	tagOption = "@bmx"
	tagFormat = "#{" + tagOption + "}"
	// maxSocketPath stays below the shortest limit among the systems that we run on.
	maxSocketPath = 99
)

// Config says where a Server lives.
type Config struct {
	Home string // botmux's home, from which the socket is derived
	Self string // our binary, which must pass Subcommand to Main
	// Spawn, if set, starts the server in place of a plain run of argv, for
	// instance in a service unit of its own. It returns once the server listens.
	Spawn func(ctx context.Context, argv []string) error
	// Standing keeps one connection to the server until Close, for a caller that makes many calls.
	Standing bool
}

// Server is the terminal.Backend on botmux's own tmux server.
type Server struct {
	config   Config
	client   *client
	dir      string
	spawning sync.Mutex
}

// New fails if tmux is not installed. It starts nothing: the first pane does.
func New(config Config) (*Server, error) {
	binary, err := findBinary()
	if err != nil {
		return nil, err
	}
	if config.Spawn == nil {
		config.Spawn = Spawn
	}
	c := newClient(binary, Socket(config.Home))
	if config.Standing {
		c.linker = &linker{turn: make(chan struct{}, 1)}
	}
	return &Server{config: config, client: c, dir: stateDir(config.Home)}, nil
}

func findBinary() (string, error) {
	binary, err := exec.LookPath("tmux")
	if err != nil {
		return "", fmt.Errorf("tmux is not installed: %w", err)
	}
	return binary, nil
}

func stateDir(home string) string {
	if abs, err := filepath.Abs(home); err == nil {
		home = abs
	}
	return filepath.Join(home, "tmux")
}

// Socket is the path of the server's socket for a home.
func Socket(home string) string {
	socket := filepath.Join(stateDir(home), "socket")
	if len(socket) <= maxSocketPath {
		return socket
	}
	// Not TMPDIR, on which a service and a login shell may disagree.
	sum := sha256.Sum256([]byte(socket))
	return fmt.Sprintf("/tmp/botmux-%d/%x.tmux", os.Getuid(), sum[:8])
}

// Prepare writes the server's configuration and returns the start of its command
// line. Followed by "-D", that runs the server in the foreground.
func (s *Server) Prepare() ([]string, error) {
	for _, dir := range []string{s.dir, filepath.Dir(s.client.socket)} {
		if err := config.PrivateDir(dir); err != nil {
			return nil, err
		}
	}
	conf := filepath.Join(s.dir, "tmux.conf")
	if err := os.WriteFile(conf, tmuxconf.Text, 0o600); err != nil {
		return nil, err
	}
	return []string{s.client.binary, "-u", "-S", s.client.socket, "-f", conf}, nil
}

// Spawn runs argv, which leaves a tmux server behind, in a bare environment.
func Spawn(ctx context.Context, argv []string) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = bareEnv(), "/", commandTimeout
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

func (s *Server) spawn(ctx context.Context) error {
	s.spawning.Lock()
	defer s.spawning.Unlock()
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	argv, err := s.Prepare()
	if err != nil {
		return err
	}
	if err := s.config.Spawn(ctx, append(argv, "start-server")); err != nil {
		return fmt.Errorf("start the tmux server: %w", err)
	}
	return nil
}

// Start implements terminal.Backend.
func (s *Server) Start(ctx context.Context, spec terminal.Spec) (terminal.Pane, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	old, err := s.find(ctx, spec.ID)
	switch {
	case err == nil:
		err = old.Kill(ctx)
	case errors.Is(err, terminal.ErrGone) && errors.Is(err, errNoServer):
		err = s.spawn(ctx)
	case errors.Is(err, terminal.ErrGone):
		err = nil
	}
	if err != nil {
		return nil, err
	}
	launch := strings.ToLower(rand.Text()[:8])
	tag, name := spec.ID+"."+launch, sessionName(spec.ID)
	if err := writeLaunchFile(s.launchFile(tag), spec); err != nil {
		return nil, err
	}
	p, err := s.newSession(ctx, name, tag)
	if err != nil && strings.Contains(err.Error(), "duplicate session") { // not ours to kill
		p, err = s.newSession(ctx, name+"-"+launch, tag)
	}
	if err != nil {
		_ = os.Remove(s.launchFile(tag)) // also stops a launch that is merely late
		return nil, err
	}
	return p, nil
}

func sessionName(id string) string { return SessionPrefix + id[:min(8, len(id))] }

func (s *Server) launchFile(tag string) string { return filepath.Join(s.dir, tag+".json") }

func (s *Server) newSession(ctx context.Context, name, tag string) (*ownPane, error) {
	cols, rows, target := strconv.Itoa(terminal.Cols), strconv.Itoa(terminal.Rows), "="+name+":"
	out, err := s.client.run(ctx,
		[]string{
			// For each event, the server asks every window whether it is to be renamed. One that was given a name answers fastest.
			"new-session", "-d", "-s", name, "-n", "cli", "-x", cols, "-y", rows, "-P", "-F", "#{pane_id} #{pane_pid} #{pid}",
			"--", s.config.Self, Subcommand, s.launchFile(tag),
		},
		[]string{"set-option", "-p", "-t", target, tagOption, tag},
		// This pins the size. A global `window-size manual` would crash the server.
		[]string{"resize-window", "-t", target, "-x", cols, "-y", rows},
	)
	if err != nil {
		return nil, err
	}
	var id string
	var pid, serverPID int
	if _, err := fmt.Sscan(out, &id, &pid, &serverPID); err != nil {
		return nil, fmt.Errorf("tmux new-session printed %q: %w", out, err)
	}
	s.remember(serverPID)
	return s.pane(id, tag, pid), nil
}

// Find implements terminal.Backend.
func (s *Server) Find(ctx context.Context, id string) (terminal.Pane, error) {
	p, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (s *Server) find(ctx context.Context, id string) (*ownPane, error) {
	// A walk over all panes for each of them would make a start quadratic.
	for _, which := range [][]string{{"-s", "-t", "=" + sessionName(id) + ":"}, {"-a"}} {
		panes, err := s.client.listPanesOf(ctx, which, "#{pane_id}", tagFormat, "#{pane_pid}")
		switch {
		case errors.Is(err, errNoServer) && s.isDown():
			return nil, fmt.Errorf("%w: %w", terminal.ErrGone, err)
		case err != nil && !strings.Contains(err.Error(), "can't find"):
			return nil, err
		}
		for _, fields := range panes {
			if strings.HasPrefix(fields[1], id+".") {
				return s.pane(fields[0], fields[1], number(fields[2])), nil
			}
		}
	}
	return nil, terminal.ErrGone
}

func (s *Server) pidFile() string { return filepath.Join(s.dir, "server.pid") }

// remember notes the server's process for isDown. A pane runs as well without the note.
func (s *Server) remember(pid int) {
	if id, err := process.Identify(pid); err == nil {
		data, _ := json.Marshal(id)
		_ = os.WriteFile(s.pidFile(), data, 0o600)
	}
}

// isDown tells a server that has ended from one that has only lost its socket,
// which it asks to make a new one.
func (s *Server) isDown() bool {
	var id process.ID
	data, err := os.ReadFile(s.pidFile())
	if err != nil || json.Unmarshal(data, &id) != nil || !id.Alive() {
		return true
	}
	if config.PrivateDir(filepath.Dir(s.client.socket)) == nil {
		_ = syscall.Kill(id.PID, syscall.SIGUSR1)
	}
	return false
}

// Version returns tmux's version, and an error if botmux cannot work with it.
func (s *Server) Version(ctx context.Context) (string, error) {
	installed, err := s.client.installedVersion(ctx)
	if err != nil { // -N came with 3.2
		return "", fmt.Errorf("botmux needs tmux 3.2 or later: %s -N -V: %w", s.client.binary, err)
	}
	if running, err := s.client.runningVersion(ctx); err == nil && running != installed {
		return installed, fmt.Errorf("%w: it is %s, and %s is installed; when no session is busy, run: tmux -S %s kill-server",
			ErrUpgraded, running, installed, s.client.socket)
	}
	return installed, nil
}

// ErrUpgraded means that panes still work, but attaching to them may not.
var ErrUpgraded = errors.New("the running tmux server is another version")

func number(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}
