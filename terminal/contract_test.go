package terminal_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
)

func TestMain(m *testing.M) {
	panetest.Dispatch()
	goleak.VerifyTestMain(m)
}

var must = panetest.Must

func bracketed(text string) string { return terminal.PasteStart + text + terminal.PasteEnd }

func awaitExit(t *testing.T, pane terminal.Pane) (screen terminal.Screen) {
	t.Helper()
	panetest.Eventually(t, func() string {
		var err error
		screen, err = pane.Screen(t.Context())
		must(t, err)
		if screen.Exit == nil {
			return "the process still runs"
		}
		return ""
	})
	return screen
}

func TestScreenShowsTextTitleCursorAndWhatIsFaint(t *testing.T) {
	for _, name := range []string{"LANG", "LC_ALL", "LC_CTYPE"} {
		t.Setenv(name, "") // as under launchd
	}
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		pane := panetest.Shell(t, backend, "a",
			`printf '\033]0;✳ 本地\007\033[38;2;2;2;2m你好 🙂\033[m\n> \033[2mhint\033[m\nend'; read x`)
		screen := panetest.Await(t, pane, "end")
		blank := make([]string, terminal.Rows-3)
		want := terminal.Screen{
			Lines: append([]string{"你好 🙂", "> hint", "end"}, blank...),
			Solid: append([]string{"你好 🙂", ">", "end"}, blank...),
			Title: "✳ 本地", Width: terminal.Cols, CursorX: 3, CursorY: 2,
		}
		if diff := cmp.Diff(want, screen); diff != "" {
			t.Error(diff)
		}
		if reader, can := pane.(terminal.PlainReader); can {
			plain, err := reader.PlainScreen(t.Context())
			must(t, err)
			if want.Solid = want.Lines; !cmp.Equal(want, plain) {
				t.Error(cmp.Diff(want, plain))
			}
		}
	})
}

func TestPaneGetsExactlyItsOwnArgumentsEnvironmentAndDirectory(t *testing.T) {
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("TMUX", "/nonexistent,1,0")
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		parent, err := filepath.EvalSymlinks(t.TempDir())
		must(t, err)
		dir := filepath.Join(parent, "#S 项目;")
		must(t, os.Mkdir(dir, 0o700))
		long := strings.Repeat("长", 20000) + "$(x) ';"
		for _, setting := range []string{"first", "changed"} {
			pane, err := backend.Start(t.Context(), terminal.Spec{
				ID: "a", Dir: dir, Env: []string{"SETTING=" + setting, "TMUX=inherited"},
				Argv: []string{"/bin/sh", "-c", `printf '%s|' "$SETTING" "$TMUX$TMUX_PANE$CLAUDECODE$HOME" "${TERM:+term}" "$(pwd)" "$0" >out`, long},
			})
			must(t, err)
			awaitExit(t, pane)
			got, err := os.ReadFile(filepath.Join(dir, "out"))
			must(t, err)
			if want := setting + "||term|" + dir + "|" + long + "|"; string(got) != want {
				t.Errorf("got %.200q, want %.200q", got, want)
			}
			must(t, pane.Kill(t.Context()))
		}
	})
}

func TestStartNamesWhatIsMissing(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		for cause, spec := range map[string]terminal.Spec{
			"/no/such/dir": {ID: "a", Argv: []string{"/bin/sh"}, Dir: "/no/such/dir"},
			"/no/such/cli": {ID: "a", Argv: []string{"/no/such/cli"}, Dir: "/"},
			"a;b":          {ID: "a;b", Argv: []string{"/bin/sh"}, Dir: "/"},
		} {
			if _, err := backend.Start(t.Context(), spec); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want an error that names %s", err, cause)
			}
		}
		if _, err := backend.Find(t.Context(), "a"); !errors.Is(err, terminal.ErrGone) {
			t.Errorf("Find: %v", err)
		}
	})
}

func TestLongPasteArrivesInBracketedPiecesWithoutControlBytes(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		pane, recorder := panetest.Record(t, backend, "a")
		var pieces []string
		var want strings.Builder
		for i := range 1200 {
			piece := fmt.Sprintf("-%d 行\t~ \"$HOME\" '#{pid}' %%if } \\;\n  # x", i)
			pieces = append(pieces, piece+"\r\x1b\x03\x00\u009b", "", "\x1b")
			want.WriteString(bracketed(piece + "\n"))
		}
		whole := strings.Repeat("整段文字🙂\n", 12000)
		must(t, pane.Paste(t.Context(), pieces...))
		must(t, pane.Paste(t.Context()))
		must(t, pane.Paste(t.Context(), whole+terminal.PasteEnd))
		must(t, pane.Press(t.Context(), terminal.Enter))
		recorder.Expect(t, want.String()+bracketed(whole+"[201~")+"\r")
	})
}

func TestTypeAndPressSendKeys(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		pane, recorder := panetest.Record(t, backend, "a")
		for _, line := range []string{"Enter", "", "-l /模型\r\n;"} {
			must(t, pane.Type(t.Context(), line))
		}
		if pane.Press(t.Context(), terminal.Enter, "kill-server") == nil {
			t.Error("an unknown key was accepted")
		}
		must(t, pane.Press(t.Context(), terminal.Enter, terminal.AltEnter, terminal.Escape, terminal.Tab, terminal.ShiftTab,
			terminal.Space, terminal.Backspace, terminal.Up, terminal.Down, terminal.Left, terminal.Right,
			terminal.CtrlC, terminal.CtrlJ, terminal.CtrlU))
		recorder.Expect(t, "Enter-l /模型;\r\x1b\r\x1b\t\x1b[Z \x7f\x1b[A\x1b[B\x1b[D\x1b[C\x03\n\x15")
	})
}

func TestSimultaneousPastesReachOnlyTheirOwnPanes(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		panes, recorders := make([]terminal.Pane, 10), make([]panetest.Recorder, 10)
		for i := range panes {
			panes[i], recorders[i] = panetest.Record(t, backend, fmt.Sprint("same-first-8-", i))
		}
		var pasting sync.WaitGroup
		for i, pane := range panes {
			pasting.Go(func() {
				if err := pane.Paste(t.Context(), fmt.Sprint("for ", i)); err != nil {
					t.Error(err)
				}
			})
		}
		pasting.Wait()
		for i, recorder := range recorders {
			recorder.Expect(t, bracketed(fmt.Sprint("for ", i)))
		}
	})
}

func TestExitedPaneKeepsItsStatusAndLastWordsAndRefusesInput(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		for script, want := range map[string]terminal.Exit{"exit 3": {Status: 3}, "kill -9 $$": {Status: -1, Signal: "SIGKILL"}} {
			panetest.Shell(t, backend, "a", "echo first; seq 60; printf '%0200d\n' 7; "+script)
			pane, err := backend.Find(t.Context(), "a")
			must(t, err)
			if screen := awaitExit(t, pane); *screen.Exit != want {
				t.Errorf("%s: exit is %+v", script, screen.Exit)
			}
			history, err := pane.History(t.Context(), 100)
			must(t, err)
			if history[0] != "first" || !slices.Contains(history, fmt.Sprintf("%0200d", 7)) {
				t.Errorf("history is %q", history)
			}
			for _, err := range []error{pane.Paste(t.Context(), "x"), pane.Type(t.Context(), "x"), pane.Press(t.Context(), terminal.Enter)} {
				if !errors.Is(err, terminal.ErrExited) {
					t.Errorf("input: %v", err)
				}
			}
		}
	})
}

func TestReplacedPaneIsGoneAndCannotTouchItsSuccessor(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		old, _ := panetest.Record(t, backend, "a")
		oldProcess, err := process.Identify(old.PID())
		must(t, err)
		successor, recorder := panetest.Record(t, backend, "a")
		if oldProcess.Alive() {
			t.Error("the old process still runs")
		}
		_, screenErr := old.Screen(t.Context())
		_, attachErr := old.Attach(t.Context())
		for _, err := range []error{screenErr, attachErr, old.Paste(t.Context(), "x"), old.Press(t.Context(), terminal.Enter)} {
			if !errors.Is(err, terminal.ErrGone) {
				t.Errorf("got %v, want ErrGone", err)
			}
		}
		must(t, old.Kill(t.Context()))
		must(t, successor.Type(t.Context(), "mine"))
		recorder.Expect(t, "mine")
	})
}

func TestKillLeavesNoProcessOrDescriptor(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		descriptors := func() int {
			entries, err := os.ReadDir("/dev/fd")
			must(t, err)
			return len(entries)
		}
		must(t, panetest.Shell(t, backend, "a", "read x").Kill(t.Context())) // what a back end keeps for all panes is there from now on
		before := descriptors()
		for i := range 10 {
			// A child, an orphan that ignores the hang-up, and a parent that exits first every other time.
			pane := panetest.Shell(t, backend, "a",
				`trap '' HUP; sleep 600 & a=$!; b=$(sleep 600 >/dev/null & echo $!); echo $a $b started; `+[]string{"wait", "exit"}[i%2])
			var child, orphan process.ID
			_, err := fmt.Sscan(panetest.Await(t, pane, "started").Lines[0], &child.PID, &orphan.PID)
			must(t, err)
			child, err = process.Identify(child.PID)
			must(t, err)
			orphan, err = process.Identify(orphan.PID)
			must(t, err)
			must(t, pane.Kill(t.Context()))
			if child.Alive() || orphan.Alive() {
				t.Fatalf("round %d: child alive %v, orphan alive %v", i, child.Alive(), orphan.Alive())
			}
			if _, err := backend.Find(t.Context(), "a"); !errors.Is(err, terminal.ErrGone) {
				t.Fatalf("Find: %v", err)
			}
		}
		if after := descriptors(); after > before {
			t.Errorf("%d descriptors grew to %d", before, after)
		}
	})
}

func TestWatchHintsAtOutputAndExit(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		pane := panetest.Shell(t, backend, "a", "stty -echo; echo ready; read x; echo printed; read x")
		panetest.Await(t, pane, "ready")
		hints := make(chan struct{}, 1)
		defer pane.Watch(func() { terminal.Nudge(hints) })()
		// Like a session, this looks only when it is told to.
		hinted := func(what string, happened func(terminal.Screen, error) bool) {
			panetest.Eventually(t, func() string {
				select {
				case <-hints:
					if happened(pane.Screen(t.Context())) {
						return ""
					}
				default:
				}
				return "no hint of " + what
			})
		}
		must(t, pane.Press(t.Context(), terminal.Enter))
		hinted("output", func(s terminal.Screen, _ error) bool { return slices.Contains(s.Lines, "printed") })
		must(t, pane.Press(t.Context(), terminal.Enter))
		hinted("the exit", func(s terminal.Screen, _ error) bool { return s.Exit != nil })
	})
}

func TestTerminalQueriesAreAnswered(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		pane := panetest.Shell(t, backend, "a", `stty raw -echo; printf '\033[6n'; dd bs=1 count=6 2>/dev/null | tr '\033' E; read x`)
		panetest.Await(t, pane, "E[1;1R")
	})
}
