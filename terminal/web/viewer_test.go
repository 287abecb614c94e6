package web_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/coder/websocket"
	psutil "github.com/shirou/gopsutil/v4/process"

	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/pty"
	"botmux/terminal/testtool"
	"botmux/terminal/web"
)

func TestOnlyAWriteLinkTypesAndNobodyResizes(t *testing.T) {
	panetest.EachBackend(t, func(t *testing.T, backend terminal.Backend) {
		s := newSite(t, backend)
		pane, recorder := panetest.Record(t, backend, "a")
		reader, writer := newBrowser(t).open(s.ReadLink("a")), s.writer(t, "a")
		reader.await("recording")
		writer.await("recording")
		reader.press("stray\r")
		reader.scrollback() // answered only once the keys have been dealt with
		writer.press("你好\r")
		recorder.Expect(t, "你好\r")
		if screen := panetest.Await(t, pane, ""); screen.Width != 160 || len(screen.Lines) != 50 || reader.size.Cols != 160 || reader.size.Rows != 50 {
			t.Errorf("the pane is %dx%d and the view %v", screen.Width, len(screen.Lines), reader.size)
		}
	})
}

func TestViewerGetsScrollbackAndFollowsARestartAndAResize(t *testing.T) {
	backend, tmux := panetest.Tmux(t)
	s := newSite(t, backend)
	panetest.Await(t, panetest.Shell(t, backend, "a", `printf '\033[31moldest\033[m\n'; seq 100; echo first; read x`), "first")
	viewer := newBrowser(t).open(s.ReadLink("a"))
	viewer.await("first")
	if past := viewer.scrollback(); strings.Count(past, `\u001b[31moldest`) != 1 {
		t.Errorf("scrollback is %s", past)
	}
	panetest.Shell(t, backend, "a", "echo second; read x")
	viewer.await("second")
	tmux.Run(t, "resize-window", "-t", "=bmx-a:", "-x", "100", "-y", "30")
	viewer.await(`{"cols":100,"rows":30}`)
}

func TestLimitsOnViewersAndFrames(t *testing.T) {
	s := newSite(t, &pty.Backend{})
	pane, recorder := panetest.Record(t, s.backend, "a")
	writer := s.writer(t, "a")
	for range web.MaxViewers - 1 {
		newBrowser(t).open(s.ReadLink("a"))
	}
	s.awaitViewers(t, web.MaxViewers)
	newBrowser(t).open(s.ReadLink("a")).await("at most 32 viewers")

	_ = writer.conn.Write(t.Context(), websocket.MessageBinary, make([]byte, 1<<20+2)) // cut off half-way
	writer.awaitClose()
	must(t, pane.Type(t.Context(), "fin"))
	recorder.Expect(t, "fin")
	panetest.Eventually(t, func() string {
		if first, err := newBrowser(t).open(s.ReadLink("a")).read(); err != nil || strings.Contains(string(first), "at most") {
			return "the seat was not given back"
		}
		return ""
	})
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// flood has a pane write while one viewer reads and another has stopped.
func flood(t *testing.T, backend terminal.Backend, megabytes int, memory func() int64) {
	s := newSite(t, backend)
	script := `stty -echo; printf +; while read n mark; do od -An -v -tx8 /dev/urandom | head -c $n; echo; echo $mark; done`
	pane := panetest.Shell(t, backend, "a", script)
	// Each mark is one character, because tmux may draw a longer one in parts.
	panetest.Await(t, pane, "+")
	newBrowser(t).open(s.ReadLink("a")).await("+")
	reading := newBrowser(t).open(s.ReadLink("a"))
	reading.await("+")
	write := func(bytes int, mark string) {
		must(t, pane.Type(t.Context(), fmt.Sprint(bytes, " ", mark)))
		must(t, pane.Press(t.Context(), terminal.Enter))
		reading.await(mark)
	}
	write(300_000, "%") // fills the scrollback
	before := memory()
	write(megabytes<<20, "&")
	grown := memory() - before
	if t.Logf("memory grew by %d KB", grown>>10); grown > 4<<20 {
		t.Errorf("memory grew by %d KB", grown>>10)
	}
}

func TestStalledViewerHoldsUpNobodyAndGrowsNothing(t *testing.T) {
	backend, tmux := panetest.Tmux(t)
	flood(t, backend, 100, func() int64 {
		var server psutil.Process
		_, err := fmt.Sscan(tmux.Run(t, "display", "-p", "#{pid}"), &server.Pid)
		must(t, err)
		info, err := server.MemoryInfo()
		must(t, err)
		return liveHeap() + int64(info.RSS)
	})
}

func TestStalledViewerOfAPlainPty(t *testing.T) { flood(t, &pty.Backend{}, 1, liveHeap) }

// The Makefile runs this without the race detector, which makes each cell of the screen tens of times dearer.
func TestLongFloodOfAPlainPtyGrowsNothing(t *testing.T) {
	testtool.Full(t)
	flood(t, &pty.Backend{}, 100, liveHeap)
}
