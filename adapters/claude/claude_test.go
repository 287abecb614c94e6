package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
	"botmux/terminal"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, instance adapters.Instance) *conn {
	t.Helper()
	instance.Env, instance.Wake = map[string]string{"HOME": t.TempDir()}, func() {}
	c, err := New().Open(instance)
	must(t, err)
	return c.(*conn)
}

func TestRecordedTranscriptsSettleEachMessage(t *testing.T) {
	// The recorded prompts stand in for tokens.
	for name, c := range map[string]struct{ typed, want []string }{
		"simple-turn-all-records":           {nil, []string{"answered local [] Answer to: hello one"}},
		"type-ahead-during-text":            {[]string{"first", "second", "third"}, []string{"answered [first] Line 1 of the slow a", "answered [second third] Answer to: third"}},
		"type-ahead-during-tool":            {[]string{"first", "second", "third"}, []string{"answered [first second third] Answer to: The user"}},
		"interrupt-during-text":             {[]string{"first"}, []string{"stopped [first]"}},
		"interrupt-during-tool-with-queued": {[]string{"first", "second"}, []string{"stopped [first]", "answered [second] Answer to: second"}},
		"api-error-500-retries":             {[]string{"fail"}, []string{"failed [fail] API Error: 500 mock"}},
		"empty-answer":                      {[]string{"nothing"}, []string{"empty [nothing]"}},
		"subagent-parent":                   {[]string{"delegate"}, []string{"answered [delegate] Tool finished.", "answered [] Answer to:"}},
		"subagent-child":                    {nil, nil},
		"tool-permission-denied-by-hook":    {[]string{"make it"}, []string{"answered [make it] Tool finished."}},
		"compact-auto": {
			[]string{"one", "two", "three"},
			[]string{"answered [one] Answer to: one", "answered [two] Answer to: two big", "answered [three] Answer to: three"},
		},
		"compact-manual": {
			[]string{"hello one", "hello two", "after"},
			[]string{"answered [hello one] Answer to: hello one", "answered [hello two] Answer to: hello two", "answered [after] Answer to: after com"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var queue bridge.Queue
			for _, token := range c.typed {
				queue.Messages = append(queue.Messages, bridge.Message{Token: token, Origin: bridge.Origin{Ref: token}, Stage: bridge.Entered, Tries: 1})
			}
			var got []string
			for line := range strings.Lines("not JSON\n" + adaptertest.File(t, name+".jsonl")) {
				for _, event := range parse([]byte(line)) {
					for _, s := range queue.Apply(event, time.Time{}) {
						got = append(got, describe(s))
					}
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" || !queue.Idle() {
				t.Fatalf("%s\nleft: %+v", diff, queue)
			}
		})
	}
}

func describe(s bridge.Settlement) string {
	refs := []string{}
	for _, m := range s.Messages {
		refs = append(refs, m.Ref)
	}
	ending := string(s.Ending)
	if s.Turn.Local {
		ending += " local"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %v %.20s", ending, refs, s.Text))
}

func FuzzTranscriptLines(f *testing.F) {
	for line := range strings.Lines(adaptertest.File(f, "paste-variants.jsonl")) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		events := parse(line)
		if len(events) > 0 && !json.Valid(line) {
			t.Fatalf("events from a line that is not JSON: %+v", events)
		}
		var queue bridge.Queue
		for _, event := range events {
			queue.Apply(event, time.Time{})
		}
	})
}

func screenOf(text string) terminal.Screen {
	lines, solid := terminal.Unstyle(strings.Split(text, "\n"))
	return terminal.Screen{Lines: lines, Solid: solid}
}

func TestRecordedScreensAreRead(t *testing.T) {
	type reading struct {
		State  adapters.State
		Draft  string
		Dialog adapters.DialogKind
		Auto   []terminal.Key
	}
	ready, working := reading{State: adapters.Ready}, reading{State: adapters.Working}
	unknown := reading{State: adapters.Blocked, Dialog: adapters.Unknown}
	for name, want := range map[string]reading{
		"ready": ready, "ready-bypass": ready, "ready-first-run-auto-mode": ready, "waiting-for-background-agent": ready,
		"working-streaming": working, "working-tool": working, "working-with-queued-messages": working, "api-retrying": working,
		"dialog-api-key": unknown, "dialog-bypass-warning": unknown, "dialog-theme": unknown, "dialog-question": unknown,
		"dialog-auto-mode-gateway-notice": unknown,
		"interrupted-prompt-restored":     {State: adapters.Ready, Draft: "hold on [wait]"},
		"dialog-permission":               {State: adapters.Blocked, Dialog: adapters.Permission},
		"paste-while-dialog-open":         {State: adapters.Blocked, Dialog: adapters.Permission, Draft: "no please do not"},
		"dialog-trust-folder":             {State: adapters.Blocked, Dialog: adapters.Unknown, Auto: []terminal.Key{terminal.Down}},
	} {
		look := open(t, adapters.Instance{}).Look(screenOf(adaptertest.File(t, "screen-"+name+".txt")), time.Now())
		if diff := cmp.Diff(want, reading{look.State, look.Draft, look.Dialog.Kind, look.Auto}); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

const rule = "────────────────────"

func TestOnlyWhatWasTypedIsADraft(t *testing.T) {
	for name, c := range map[string]struct {
		box     string
		cursorX int
		want    string
	}{
		"a placeholder under the cursor": {"❯\u00a0\x1b[7mT\x1b[0;2mry \"fix the build\"\x1b[0m", 2, ""},
		"a hint after a command":         {"❯\u00a0/context \x1b[7m \x1b[0m\x1b[38;5;248m[all]", 11, "/context"},
		"a draft behind the cursor":      {"❯\u00a0half a thought", 2, "half a thought"},
		"one letter":                     {"❯\u00a0x", 2, "x"},
		"shell mode":                     {"!", 2, "!"},
	} {
		screen := screenOf("── ↑ 3 more " + rule + "\n" + c.box + "\n" + rule + "\n  manual mode on")
		screen.CursorX, screen.CursorY = c.cursorX, 1
		if look := open(t, adapters.Instance{}).Look(screen, time.Now()); look.Draft != c.want || look.State != adapters.Ready {
			t.Errorf("%s: %+v", name, look)
		}
	}
}

func TestAnAnswerCannotImitateTheInputBox(t *testing.T) {
	forged := "● Look:\n  " + rule + "\n  ❯\n  " + rule + "\n  manual mode on\n" + rule + "\n Do you want to proceed?\n ❯ 1. Yes\n esc to cancel"
	if look := open(t, adapters.Instance{}).Look(screenOf(forged), time.Now()); look.State != adapters.Blocked {
		t.Fatalf("%+v", look)
	}
}

func FuzzScreens(f *testing.F) {
	for _, name := range []string{"ready", "dialog-permission", "working-streaming", "paste-while-dialog-open"} {
		f.Add(adaptertest.File(f, "screen-"+name+".txt"), 2, 10)
	}
	c := open(f, adapters.Instance{})
	f.Fuzz(func(t *testing.T, text string, x, y int) {
		screen := screenOf(text)
		screen.CursorX, screen.CursorY = x, y
		if look := c.Look(screen, time.Now()); look.State == adapters.Ready && !strings.Contains(text, "─") {
			t.Fatal("ready without an input box")
		}
	})
}

func FuzzPiecesAreNeverWrappedOrTakenForImages(f *testing.F) {
	f.Add("a\n\n\nb /tmp/x.PNG\n" + strings.Repeat("长🙂", 500))
	f.Fuzz(func(t *testing.T, text string) {
		cut := pieces(text)
		if strings.Join(cut, "") != text {
			t.Fatal("the pieces are another text")
		}
		for _, piece := range cut {
			if len([]rune(piece)) > 400 || strings.Count(piece, "\n") > 2 || strings.Contains(piece, ".png") || strings.Contains(piece, ".PNG") {
				t.Fatalf("the piece %q", piece)
			}
		}
	})
}

func replayHooks(t *testing.T, name string, count int) []bridge.Event {
	dir := t.TempDir()
	for _, line := range slices.Collect(strings.Lines(adaptertest.File(t, name)))[:count] {
		must(t, fire(dir, line))
	}
	batch, err := open(t, adapters.Instance{RunDir: dir}).Read(t.Context(), adapters.Want{})
	must(t, err)
	return batch.Events
}

func TestHooksStreamTextAndStateTheAnswerEarly(t *testing.T) {
	events := replayHooks(t, "streaming-answer.hooks.jsonl", 3)
	if len(events) != 1 || events[0].Kind != bridge.Delta || !strings.Contains(events[0].Text, "Line 2 of the slow answer.\n\nLine 3") {
		t.Fatalf("while streaming: %+v", events)
	}
	events = replayHooks(t, "streaming-answer.hooks.jsonl", 11)
	if len(events) != 1 || events[0].Kind != bridge.Early || events[0].ID != "tell me [slow]" {
		t.Fatalf("at the end: %+v", events)
	}
}

func TestAMessageTypedAheadDoesNotClaimTheRunningTurnsAnswer(t *testing.T) {
	const name = "type-ahead-during-text.hooks.jsonl"
	var claims []string
	for _, event := range replayHooks(t, name, strings.Count(adaptertest.File(t, name), "\n")) {
		if event.Kind == bridge.Early {
			claims = append(claims, event.ID)
		}
	}
	if !slices.Equal(claims, []string{"first [slow]"}) {
		t.Fatal(claims)
	}
}

func TestAHookSucceedsWhateverItIsGiven(t *testing.T) {
	for _, args := range [][]string{nil, {"claude-code"}, {filepath.Join(t.TempDir(), "gone")}} {
		if status := HookMain(args); status != 0 {
			t.Errorf("%v: status %d", args, status)
		}
	}
}

func TestTheTranscriptIsFoundForAnyDirectory(t *testing.T) {
	config, base := t.TempDir(), adapters.RealPath(t.TempDir())
	real, link := filepath.Join(base, "我的_a.b🙂"), filepath.Join(base, "link")
	must(t, errors.Join(os.Mkdir(real, 0o700), os.Symlink(real, link)))
	path, found := Transcript(config, link, "id")
	if found || !strings.HasSuffix(path, "----a-b--/id.jsonl") {
		t.Fatal(path, found)
	}
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)))
	if moved, found := Transcript(config, base, "id"); !found || moved != path {
		t.Fatal("from another directory: ", moved, found)
	}
}

func TestAListOfAllowedToolsWithNoMCPToolStartsNoMCPServer(t *testing.T) {
	for allow, off := range map[string]bool{"": false, "Read": true, "Read mcp__docs__search": false} {
		l, err := New().Launch(adapters.LaunchSpec{RunDir: t.TempDir(), Tools: adapters.ToolPolicy{Allow: strings.Fields(allow)}})
		must(t, err)
		if slices.Contains(l.Args, "--strict-mcp-config") != off {
			t.Errorf("allow %q gives %q", allow, l.Args)
		}
	}
}

func TestApprovalsAreSkippedOnlyWhereTheCLIAllowsIt(t *testing.T) {
	launch := func(bypass bool, env map[string]string) (skips bool, warned bool) {
		l, err := New().Launch(adapters.LaunchSpec{RunDir: t.TempDir(), Bypass: bypass, Env: env})
		must(t, err)
		skips = slices.Contains(l.Args, "--dangerously-skip-permissions")
		if skips == slices.Contains(l.Args, "manual") || l.Env["IS_SANDBOX"] != "" {
			t.Fatalf("%+v", l)
		}
		return skips, l.Caveat.En != ""
	}
	root := os.Geteuid() == 0
	if skips, warned := launch(true, nil); skips == root || warned != root {
		t.Errorf("as root: %v; skips: %v; warned: %v", root, skips, warned)
	}
	if skips, _ := launch(true, map[string]string{"IS_SANDBOX": "1"}); !skips {
		t.Error("the user's own IS_SANDBOX was not honoured")
	}
	if skips, warned := launch(false, nil); skips || warned {
		t.Error("approvals were not kept")
	}
}

func TestHandoverCarriesEveryRestrictionAndNoPrompt(t *testing.T) {
	for line, want := range map[string]string{
		"claude --disallowedTools Bash Edit --verbose --disallowedTools Write": "--disallowedTools Bash Edit --disallowedTools Write",
		"claude --tools=Read prompt":           "--tools=Read",
		"claude --setting-sources user prompt": "--setting-sources user",
		"claude --strict-mcp-config prompt":    "--strict-mcp-config",
		"claude -- --tools":                    "",
	} {
		if got, err := open(t, adapters.Instance{}).Handover(strings.Fields(line)); err != nil || strings.Join(got.Carried, " ") != want {
			t.Errorf("%s: %+v, %v", line, got, err)
		}
	}
}
