// Package adaptertest replays recordings of real CLIs against their adapters.
package adaptertest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// File returns the text of a file in testdata.
func File(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Write creates a file and the directories above it.
func Write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Screen turns captured text, which may begin with a "# title: " line, into a
// Screen. A capture has no styles, so the placeholders that were faint must be named.
func Screen(captured string, faint ...string) (screen terminal.Screen) {
	if rest, titled := strings.CutPrefix(captured, "# title: "); titled {
		screen.Title, captured, _ = strings.Cut(rest, "\n")
	}
	for row := range strings.SplitSeq(captured, "\n") {
		screen.Lines = append(screen.Lines, strings.TrimRight(row, " "))
		for _, placeholder := range faint {
			row = strings.ReplaceAll(row, placeholder, "")
		}
		screen.Solid = append(screen.Solid, strings.TrimRight(row, " "))
	}
	return screen
}

// Open follows an instance until the test ends.
func Open(t testing.TB, adapter adapters.Adapter, instance adapters.Instance) adapters.Conn {
	t.Helper()
	instance.Wake = func() {}
	conn, err := adapter.Open(instance)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// Drain reads until there is no more, and returns it all as one batch.
func Drain(t testing.TB, conn adapters.Conn, want adapters.Want) (all adapters.Batch) {
	t.Helper()
	for all.More = true; all.More; {
		batch, err := conn.Read(t.Context(), want)
		if err != nil {
			t.Fatal(err)
		}
		batch.Events = append(all.Events, batch.Events...)
		all = batch
	}
	return all
}

// Story plays events through the turn queue, and tells of each turn on one line:
// its prompt, its steps and how it ended. A turn that is still running is "open".
func Story(events []bridge.Event) string {
	var queue bridge.Queue
	var lines []string
	tell := func(turn *bridge.Turn, ending bridge.Ending, text string) {
		var steps strings.Builder
		for _, step := range turn.Steps {
			fmt.Fprintf(&steps, "[%s %s %s] ", step.Tool, bridge.Shorten(step.Detail, 15), step.State)
		}
		line := fmt.Sprintf("%s > %s%s %s", bridge.Shorten(turn.Prompt, 20), &steps, ending, bridge.Shorten(text, 45))
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, e := range events {
		for _, s := range queue.Apply(e, time.Time{}) {
			tell(s.Turn, s.Ending, s.Text)
		}
	}
	if queue.Turn != nil {
		tell(queue.Turn, "open", queue.Turn.Answer())
	}
	return strings.Join(lines, "\n")
}

// Seed gives a fuzz target the files in testdata that match pattern.
func Seed(f *testing.F, pattern string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		f.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		f.Add(File(f, filepath.Base(path)))
	}
}

// FuzzLook checks that whatever a screen shows, a Blocked look names its dialog, and no other look does.
func FuzzLook(f *testing.F, conn adapters.Conn) {
	Seed(f, "screen-*.txt")
	f.Fuzz(func(t *testing.T, captured string) {
		look := conn.Look(Screen(captured), time.Now())
		if (look.State == adapters.Blocked) != (look.Dialog.ID != "") {
			t.Errorf("%+v", look)
		}
	})
}

// FuzzParse checks that whatever a transcript holds, its events have a kind and the turn queue takes them.
func FuzzParse(f *testing.F, parse func(line []byte) []bridge.Event) {
	Seed(f, "*.jsonl")
	f.Fuzz(func(t *testing.T, transcript string) {
		var events []bridge.Event
		for line := range strings.Lines(transcript) {
			events = append(events, parse([]byte(line))...)
		}
		for _, e := range events {
			if e.Kind == "" {
				t.Errorf("%+v has no kind", e)
			}
		}
		Story(events)
	})
}

// Documented returns the declarations in the first JSON example of a page of the manual.
func Documented(t testing.TB, page string) map[string]json.RawMessage {
	t.Helper()
	_, example, _ := strings.Cut(File(t, filepath.Join("..", page)), "```json")
	var settings struct{ CLIs map[string]json.RawMessage }
	if err := json.NewDecoder(strings.NewReader(example)).Decode(&settings); err != nil {
		t.Fatal(err)
	}
	return settings.CLIs
}
