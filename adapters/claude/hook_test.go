package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"botmux/adapters"
	"botmux/bridge"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == HookCommand {
		os.Exit(HookMain(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// fire runs a payload's hook as the CLI does.
func fire(runDir, payload string) error {
	var h hook
	self, err := os.Executable()
	if err := errors.Join(err, json.Unmarshal([]byte(payload), &h)); err != nil {
		return err
	}
	if h.Event == "PermissionRequest" {
		return nil // it would wait for its answer
	}
	cmd := exec.Command("/bin/sh", "-c", hookScript(adapters.LaunchSpec{Self: self, RunDir: runDir}, h.Event))
	cmd.Stdin, cmd.Env = strings.NewReader(payload), append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd.Run()
}

func TestTheShellLogsShortPayloadsWholeAndNeverFails(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's a %s $dir")
	piece := func(n int) string { return fmt.Sprint(n, strings.Repeat(`\n %s $(x) "中" `, 10*n)) }
	payload := func(n int) string {
		line, _ := json.Marshal(hook{Event: "MessageDisplay", PromptID: "a", Delta: piece(n)})
		return string(line)
	}
	must(t, fire(dir, payload(1))) // with no run directory
	must(t, os.Mkdir(dir, 0o700))
	var hooks errgroup.Group
	for n := range 24 {
		hooks.Go(func() error { return fire(dir, payload(n)) })
	}
	must(t, hooks.Wait())
	events, _, err := (&conn{hooks: hookCursor{Path: filepath.Join(dir, hookLog)}}).readHooks()
	must(t, err)
	for n := range 24 {
		if !slices.Contains(strings.Split(events[0].Text, "\n\n"), piece(n)) {
			t.Errorf("piece %d is missing", n)
		}
	}
	log, err := os.ReadFile(filepath.Join(dir, hookLog))
	if must(t, err); !strings.Contains(string(log), payload(1)+"\n") || strings.Contains(string(log), payload(23)) {
		t.Error("a short payload is to be logged as it came, and a long one by the binary")
	}
}

func TestTheHookLogStaysSmallAndLosesNoAnswer(t *testing.T) {
	dir := t.TempDir()
	c := &conn{hooks: hookCursor{Path: filepath.Join(dir, hookLog)}}
	for turn := range 40 {
		id := strconv.Itoa(turn)
		var answers []string
		for _, h := range []hook{
			{Event: "UserPromptSubmit", PromptID: id, Prompt: "hello"},
			{Event: "MessageDisplay", PromptID: id, Delta: strings.Repeat("x", 100<<10)},
			{Event: "Stop", PromptID: id, Answer: id},
		} {
			payload, _ := json.Marshal(h)
			err := fire(dir, string(payload))
			events, _, readErr := c.readHooks()
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			for _, e := range events {
				if e.Kind == bridge.Early {
					answers = append(answers, e.Text)
				}
			}
		}
		if info, _ := os.Stat(c.hooks.Path); !slices.Equal(answers, []string{id}) || info.Size() > hookLogSize {
			t.Fatalf("turn %d: answers %q, and a log of %d bytes", turn, answers, info.Size())
		}
	}
}

func TestAHugeTextIsPastedWholeInFewPieces(t *testing.T) {
	text := strings.Repeat("a short line\n", 20_000)
	if cut := pieces(text); len(cut) != 2*endPieces+1 || strings.Join(cut, "") != text {
		t.Fatalf("%d pieces", len(cut))
	}
}
