// Package service runs the daemon in the background: under the user's own
// systemd or launchd once autostart is enabled, and detached otherwise.
package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"botmux/store/config"
)

// signature is in every file that we write, and tells it from that of botmux for Node.
const signature = "Written by `botmux autostart enable`"

// A manager is systemd or launchd.
type manager interface {
	// files are the units by path, and main is the daemon's.
	files() (main string, files map[string]string)
	// check says why the manager cannot be used.
	check(ctx context.Context) error
	// reload follows a change to the files.
	reload(ctx context.Context) error
	// enable and disable neither start nor stop anything.
	enable(ctx context.Context) error
	disable(ctx context.Context) error
	enabled(ctx context.Context) bool
	start(ctx context.Context) error
	stop(ctx context.Context) error
	// advice is what else the user must do for the daemon to stay up, if anything.
	advice(ctx context.Context) string
}

// Service is the background daemon of one home.
type Service struct {
	installation
	manager manager
}

// installation is what the units are made from.
type installation struct {
	home config.Home
	self string
}

// New returns the Service on an operating system, named as by runtime.GOOS.
func New(home config.Home, self, goos string) *Service {
	s := &Service{installation: installation{home, self}}
	if s.manager = (systemd{s.installation}); goos == "darwin" {
		s.manager = launchd{s.installation}
	}
	return s
}

// State is how a home's autostart stands.
type State struct {
	Path    string // of the daemon's unit
	Enabled bool
	Foreign bool   // the unit is not ours: botmux for Node wrote it, or a person
	Moved   bool   // the unit runs another binary
	Advice  string // what else the user must do, if anything
}

// Problems says what is amiss, each with its cure.
func (s State) Problems() (problems []string) {
	if s.Foreign {
		problems = append(problems, s.Path+" was not written by this botmux; `botmux autostart enable` replaces it and keeps a copy")
	}
	if s.Moved {
		problems = append(problems, s.Path+" runs another botmux binary; `botmux restart` makes it run this one")
	}
	if s.Advice != "" {
		problems = append(problems, s.Advice)
	}
	return problems
}

// State looks, and changes nothing.
func (s *Service) State(ctx context.Context) State {
	path, files := s.manager.files()
	content, err := os.ReadFile(path)
	state := State{Path: path, Foreign: err == nil && !s.installed()}
	if !s.installed() {
		return state
	}
	if err := s.manager.check(ctx); err != nil {
		state.Advice = err.Error()
		return state
	}
	state.Enabled, state.Advice = s.manager.enabled(ctx), s.manager.advice(ctx)
	state.Moved = commandOf(string(content)) != commandOf(files[path])
	return state
}

// commandOf returns the line of a unit that runs the daemon.
func commandOf(unit string) string {
	for line := range strings.Lines(unit) {
		if strings.Contains(line, "--quiet") {
			return line
		}
	}
	return ""
}

// Enable has the daemon start at every login. It may be repeated.
func (s *Service) Enable(ctx context.Context) error {
	if err := s.manager.check(ctx); err != nil {
		return err
	}
	if err := s.install(ctx); err != nil {
		return err
	}
	return s.manager.enable(ctx)
}

// Disable undoes Enable, and leaves a running daemon alone.
func (s *Service) Disable(ctx context.Context) error {
	if !s.installed() {
		return nil
	}
	reachable := s.manager.check(ctx) == nil
	if reachable {
		if err := s.manager.disable(ctx); err != nil {
			return err
		}
	}
	_, files := s.manager.files()
	for path := range files {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if !reachable {
		return nil
	}
	return s.manager.reload(ctx)
}

// ForeignBackup is where a unit that was not ours is kept.
func (s *Service) ForeignBackup() string {
	path, _ := s.manager.files()
	return s.home.Path(filepath.Base(path) + ".node")
}

func (s *Service) installed() bool {
	path, _ := s.manager.files()
	content, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(content), signature)
}

// managed reports whether starting and stopping go through the manager.
func (s *Service) managed(ctx context.Context) bool {
	return s.installed() && s.manager.check(ctx) == nil
}

// install writes the units that are missing or stale.
func (s *Service) install(ctx context.Context) error {
	main, files := s.manager.files()
	if !s.installed() {
		if err := config.BackUp(main, s.ForeignBackup()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	changed := false
	for path, content := range files {
		if old, err := os.ReadFile(path); err == nil && string(old) == content {
			continue
		}
		if err := config.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
		changed = true
	}
	if err := os.MkdirAll(filepath.Dir(s.output()), 0o700); err != nil || !changed {
		return err
	}
	return s.manager.reload(ctx)
}

// suffix keeps the units of a second home apart from those of the usual one.
func (i installation) suffix(separator string) string {
	if i.home.Dir == i.home.Expand("~/.botmux") {
		return ""
	}
	return separator + i.home.ID()
}

// output takes what the daemon prints outside its log: a refusal to start, or a crash.
func (i installation) output() string { return i.home.Path("logs", "stderr.log") }

// recorded are the variables that a unit takes from the shell that wrote it.
func (i installation) recorded() []string {
	return append(i.home.Variables(), "PATH="+i.home.Env["PATH"])
}

// command runs one of the manager's own tools.
func (i installation) command(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = environ(i.home.Env)
	out, err := cmd.CombinedOutput()
	said := strings.TrimSpace(string(out))
	if err != nil {
		return said, fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, said)
	}
	return said, nil
}

func environ(variables map[string]string) []string {
	entries := []string{}
	for _, key := range slices.Sorted(maps.Keys(variables)) {
		entries = append(entries, key+"="+variables[key])
	}
	return entries
}
