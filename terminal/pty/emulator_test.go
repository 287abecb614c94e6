package pty

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"botmux/terminal"
)

// written returns an emulator that has been given output as a pane would give it.
func written(t testing.TB, output string) *emulator {
	e := newEmulator()
	t.Cleanup(e.close)
	feed(e, output)
	return e
}

func feed(e *emulator, output string) {
	for read := range slices.Chunk([]byte(output), 4096) {
		e.write(read)
	}
}

func numbered(rows int, form string) string {
	var output strings.Builder
	for i := range rows {
		fmt.Fprintf(&output, "\r\n"+form, i)
	}
	return output.String()
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestScrollingTheAlternateScreenKeepsItsPictureAndNoHistory(t *testing.T) {
	output := numbered(2000, "\x1b[31m第 %d 行\x1b[m "+strings.Repeat("x", 60))
	plain, alternate := written(t, ""), written(t, "\x1b[?1049h")
	for read := range slices.Chunk([]byte(output[:3*sweepEvery]), 1001) {
		plain.write(read)
		alternate.write(read)
		if got, want := alternate.scrollback(historyRows), plain.picture().Rows; !slices.Equal(got, want) {
			t.Fatalf("it shows %q, want %q", got, want)
		}
	}
	before := liveHeap()
	feed(alternate, output) // 16 MB of cells
	if grown := liveHeap() - before; grown > 4<<20 {
		t.Errorf("memory grew by %d KB", grown>>10)
	}
}

func TestErasingTheHistoryLeavesTheScreen(t *testing.T) {
	e := written(t, numbered(100, "%d"))
	feed(e, "\r\n100\x1b[3J")
	if rows := e.scrollback(historyRows); len(rows) != terminal.Rows || strings.TrimSpace(rows[terminal.Rows-1]) != "100" {
		t.Errorf("%q", rows)
	}
}

func BenchmarkFlood(b *testing.B) {
	for name, form := range map[string]string{"plain": " %016x 0123456789abcdef", "coloured": "\x1b[32m%08d\x1b[m ok 测试通过 0123456789"} {
		b.Run(name, func(b *testing.B) {
			e, output := written(b, ""), numbered(10_000, form)
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				feed(e, output)
			}
		})
	}
}
