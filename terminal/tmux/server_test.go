package tmux_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
)

func TestMain(m *testing.M) {
	panetest.Dispatch()
	goleak.VerifyTestMain(m)
}

var must = panetest.Must

func identify(t *testing.T, pid string) process.ID {
	t.Helper()
	n, err := strconv.Atoi(pid)
	must(t, err)
	id, err := process.Identify(n)
	must(t, err)
	return id
}

func awaitEnd(t *testing.T, id process.ID) {
	t.Helper()
	panetest.Eventually(t, func() string {
		if id.Alive() {
			return "the process still runs"
		}
		return ""
	})
}

func wantUnknown(t *testing.T, err error) {
	t.Helper()
	if err == nil || errors.Is(err, terminal.ErrGone) || errors.Is(err, terminal.ErrExited) {
		t.Errorf("got %v, want an error that settles nothing", err)
	}
}

func TestOnlyStartBringsUpTheServerAndPanesOutliveTheirOwner(t *testing.T) {
	testtool.Need(t, "tmux")
	self, err := os.Executable()
	must(t, err)
	spawns := 0
	config := tmux.Config{Home: filepath.Join(t.TempDir(), strings.Repeat("long", 30)), Self: self}
	config.Spawn = func(ctx context.Context, argv []string) error {
		spawns++
		return tmux.Spawn(ctx, argv)
	}
	socket := panetest.Socket(tmux.Socket(config.Home))
	t.Cleanup(socket.KillServer)
	if len(socket) >= 100 || string(socket) == tmux.Socket(config.Home+"2") {
		t.Errorf("socket %s is too long, or shared with another home", socket)
	}
	first, err := tmux.New(config)
	must(t, err)
	if _, err := first.Find(t.Context(), "0123456789"); !errors.Is(err, terminal.ErrGone) || spawns != 0 {
		t.Fatalf("Find: %v, after %d spawns", err, spawns)
	}
	started, recorder := panetest.Record(t, first, "0123456789")
	must(t, panetest.Shell(t, first, "other", "read x").Kill(t.Context()))

	second, err := tmux.New(config)
	must(t, err)
	found, err := second.Find(t.Context(), "0123456789")
	must(t, err)
	must(t, found.Type(t.Context(), "again"))
	recorder.Expect(t, "again")
	if names := socket.Run(t, "ls", "-F", "#S"); names != "bmx-01234567" || found.PID() != started.PID() || spawns != 1 {
		t.Errorf("sessions %q, pid %d and %d, %d spawns", names, started.PID(), found.PID(), spawns)
	}
	if left, _ := filepath.Glob(filepath.Join(config.Home, "tmux", "*.json")); len(left) > 0 {
		t.Errorf("launch files, which hold secrets, are left: %v", left)
	}
	if version, err := second.Version(t.Context()); err != nil || version != socket.Run(t, "display", "-p", "#{version}") {
		t.Errorf("Version: %q, %v", version, err)
	}
}

func TestStuckServerIsUnknownAndGetsNoLateKeys(t *testing.T) {
	server, socket := panetest.Tmux(t)
	pane, recorder := panetest.Record(t, server, "a")
	pid := identify(t, socket.Run(t, "display", "-p", "#{pid}")).PID
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	wantUnknown(t, pane.Press(ctx, terminal.Enter))
	_, err := server.Find(ctx, "a")
	wantUnknown(t, err)
	must(t, syscall.Kill(pid, syscall.SIGCONT))
	must(t, pane.Type(t.Context(), "after"))
	recorder.Expect(t, "after")
}

func TestDeletedSocketIsUnknownAndComesBack(t *testing.T) {
	server, socket := panetest.Tmux(t)
	pane, recorder := panetest.Record(t, server, "a")
	must(t, os.Remove(string(socket)))
	_, err := server.Find(t.Context(), "a")
	wantUnknown(t, err)
	panetest.Eventually(t, func() string {
		if _, err := server.Find(t.Context(), "a"); err != nil {
			wantUnknown(t, err)
			return err.Error()
		}
		return ""
	})
	must(t, pane.Type(t.Context(), "same"))
	recorder.Expect(t, "same")
}

func TestPaneOfALostServerIsGoneAlthoughItsIDIsReused(t *testing.T) {
	server, socket := panetest.Tmux(t)
	lost, _ := panetest.Record(t, server, "a")
	hints := make(chan struct{}, 1)
	defer lost.Watch(func() { terminal.Nudge(hints) })()
	id := identify(t, socket.Run(t, "display", "-p", "#{pid}"))
	socket.Run(t, "kill-server")
	awaitEnd(t, id)
	<-hints
	if _, err := lost.Screen(t.Context()); !errors.Is(err, terminal.ErrGone) {
		t.Errorf("without a server: %v", err)
	}
	heir, recorder := panetest.Record(t, server, "b")
	_, err := lost.Screen(t.Context())
	if typed := lost.Type(t.Context(), "stray"); !errors.Is(err, terminal.ErrGone) || !errors.Is(typed, terminal.ErrGone) {
		t.Errorf("with a new server: %v, %v", err, typed)
	}
	must(t, lost.Kill(t.Context()))
	must(t, heir.Type(t.Context(), "mine"))
	recorder.Expect(t, "mine")
}

func TestNothingReachesASiblingOrALongerName(t *testing.T) {
	server, socket := panetest.Tmux(t)
	longer, longerInput := panetest.Record(t, server, "abcd")
	if _, err := server.Find(t.Context(), "ab"); !errors.Is(err, terminal.ErrGone) {
		t.Errorf("Find by a prefix: %v", err)
	}
	pane, input := panetest.Record(t, server, "ab")
	sibling := panetest.NewRecorder(t)
	siblingID := socket.Run(t, append([]string{"split-window", "-t", "=bmx-ab:", "-P", "-F", "#{pane_id}"}, sibling.Argv...)...)
	socket.Await(t, siblingID, "recording")
	must(t, pane.Type(t.Context(), "mine"))
	input.Expect(t, "mine")
	must(t, pane.Kill(t.Context()))
	if err := pane.Press(t.Context(), terminal.Enter); !errors.Is(err, terminal.ErrGone) {
		t.Errorf("Press: %v", err)
	}
	panetest.Record(t, server, "ab")

	socket.Run(t, "send-keys", "-t", siblingID, "fin")
	sibling.Expect(t, "fin")
	must(t, longer.Type(t.Context(), "fin"))
	longerInput.Expect(t, "fin")
}

func TestCopyModeIsLeftBeforeInputAndNoBufferStays(t *testing.T) {
	server, socket := panetest.Tmux(t)
	pane, recorder := panetest.Record(t, server, "a")
	socket.Run(t, "copy-mode", "-t", "=bmx-a:")
	must(t, pane.Paste(t.Context(), "one", "two"))
	socket.Run(t, "copy-mode", "-t", "=bmx-a:")
	must(t, pane.Press(t.Context(), terminal.Enter))
	recorder.Expect(t, "\x1b[200~one\x1b[201~\x1b[200~two\x1b[201~\r")
	if buffers := socket.Run(t, "list-buffers"); buffers != "" {
		t.Errorf("buffers are left: %s", buffers)
	}
}

func TestServerKeepsNothingOfItsStartersEnvironment(t *testing.T) {
	t.Setenv("LARK_APP_SECRET", "hidden")
	server, socket := panetest.Tmux(t)
	panetest.Record(t, server, "a")
	if env := socket.Run(t, "show-environment", "-g"); strings.Contains(env, "hidden") || !strings.Contains(env, "PATH=") {
		t.Errorf("the server's environment is:\n%s", env)
	}
}

func BenchmarkScreen(b *testing.B) {
	server, _ := panetest.Tmux(b)
	pane, _ := panetest.Record(b, server, "a")
	for b.Loop() {
		_, err := pane.Screen(b.Context())
		must(b, err)
	}
}

func BenchmarkPaste50KB(b *testing.B) {
	server, _ := panetest.Tmux(b)
	pane, _ := panetest.Record(b, server, "a")
	pieces := strings.SplitAfter(strings.Repeat(strings.Repeat("字", 126)+"\n", 135), "\n")
	for b.Loop() {
		must(b, pane.Paste(b.Context(), pieces...))
	}
}
