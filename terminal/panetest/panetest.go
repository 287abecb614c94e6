// Package panetest gives tests real terminals and a small program to run in them.
package panetest

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/term"

	"botmux/terminal"
	"botmux/terminal/process"
	"botmux/terminal/pty"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
)

const (
	recorderCommand = "__recorder"
	patience        = 60 * time.Second
)

// Dispatch goes first in TestMain. It takes over when the test binary is run inside a pane.
func Dispatch() {
	if len(os.Args) < 3 {
		return
	}
	switch os.Args[1] {
	case tmux.Subcommand:
		os.Exit(tmux.Main(os.Args[2:]))
	case recorderCommand:
		if err := record(os.Args[2]); err != nil {
			panic(err)
		}
		os.Exit(0)
	}
}

// record is a TUI that writes the bytes of its input to a file.
func record(path string) error {
	if _, err := term.MakeRaw(0); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if _, err := os.Stdout.WriteString("\x1b[?2004hrecording"); err != nil {
		return err
	}
	_, _ = io.Copy(file, os.Stdin) // until the terminal closes
	return file.Close()
}

func self(t testing.TB) string {
	t.Helper()
	path, err := os.Executable()
	Must(t, err)
	return path
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until check has nothing to complain of.
func Eventually(t testing.TB, check func() (complaint string)) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for complaint := check(); complaint != ""; complaint = check() {
		if time.Now().After(deadline) {
			t.Fatal(complaint)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Tmux returns a back end with a home of its own, whose server ends with the test.
func Tmux(t testing.TB) (server *tmux.Server, socket Socket) {
	t.Helper()
	testtool.Need(t, "tmux")
	home := t.TempDir()
	server, err := tmux.New(tmux.Config{Home: home, Self: self(t), Standing: true})
	Must(t, err)
	socket = Socket(tmux.Socket(home))
	t.Cleanup(socket.KillServer)
	t.Cleanup(server.Close)
	return server, socket
}

// EachBackend runs a subtest on each back end.
func EachBackend(t *testing.T, test func(*testing.T, terminal.Backend)) {
	t.Helper()
	t.Run("tmux", func(t *testing.T) {
		server, _ := Tmux(t)
		test(t, server)
	})
	t.Run("pty", func(t *testing.T) { test(t, &pty.Backend{}) })
}

// Socket is a tmux server that the test started.
type Socket string

// UserTmux starts a server such as a user's own, with a shell in session "work"
// and env as its whole environment. Its socket is the default one for TMUX_TMPDIR=dir.
func UserTmux(t testing.TB, conf string, env ...string) (socket Socket, dir string) {
	t.Helper()
	binary := testtool.Need(t, "tmux")
	dir, err := os.MkdirTemp("/tmp", "tmux") //nolint:usetesting // a socket's path must be short
	Must(t, err)
	t.Cleanup(func() {
		socket.KillServer()
		_ = os.RemoveAll(dir)
	})
	confFile := filepath.Join(dir, "tmux.conf")
	Must(t, os.WriteFile(confFile, []byte("set -g default-command 'exec sh'\n"+conf), 0o600))
	cmd := exec.CommandContext(t.Context(), binary, "-u", "-f", confFile,
		"new-session", "-d", "-s", "work", "-x", "200", "-y", "50", "-P", "-F", "#{socket_path}")
	cmd.Dir = dir
	cmd.Env = append(append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, env...), "TMUX_TMPDIR="+dir)
	out, err := cmd.Output()
	Must(t, err)
	return Socket(strings.TrimSpace(string(out))), dir
}

func (s Socket) command(args ...string) *exec.Cmd {
	return exec.Command("tmux", append([]string{"-u", "-N", "-S", string(s)}, args...)...)
}

// Run runs a tmux command as a person would, and returns its output.
func (s Socket) Run(t testing.TB, args ...string) string {
	t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Await waits until a pane shows text.
func (s Socket) Await(t testing.TB, target, text string) {
	t.Helper()
	Eventually(t, func() string {
		if shown := s.Run(t, "capture-pane", "-pJ", "-t", target); !strings.Contains(shown, text) {
			return "pane " + target + " lacks " + text + ":\n" + shown
		}
		return ""
	})
}

// KillServer ends the server, and waits until nothing of its panes is left to write to the test's directories.
func (s Socket) KillServer() {
	if s == "" {
		return
	}
	leaders, _ := s.command("list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid}}").Output() // it may never have started
	_ = s.command("kill-server").Run()
	_ = os.Remove(string(s))
	for leader := range strings.FieldsSeq(string(leaders)) {
		pid, _ := strconv.Atoi(leader)
		_ = process.EndSession(context.Background(), pid, false)
	}
}

// Start runs argv in a pane that ends with the test.
func Start(t testing.TB, backend terminal.Backend, id string, argv ...string) terminal.Pane {
	t.Helper()
	pane, err := backend.Start(t.Context(), terminal.Spec{ID: id, Argv: argv, Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}})
	Must(t, err)
	t.Cleanup(func() { _ = pane.Kill(context.Background()) })
	return pane
}

// Shell runs a script in a pane that ends with the test.
func Shell(t testing.TB, backend terminal.Backend, id, script string) terminal.Pane {
	t.Helper()
	return Start(t, backend, id, "/bin/sh", "-c", script)
}

// Await returns the first screen that shows text.
func Await(t testing.TB, pane terminal.Pane, text string) (screen terminal.Screen) {
	t.Helper()
	Eventually(t, func() string {
		var err error
		screen, err = pane.Screen(t.Context())
		Must(t, err)
		if shown := strings.Join(terminal.TrimBlank(screen.Lines), "\n"); !strings.Contains(shown, text) {
			return "the screen lacks " + text + ":\n" + shown
		}
		return ""
	})
	return screen
}

// A Recorder is a TUI that shows "recording" and keeps every byte that it is sent.
type Recorder struct {
	Argv []string
	file string
}

// NewRecorder returns a Recorder that does not run yet.
func NewRecorder(t testing.TB) Recorder {
	t.Helper()
	file := filepath.Join(t.TempDir(), "input")
	return Recorder{Argv: []string{self(t), recorderCommand, file}, file: file}
}

// Record starts a Recorder in a pane and waits until it reads.
func Record(t testing.TB, backend terminal.Backend, id string) (terminal.Pane, Recorder) {
	t.Helper()
	r := NewRecorder(t)
	pane := Start(t, backend, id, r.Argv...)
	Await(t, pane, "recording")
	return pane, r
}

// Expect waits until the Recorder's whole input is want.
func (r Recorder) Expect(t testing.TB, want string) {
	t.Helper()
	var got []byte
	Eventually(t, func() string {
		if got, _ = os.ReadFile(r.file); len(got) < len(want) && strings.HasPrefix(want, string(got)) {
			return "the input stops short, after " + string(got[max(0, len(got)-200):])
		}
		return ""
	})
	if string(got) != want {
		t.Fatalf("input is %.400q, want %.400q", got, want)
	}
}
