// Package shellenv finds the environment that a CLI would have in the user's own
// terminal. The shell is asked once, on the side, and never runs in a pane, so
// a start-up file that misbehaves cannot leave a prompt for chat text to be typed at.
package shellenv

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
)

// AddedVar lists the variables that botmux added for one session. A daemon that
// is started from inside that session leaves them out of the others.
const AddedVar = "BOTMUX_ADDED_ENV"

const (
	probeLimit = 10 * time.Second // nvm and conda alone take several
	probeVar   = "BOTMUX_READING_ENV"
	marker     = "<botmux-env>"
)

// Env is a set of environment variables.
type Env map[string]string

type result struct {
	env     Env
	problem texts.Text
}

// Source probes each shell once and remembers the result.
type Source struct {
	base Env
	log  *slog.Logger

	mu     sync.Mutex
	probes map[string]func() result
}

// New returns a Source that starts from environ, the daemon's own environment.
func New(environ []string, clis adapters.Set, log *slog.Logger) *Source {
	base := Parse(environ)
	for name := range strings.FieldsSeq(base[AddedVar]) {
		if name != "HOME" && name != "PATH" {
			delete(base, name)
		}
	}
	for _, cli := range clis {
		traits := cli.Traits()
		if slices.ContainsFunc(traits.Markers, func(name string) bool { return base[name] != "" }) {
			maps.DeleteFunc(base, func(name, _ string) bool {
				return slices.Contains(traits.Markers, name) || traits.MarkerPrefix != "" && strings.HasPrefix(name, traits.MarkerPrefix)
			})
		}
	}
	base.scrub()
	return &Source{base: base, log: log, probes: map[string]func() result{}}
}

// Env returns a copy of the environment that shell's start-up files make. An empty shell means $SHELL.
func (s *Source) Env(shell string) Env { return maps.Clone(s.probed(shell).env) }

// Problem says why Env may lack what the user's terminal has. It is the zero Text if all is well.
func (s *Source) Problem(shell string) texts.Text { return s.probed(shell).problem }

func (s *Source) probed(shell string) result {
	shell = cmp.Or(shell, s.base["SHELL"], loginShell())
	s.mu.Lock()
	if s.probes[shell] == nil {
		s.probes[shell] = sync.OnceValue(func() result { return s.probe(shell) })
	}
	probe := s.probes[shell]
	s.mu.Unlock()
	return probe()
}

// Forget has the shells asked again, since the user may have just installed something.
func (s *Source) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.probes)
}

// loginShell is the user's shell for a daemon that was started without $SHELL, as by cron or a container.
func loginShell() string {
	accounts, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(accounts)) {
		const uid, shell = 2, 6
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > shell && fields[uid] == strconv.Itoa(os.Getuid()) {
			if name := filepath.Base(fields[shell]); strings.HasSuffix(name, "sh") { // not nologin
				return fields[shell]
			}
		}
	}
	return "/bin/sh"
}

// probe goes the way of a person who logs in and then opens a terminal.
func (s *Source) probe(shell string) result {
	env := maps.Clone(s.base)
	// Most people set PATH in the interactive file, but that one may also ask questions or exec another shell.
	probed, problem := ask(env, shell, "-l", "-i")
	switch {
	case probed == nil:
		probed, _ = ask(env, shell, "-l")
	case filepath.Base(shell) == "bash" && !profileReadsBashrc(env["HOME"]):
		env = probed
		probed, problem = ask(env, shell, "-i")
	}
	if problem != (texts.Text{}) {
		s.log.Warn("the shell did not report its environment", "problem", problem)
	}
	maps.Copy(env, probed)
	env.scrub()
	// A system profile may reset PATH; what the daemon was started with stays, behind it.
	env.AppendPath(s.base["PATH"])
	if env["LANG"]+env["LC_ALL"]+env["LC_CTYPE"] == "" {
		env["LANG"] = "C.UTF-8"
		if runtime.GOOS == "darwin" {
			env["LANG"] = "en_US.UTF-8"
		}
	}
	return result{env, problem}
}

// profileReadsBashrc reports whether a login bash, which does not by itself, gets to read ~/.bashrc.
// Reading it a second time would undo what the profile has set after it.
func profileReadsBashrc(home string) bool {
	for _, name := range []string{".bash_profile", ".bash_login", ".profile"} { // bash reads the first that exists
		if profile, err := os.ReadFile(filepath.Join(home, name)); err == nil {
			return regexp.MustCompile(`(?m)^([^#\n]*\s)?(\.|source)\s+\S*/\.bashrc\b`).Match(profile)
		}
	}
	return false
}

// ask returns what a shell makes of the environment from, or else why it does not say.
func ask(from Env, shell string, flags ...string) (Env, texts.Text) {
	ctx, cancel := context.WithTimeout(context.Background(), probeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, shell, append(flags, "-c", "echo '"+marker+"'; /usr/bin/env -0")...)
	// Start-up files often do nothing more in what they take for a dumb terminal.
	cmd.Env = append(from.List(), probeVar+"=1", "TERM=xterm-256color")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // keeps an interactive shell off our terminal
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 100 * time.Millisecond // an agent that a start-up file launched may hold the pipe
	out, err := cmd.Output()
	_, listing, _ := bytes.Cut(out, []byte(marker+"\n"))
	cause := texts.ShellEndedEarly
	switch end := bytes.LastIndexByte(listing, 0); {
	case end > 0: // what follows is a logout file's output
		return Parse(strings.Split(string(listing[:end]), "\x00")), texts.Text{}
	case cmd.Process == nil:
		cause = texts.ShellNotStarted.With(err)
	case ctx.Err() != nil:
		cause = texts.ShellTooSlow.With(probeLimit / time.Second)
	}
	return nil, texts.ShellEnvIncomplete.With(shell+" "+strings.Join(flags, " "), cause)
}

// Parse reads entries of the form NAME=value.
func Parse(entries []string) Env {
	env := Env{}
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env[name] = value
		}
	}
	return env
}

// scrub removes our secrets, and what describes the daemon's own terminal, service or session.
func (e Env) scrub() {
	maps.DeleteFunc(e, func(name, _ string) bool {
		switch name {
		case "TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "PWD", "OLDPWD", "SHLVL", "_",
			"NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC", "INVOCATION_ID", "JOURNAL_STREAM", "BOTS_CONFIG":
			return true
		}
		return strings.HasPrefix(name, "BOTMUX") || strings.HasPrefix(name, "LARK_APP_")
	})
}

// Add sets variables for one session, and notes their names in AddedVar.
func (e Env) Add(vars map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		e[name] = vars[name]
		e[AddedVar] = strings.TrimSpace(e[AddedVar] + " " + name)
	}
}

// AppendPath adds the directories in list that PATH lacks.
func (e Env) AppendPath(list string) {
	dirs := filepath.SplitList(e["PATH"])
	for _, dir := range filepath.SplitList(list) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	e["PATH"] = strings.Join(dirs, string(os.PathListSeparator))
}

// LookPath finds a program on this environment's PATH, and returns "" if it is not there.
func (e Env) LookPath(name string) string {
	candidates := []string{name}
	if !strings.ContainsRune(name, filepath.Separator) {
		candidates = nil
		for _, dir := range filepath.SplitList(e["PATH"]) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// List returns the variables in the form that exec takes.
func (e Env) List() []string {
	list := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}
