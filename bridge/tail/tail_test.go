package tail

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func appendTo(t testing.TB, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.WriteString(text)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func readAll(t testing.TB, path string, offset int64) (lines []string, next int64) {
	t.Helper()
	for more := true; more; {
		var err error
		if offset, more, err = Read(path, offset, func(line []byte) { lines = append(lines, string(line)) }); err != nil {
			t.Fatal(err)
		}
	}
	return lines, offset
}

func TestAHalfWrittenLineWaitsForItsEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if lines, _ := readAll(t, path, 0); lines != nil {
		t.Fatal("a missing file has lines: ", lines)
	}
	appendTo(t, path, "one\r\ntw")
	first, offset := readAll(t, path, 0)
	appendTo(t, path, "o\n")
	second, _ := readAll(t, path, offset)
	if !slices.Equal(first, []string{"one"}) || !slices.Equal(second, []string{"two"}) {
		t.Fatal(first, second)
	}
}

func TestAHugeLineArrivesAndAnEndlessOneIsSkipped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	appendTo(t, path, strings.Repeat("x", 20<<20)+"\n"+strings.Repeat("y", MaxLine)+"\nafter\n")
	lines, _ := readAll(t, path, 0)
	if len(lines) != 2 || len(lines[0]) != 20<<20 || lines[1] != "after" {
		t.Fatalf("got %d lines", len(lines))
	}
}

func TestAVeryLongFileIsReadOnlyNearItsEnd(t *testing.T) {
	const size = 500 << 20
	path := filepath.Join(t.TempDir(), "log")
	appendTo(t, path, "")
	if err := os.Truncate(path, size); err != nil { // sparse
		t.Fatal(err)
	}
	appendTo(t, path, "\nold\nnew\n")
	span, found, err := Rewind(path, func(line []byte) bool { return string(line) == "old" })
	if lines, _ := readAll(t, path, span.End); !found || err != nil || !slices.Equal(lines, []string{"new"}) {
		t.Fatal(span, found, err, lines)
	}
	if span, found, _ = Rewind(path, func([]byte) bool { return false }); found || span.End != size+1 {
		t.Fatal("the search for a missing line ended at ", span)
	}
}

func FuzzReadAndRewindSeeTheSameLines(f *testing.F) {
	f.Add("a\n\nb\r\nc")
	f.Add(strings.Repeat("long ", block/4) + "\nshort\n")
	f.Fuzz(func(t *testing.T, content string) {
		path := filepath.Join(t.TempDir(), "log")
		appendTo(t, path, content)
		forward, offset := readAll(t, path, 0)
		var backward []string
		_, _, err := Rewind(path, func(line []byte) bool {
			if len(line) > 0 {
				backward = append(backward, string(line))
			}
			return false
		})
		slices.Reverse(backward)
		if err != nil || !slices.Equal(forward, backward) || int(offset) != strings.LastIndexByte(content, '\n')+1 {
			t.Fatalf("forward %q to %d, backward %q, %v", forward, offset, backward, err)
		}
	})
}

func TestAWatchFollowsAFileThatIsCreatedWrittenAndReplaced(t *testing.T) {
	watcher, err := NewWatcher()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = watcher.Run(ctx) })
	defer func() { cancel(); running.Wait() }()

	path := filepath.Join(t.TempDir(), "not", "yet", "log")
	seen := make(chan string, 100)
	stop := watcher.Watch(path, func() {
		content, _ := os.ReadFile(path)
		seen <- string(content)
	})
	await := func(want string) {
		t.Helper()
		for got := "none"; got != want; {
			select {
			case got = <-seen:
			case <-time.After(time.Minute):
				t.Fatalf("never told of %q", want)
			}
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	appendTo(t, path, "a")
	await("a")
	appendTo(t, path, "b")
	await("ab")
	appendTo(t, path+".new", "c")
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
	await("c")
	appendTo(t, path, "d")
	await("cd")
	stop()
	if left := watcher.events.WatchList(); len(left) > 0 {
		t.Fatal("still watched: ", left)
	}
}
