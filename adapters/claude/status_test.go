package claude

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/assets/texts"
	"botmux/bridge/tail"
	"botmux/terminal"
	"botmux/terminal/testtool"
)

func writeStatus(t *testing.T, c *conn, pid int, conversation, state string) {
	t.Helper()
	dir := filepath.Join(c.files.config, "sessions")
	content := fmt.Appendf(nil, `{"sessionId":%q,"status":%q}`, conversation, state)
	must(t, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, fmt.Sprint(pid, ".json")), content, 0o600)))
}

// This process plays the CLI, and its parent a wrapper script in the pane.
func TestTheStatusFileIsTheCLIsOwnAndNotANestedOnes(t *testing.T) {
	nested := exec.CommandContext(t.Context(), testtool.Need(t, "sleep"), "60")
	must(t, nested.Start())
	t.Cleanup(func() { _ = nested.Wait() })
	c := open(t, adapters.Instance{PID: os.Getppid()})
	writeStatus(t, c, 1, "a stranger's", "idle")
	writeStatus(t, c, nested.Process.Pid, "nested", "idle")
	writeStatus(t, c, os.Getpid(), "own", "idle")
	if got := c.status().Conversation; got != "own" {
		t.Fatal(got)
	}
}

func TestAStatusFileFromBeforeOurLaunchIsNotTheCLIs(t *testing.T) {
	for _, pane := range []int{os.Getpid(), os.Getppid()} {
		started := time.Now()
		c := open(t, adapters.Instance{PID: pane, RunDir: t.TempDir(), Started: started})
		for _, file := range []struct {
			age  time.Duration
			want string
		}{{time.Hour, ""}, {0, "id"}} {
			adaptertest.Write(t, filepath.Join(c.files.config, "sessions", fmt.Sprint(os.Getpid(), ".json")),
				fmt.Sprintf(`{"sessionId":"id","startedAt":%d}`, started.Add(-file.age).UnixMilli()))
			if got := c.status().Conversation; got != file.want {
				t.Errorf("a file that is %v old gives %q", file.age, got)
			}
		}
	}
}

func TestTheStatusFileSaysWhatTheFooterDoesNot(t *testing.T) {
	for name, c := range map[string]struct {
		status, footer string
		state          adapters.State
		jobs           bool
	}{
		"half a hint":           {"", "bypass permissions on · esc to inter…", adapters.Working, false},
		"no room for the hint":  {"busy", "bypass permissions on · e…", adapters.Working, false},
		"vim's insert mode":     {"busy", "-- INSERT -- ⏵⏵ bypass permissions on", adapters.Working, false},
		"a narrow, idle pane":   {"idle", "bypass permissions on · ←…", adapters.Ready, false},
		"a background agent":    {"busy", "manual mode on · 1 backgr…\n  ● main", adapters.Ready, false},
		"a shell that lives on": {"shell", "manual mode on · 1 shell", adapters.Ready, true},
	} {
		cli := open(t, adapters.Instance{PID: os.Getpid()})
		writeStatus(t, cli, os.Getpid(), "id", c.status)
		if look := cli.Look(screenOf(rule+"\n❯\n"+rule+"\n  "+c.footer), time.Now()); look.State != c.state || look.Jobs != c.jobs {
			t.Errorf("%s: %+v", name, look)
		}
	}
}

func TestScheduledPromptsCountAsJobs(t *testing.T) {
	dir := t.TempDir()
	c := open(t, adapters.Instance{RunDir: dir})
	for _, crons := range []string{`[{"id":"55c6213e"}]`, `[]`} {
		must(t, runHook(dir, strings.NewReader(`{"hook_event_name":"Stop","session_crons":`+crons+`}`), nil))
		_, err := c.Read(t.Context(), adapters.Want{})
		must(t, err)
		if look := c.Look(screenOf(adaptertest.File(t, "screen-ready.txt")), time.Now()); look.Jobs != (crons != `[]`) {
			t.Errorf("after %s: %+v", crons, look)
		}
	}
}

func TestNoKeyAnswersADialogWhileTheBoxWouldTakeIt(t *testing.T) {
	c := open(t, adapters.Instance{})
	look := c.Look(screenOf(adaptertest.File(t, "screen-paste-while-dialog-open.txt")), time.Now())
	if err := c.Decide(t.Context(), nil, look.Dialog, adapters.Decision{Allow: true}); !errors.Is(err, texts.SessionIsBusy) {
		t.Fatal(err)
	}
}

func TestOnlyTextFromTheCursorOnNeedsItsStyle(t *testing.T) {
	for name, c := range map[string]struct {
		box   string
		x, y  int
		plain bool
		draft string
	}{
		"an empty box":           {"❯", 2, 1, true, ""},
		"typed text":             {"❯ 你好", 6, 1, true, "你好"},
		"a suggestion":           {"❯ hint", 2, 1, false, ""},
		"a completion":           {"❯ 你好hint", 6, 1, false, "你好"},
		"a hint on the next row": {"❯ one\n  hint", 5, 1, false, "one"},
		"a cursor elsewhere":     {"❯ hint", 9, 3, false, ""},
	} {
		screen := adaptertest.Screen(rule+"\n"+c.box+"\n"+rule+"\n  manual mode on", "hint")
		screen.CursorX, screen.CursorY = c.x, c.y
		if look := open(t, adapters.Instance{}).Look(screen, time.Now()); look.Plain != c.plain || look.Draft != c.draft {
			t.Errorf("%s: %+v", name, look)
		}
	}
}

func TestATurnThatLastsAnnouncesItsChangeOfState(t *testing.T) {
	files, err := tail.NewWatcher()
	must(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = files.Run(t.Context()) })
	t.Cleanup(running.Wait)
	c, woken := open(t, adapters.Instance{PID: os.Getpid(), RunDir: t.TempDir()}), make(chan struct{}, 1)
	c.instance.Files, c.instance.Wake = files, func() { terminal.Nudge(woken) }
	writeStatus(t, c, os.Getpid(), "id", "busy")
	screen := screenOf(rule + "\n❯\n" + rule + "\n  esc to interrupt")
	if first, second := c.Look(screen, time.Now()), c.Look(screen, time.Now()); first.Announces || !second.Announces {
		t.Fatalf("%+v, then %+v", first, second)
	}
	writeStatus(t, c, os.Getpid(), "id", "waiting")
	<-woken
	if batch, err := c.Read(t.Context(), adapters.Want{}); err != nil || !batch.Stirred {
		t.Errorf("%+v, %v", batch, err)
	}
}
