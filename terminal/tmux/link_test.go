package tmux_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	psutil "github.com/shirou/gopsutil/v4/process"

	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
)

func TestScreensReadAtOnceEachGetTheirOwnTextOrError(t *testing.T) {
	server, _ := panetest.Tmux(t)
	panes := make([]terminal.Pane, 4)
	for i := range panes {
		panes[i] = panetest.Shell(t, server, fmt.Sprint("p", i), fmt.Sprintf("echo pane %d; read x", i))
		panetest.Await(t, panes[i], "pane")
	}
	const gone = 2
	must(t, panes[gone].Kill(t.Context()))
	var readers sync.WaitGroup
	for n := range 100 {
		readers.Go(func() {
			i := n % len(panes)
			screen, err := panes[i].Screen(t.Context())
			switch {
			case i == gone && !errors.Is(err, terminal.ErrGone), i != gone && err != nil:
				t.Errorf("pane %d: %v", i, err)
			case i != gone && (screen.Lines[0] != fmt.Sprint("pane ", i) || len(screen.Lines) != terminal.Rows):
				t.Errorf("pane %d shows %q", i, screen.Lines)
			}
		})
	}
	readers.Wait()
}

// calls puts a tmux first on the PATH that counts how often it is run, and may claim to be of another version.
func calls(t *testing.T, upgraded bool) func() int {
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho >>%s/calls\ncase \"%v$*\" in true*-V) exec echo tmux 9.9;; esac\nexec %s \"$@\"\n",
		dir, upgraded, testtool.Need(t, "tmux"))
	must(t, os.WriteFile(filepath.Join(dir, "tmux"), []byte(script), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() int {
		lines, _ := os.ReadFile(filepath.Join(dir, "calls"))
		return len(lines)
	}
}

func TestLooksAndKeysStartNoProcessUnlessTheServerIsOfAnotherVersion(t *testing.T) {
	for upgraded, want := range map[bool]int{false: 0, true: 2} {
		t.Run(fmt.Sprint("upgraded=", upgraded), func(t *testing.T) {
			count := calls(t, upgraded)
			server, _ := panetest.Tmux(t)
			pane, recorder := panetest.Record(t, server, "a")
			before := count()
			must(t, pane.Type(t.Context(), "typed"))
			screen, err := pane.Screen(t.Context())
			if must(t, err); count()-before != want || len(screen.Lines) != terminal.Rows {
				t.Errorf("%d processes for a screen of %d rows", count()-before, len(screen.Lines))
			}
			recorder.Expect(t, "typed")
		})
	}
}

func TestAScreenThatImitatesTmuxIsOnlyText(t *testing.T) {
	server, socket := panetest.Tmux(t)
	pane := panetest.Shell(t, server, "a", `printf '%s\n' 'C:\new\\ \033 \' '$HOME ${x} \$y $1 #{a} ~ "q"' '%exit' '%begin 1 1 1' '%end 1 1 1' '%error 1 1 1' `+tmux.ReplyMark+`
		i=33; while [ $i -lt 127 ]; do printf "\\$(printf %o $i)a"; i=$((i + 1)); done; echo; echo 末尾; read x`)
	panetest.Await(t, pane, "末尾")
	want := strings.Split(socket.Run(t, "capture-pane", "-p", "-t", "=bmx-a:"), "\n")
	for range 5 {
		screen, err := pane.Screen(t.Context())
		if must(t, err); !slices.Equal(terminal.TrimBlank(screen.Lines), want) {
			t.Fatalf("got %q, want %q", screen.Lines, want)
		}
	}
}

func TestTheServerKeepsNothingOfLooksAndPastes(t *testing.T) {
	server, socket := panetest.Tmux(t)
	pane := panetest.Shell(t, server, "a", `stty raw -echo; printf '%07000d' 0; echo full; exec cat >/dev/null`)
	panetest.Await(t, pane, "full")
	resident := func(rounds int) uint64 {
		for range rounds {
			must(t, pane.Paste(t.Context(), strings.Repeat("x", 7000)))
			_, err := pane.Screen(t.Context())
			must(t, err)
		}
		server, err := psutil.NewProcess(int32(identify(t, socket.Run(t, "display", "-p", "#{pid}")).PID))
		must(t, err)
		memory, err := server.MemoryInfo()
		must(t, err)
		return memory.RSS
	}
	if before, after := resident(50), resident(500); after > before+1<<20 {
		t.Errorf("the server grew from %d to %d KB", before>>10, after>>10)
	}
}

func TestCloseLeavesOnlyThePanesWhichStillWork(t *testing.T) {
	server, socket := panetest.Tmux(t)
	pane, recorder := panetest.Record(t, server, "a")
	server.Close()
	must(t, pane.Type(t.Context(), "after"))
	recorder.Expect(t, "after")
	if left := socket.Run(t, "list-clients", ";", "list-sessions", "-F", "#S"); left != "bmx-a" {
		t.Errorf("left: %q", left)
	}
}
