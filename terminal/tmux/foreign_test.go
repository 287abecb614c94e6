package tmux_test

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"botmux/assets/texts"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/terminal/tmux"
)

// guest is a recorder that was started from a shell, next to a focused sibling.
type guest struct {
	terminal.Pane
	socket         panetest.Socket
	cli            process.ID
	input, sibling panetest.Recorder
}

func startGuest(t *testing.T) guest {
	g := guest{input: panetest.NewRecorder(t), sibling: panetest.NewRecorder(t)}
	var dir string
	g.socket, dir = panetest.UserTmux(t, "set -g base-index 1\nset -g mouse on\n")
	g.socket.Run(t, append([]string{"split-window", "-h"}, g.sibling.Argv...)...)
	g.socket.Run(t, "send-keys", "-t", "%0", strings.Join(g.input.Argv, " "), "Enter")
	g.socket.Await(t, "%0", "recording")
	g.socket.Await(t, "%1", "recording")

	var foreign tmux.Foreign
	panes, err := foreign.List(t.Context(), tmux.UserSocket(dir))
	must(t, err)
	if len(panes) != 2 || panes[0].Address != "work:1.0" || panes[0].ID != "%0" {
		t.Fatalf("listed %+v", panes)
	}
	table, err := process.List()
	must(t, err)
	g.cli, err = process.Identify(table.Children(panes[0].PID)[0])
	must(t, err)
	if _, err := foreign.Pane(string(g.socket), "%1", g.cli); err == nil {
		t.Error("the sibling passed for the CLI's pane")
	}
	g.Pane, err = foreign.Pane(string(g.socket), "%0", g.cli)
	must(t, err)
	return g
}

func TestForeignPaneIsDrivenAndViewedWithoutATrace(t *testing.T) {
	g := startGuest(t)
	setup := func() string {
		return g.socket.Run(t, "show", "-g", ";", "show", "-s", ";", "show", "-gw", ";", "show", ";", "show", "-w", ";", "show", "-p", "-t", "%0", ";",
			"list-buffers", ";", "list-clients", ";", "list-panes", "-F", "#{pane_active} #{pane_width}x#{pane_height}")
	}
	before := setup()
	must(t, g.Paste(t.Context(), "你好"))
	must(t, g.Press(t.Context(), terminal.Enter))
	view, err := g.Attach(t.Context())
	must(t, err)
	defer view.Close()
	frame, err := view.Next(t.Context())
	must(t, err)
	if frame.Cols != 100 || frame.Rows != 50 || strings.Count(string(frame.Data), "recording") != 1 {
		t.Errorf("frame is %dx%d: %q", frame.Cols, frame.Rows, frame.Data)
	}
	must(t, view.Send(t.Context(), []byte("中\x1b[A\x03")))
	must(t, view.Send(t.Context(), []byte("\x1b[200~a\rb\x1b[201~")))
	g.input.Expect(t, "\x1b[200~你好\x1b[201~\r中\x1b[A\x03\x1b[200~a\nb\x1b[201~")
	if after := setup(); after != before {
		t.Errorf("the user's server changed from\n%s\nto\n%s", before, after)
	}

	g.socket.Run(t, "set", "-w", "synchronize-panes", "on")
	if err := g.Press(t.Context(), terminal.Enter); !errors.Is(err, texts.PaneSynchronized) {
		t.Errorf("with synchronized panes: %v", err)
	}
	g.socket.Run(t, "send-keys", "-t", "%1", "fin")
	g.sibling.Expect(t, "fin")
}

func TestForeignPaneNeverTypesIntoTheShell(t *testing.T) {
	g := startGuest(t)
	must(t, syscall.Kill(g.cli.PID, syscall.SIGTSTP))
	g.socket.Await(t, "%0", "Stopped")
	if err := g.Type(t.Context(), "stray"); !errors.Is(err, texts.PaneInBackground) {
		t.Errorf("while suspended: %v", err)
	}
	if screen := panetest.Await(t, g, texts.PaneInBackground.En); strings.Contains(strings.Join(screen.Lines, ""), "Stopped") {
		t.Errorf("the shell shows: %q", screen.Lines)
	}
	g.socket.Run(t, "send-keys", "-t", "%0", "stty sane; fg", "C-j")
	panetest.Eventually(t, func() string {
		if !g.cli.Reading() {
			return "still suspended"
		}
		return ""
	})

	must(t, g.Kill(t.Context()))
	if err := g.Type(t.Context(), "stray"); !errors.Is(err, terminal.ErrExited) {
		t.Errorf("after the exit: %v", err)
	}
	g.socket.Run(t, "send-keys", "-t", "%0", "echo shell $((6*7))", "C-j")
	g.socket.Await(t, "%0", "shell 42")
	if shown := g.socket.Run(t, "capture-pane", "-p", "-t", "%0"); strings.Contains(shown, "stray") {
		t.Errorf("the shell shows %q", shown)
	}
	history, err := g.History(t.Context(), 100)
	must(t, err)
	if screen, err := g.Screen(t.Context()); err != nil || screen.Exit == nil || len(screen.Lines)+len(history) > 0 {
		t.Errorf("exit %v, screen %q, history %q, %v", screen.Exit, screen.Lines, history, err)
	}
	if _, err := new(tmux.Foreign).Pane(string(g.socket), "%0", g.cli); !errors.Is(err, terminal.ErrGone) {
		t.Errorf("finding it again: %v", err)
	}
}

func TestForeignServerThatDoesNotRunHasNoPanes(t *testing.T) {
	_, socket := panetest.Tmux(t)
	if panes, err := new(tmux.Foreign).List(t.Context(), string(socket)); err != nil || len(panes) > 0 {
		t.Errorf("got %v, %v", panes, err)
	}
}

func TestAForeignPaneShowsOnlyItsCLI(t *testing.T) {
	const secret, banner = `echo private; `, `echo ' * Some CLI v1.2.3'; `
	for name, c := range map[string]struct {
		shell, cli string
		whole      bool // the CLI's first words can be scrolled back to
	}{
		"on the same screen":                {secret + `echo '$ some --flag'`, ``, true},
		"in the history":                    {secret + `seq 99; echo '➜  shop git:(main) some'`, `seq 99`, true},
		"after an earlier run":              {`echo '$ some'; ` + banner + secret + `echo '❯ cd private && some'`, `seq 99`, true},
		"with a wrapped command":            {secret + `printf '$ A=%0400d some private\n' 0`, ``, true},
		"by an alias":                       {secret + `echo '> private-alias'; ` + banner + `:`, `seq 99`, true},
		"by an alias, no banner":            {secret + `echo 'ann@box:~$ private-alias'`, ``, true},
		"brought back with fg":              {banner + secret + `echo '$ fg'`, ``, true},
		"with no sign of a start":           {`echo 'ann@box:~$ cat'; ` + secret + `:`, `seq 99`, false},
		"after another command on its line": {`echo '$ cat .env && some'; ` + secret + `:`, `seq 99`, false},
		"on the alternate screen":           {secret + `seq 99; printf '\033[?1049h\033[H'`, `echo '$ some'`, true},
		"quoting its own commands":          {secret + `echo '$ some'`, `echo '  $ some'; echo '❯ some more, please'`, true},
	} {
		t.Run(name, func(t *testing.T) {
			socket, _ := panetest.UserTmux(t, "")
			script := c.shell + "; echo first words; " + c.cli + "\necho last words; read x"
			cli := identify(t, socket.Run(t, "new-window", "-P", "-F", "#{pane_pid}", "sh", "-c", script))
			foreign := tmux.Foreign{Names: func([]string) (string, string) { return "Some CLI", "some" }}
			pane, err := foreign.Pane(string(socket), "%1", cli)
			must(t, err)
			screen := panetest.Await(t, pane, "last words")
			scrollback, scrollbackErr := pane.Scrollback(t.Context(), 1000)
			history, historyErr := pane.History(t.Context(), 1000)
			view, err := pane.Attach(t.Context())
			must(t, errors.Join(err, scrollbackErr, historyErr))
			frame, err := view.Next(t.Context())
			must(t, err)
			for way, rows := range map[string][]string{
				"screen": screen.Lines, "solid": screen.Solid, "view": {string(frame.Data)}, "scrollback": scrollback, "history": history,
			} {
				shown := strings.Join(rows, "\n")
				reachesBack := c.whole && (way == "scrollback" || way == "history")
				if strings.Contains(shown, "private") || !strings.Contains(shown, "last words") || reachesBack && !strings.Contains(shown, "first words") {
					t.Errorf("the %s is %q", way, shown)
				}
			}
		})
	}
}
