package declared

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/assets/texts"
	"botmux/terminal"
)

// qwen is the example in the manual, as it stands there.
func qwen(t testing.TB) *adapter {
	t.Helper()
	set, err := Load(adaptertest.Documented(t, "../../docs/clis.md"))
	if err != nil {
		t.Fatal(err)
	}
	return set[0].(*adapter)
}

func builtIn(t testing.TB, id string) adapters.Adapter {
	t.Helper()
	adapter, err := Builtin().Find(id)
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

func TestBadDeclarationIsLeftOutAloneAndSaysWhy(t *testing.T) {
	const sound = `"command": "x", "screen": {"ready": ">"}`
	for declaration, cause := range map[string]string{
		`{"screen": {"ready": ">"}}`:                                                 `"command" must name the program`,
		`{"command": "x"}`:                                                           `"screen.ready" must say`,
		`{"command": "x", "screen": {"ready": "("}}`:                                 "missing closing )",
		`{"command": "x", "screen": {"busy": "a", "done": "b"}}`:                     `"screen.done" has no effect`,
		`{` + sound + `, "typing": {"enterDelayMs": "600"}}`:                         `"typing.enterDelayMs" must be a whole number`,
		`{` + sound + `, "args": "--fast"}`:                                          `"args" must be a list`,
		`{"command": "x", "screen": {"ready": 1}}`:                                   `"screen.ready" must be a text`,
		`{` + sound + `, "transcript": {"records": [{"when": {"a": true}}]}}`:        `must be a text`,
		`{` + sound + `, "transcript": true}`:                                        `"transcript" must be an object`,
		`"x"`:                                                                        `it must be an object`,
		`{` + sound + `, "resumeArg": []}`:                                           `unknown field "resumeArg"`,
		`{` + sound + `, "resumeArgs": ["--continue"]}`:                              `"resumeArgs" must hold {conversation}`,
		`{` + sound + `, "effortArgs": ["-e", "{effort}"]}`:                          `need each other`,
		`{` + sound + `, "modeArgs": {"yolo": []}}`:                                  `none of the modes [plan`,
		`{"command": "x", "screen": {"ready": ">", "permission": {"offers": [{}]}}}`: `must be "always" or "edits"`,
		`{` + sound + `, "files": {"../a": []}}`:                                     "no relative path",
		`{` + sound + `, "homeVars": {"A": "/a"}}`:                                   "begins with ~/",
		`{` + sound + `, "commands": {"/a": "b"}}`:                                   "must begin with /",
		`{` + sound + `, "typing": {"pasteBytes": 1000}}`:                            `needs "screen.prompt"`,
		`{` + sound + `, "sandbox": {"settings": "x"}}`:                              `"pi" or "qwen"`,
		`{` + sound + `, "transcript": {"paths": ["~/{directory}"]}}`:                `needs "transcript.portable"`,
		`{` + sound + `, "typing": {"newline": "enter"}}`:                            `cannot be "enter"`,
		`{` + sound + `, "typing": {"clear": "C-c"}}`:                                "none of the keys [enter",
		`{` + sound + `, "transcript": {"paths": ["~/log"]}}`:                        `"transcript.paths" must hold {conversation}`,
		`{` + sound + `, "transcript": {"records": [{"event":"x"}]}}`:                `the event "x" is none of [prompt`,
	} {
		set, err := Load(map[string]json.RawMessage{"bad": []byte(declaration), "good": []byte("{" + sound + "}")})
		if !slices.Equal(set.IDs(), []string{"good"}) || err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), `"bad"`) {
			t.Errorf("%s: %v, %v", declaration, set.IDs(), err)
		}
	}
}

func TestBuiltInCLIsAreLaunchedWithTheirOwnArguments(t *testing.T) {
	for id, want := range map[string]string{
		"cursor":      "--trust --resume ID --model {conversation} --force",
		"coco":        "--disallowed-tool EnterPlanMode --disallowed-tool ExitPlanMode --resume=ID --config model.name={conversation} --yolo",
		"antigravity": "--conversation ID --model {conversation} --dangerously-skip-permissions",
	} {
		launch, err := builtIn(t, id).Launch(adapters.LaunchSpec{Conversation: "ID", Model: "{conversation}", Bypass: true})
		if got := strings.Join(launch.Args, " "); err != nil || got != want {
			t.Errorf("%s: %s, %v", id, got, err)
		}
	}
	if launch, err := builtIn(t, "aiden").Launch(adapters.LaunchSpec{Model: "big"}); err != nil || len(launch.Args) > 0 || !strings.Contains(launch.Caveat.En, "big") {
		t.Errorf("a model that cannot be chosen must be mentioned: %+v, %v", launch, err)
	}
}

func TestADeclarationPassesOnTheEffortsAndModesThatItNames(t *testing.T) {
	set, err := Load(map[string]json.RawMessage{"x": []byte(`{"command": "x", "screen": {"ready": ">"}, "bypassArgs": ["-y"],
		"effortArgs": ["-e={effort}"], "efforts": ["low"], "modeArgs": {"plan": ["--plan"]}}`)})
	if err != nil || !slices.Equal(set[0].Traits().Modes, []adapters.Mode{adapters.ModePlan, adapters.ModeAsk}) {
		t.Fatal(err, set)
	}
	for effort, want := range map[string]string{"low": "-e=low --plan", "max": "--plan"} {
		launch, _ := set[0].Launch(adapters.LaunchSpec{Effort: effort, Mode: adapters.ModePlan})
		if strings.Join(launch.Args, " ") != want || strings.Contains(launch.Caveat.En, "no effort level") != (effort == "max") {
			t.Errorf("%+v", launch)
		}
	}
}

func TestRulesReadARecordedTranscript(t *testing.T) {
	home := t.TempDir()
	adaptertest.Write(t, filepath.Join(home, ".qwen/projects/work/chats/ID.jsonl"), adaptertest.File(t, "qwen.jsonl"))
	conn := adaptertest.Open(t, qwen(t), adapters.Instance{Conversation: "ID", Env: map[string]string{"HOME": home}})
	want := "hi two [[say Hello]… > [run_shell_command touch a.txt done] answered a b\n" +
		"[[fail 400]] > failed 400 the mock model was told to fail\n[[say fine]] > open fine"
	if got := adaptertest.Story(adaptertest.Drain(t, conn, adapters.Want{}).Events); got != want {
		t.Error(got)
	}
}

func TestTranscriptWithNoTimesAndNoLastLineEndIsNeverReplayed(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, ".cursor/projects/work/agent-transcripts/ID/ID.jsonl")
	turn := func(n string) string {
		return `{"role":"user","message":{"content":[{"text":"<timestamp>now</timestamp><user_query>\nq` + n + `\n</user_query>"}]}}
{"role":"assistant","message":{"content":[{"text":"Hm."},{"type":"tool_use","name":"Shell","input":{"command":"ls"}}]}}
{"role":"assistant","message":{"content":[{"text":"a` + n + ` [REDACTED]"}]}}`
	}
	adaptertest.Write(t, path, turn("1"))
	conn := adaptertest.Open(t, builtIn(t, "cursor"), adapters.Instance{Conversation: "ID", Env: map[string]string{"HOME": home}, Started: time.Now()})
	read := func() string { return adaptertest.Story(adaptertest.Drain(t, conn, adapters.Want{}).Events) }
	if got := read(); got != "" {
		t.Errorf("history was replayed: %s", got)
	}
	if err := os.WriteFile(path, []byte(turn("1")+"\n"+turn("2")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, again := read(), read(); got != "q2 > [Shell ls running] open a2" || again != "" {
		t.Errorf("%q, then %q", got, again)
	}
}

func TestRecordedScreensAreReadAsAPersonWould(t *testing.T) {
	conn := adaptertest.Open(t, qwen(t), adapters.Instance{})
	for name, want := range map[string]adapters.State{"ready": adapters.Ready, "working": adapters.Working, "permission": adapters.Blocked} {
		look := conn.Look(adaptertest.Screen(adaptertest.File(t, "screen-qwen-"+name+".txt")), time.Now())
		asks := look.Dialog.Kind == adapters.Permission && strings.Contains(look.Dialog.Detail, "touch a.txt")
		if look.State != want || look.Draft != "" || asks != (name == "permission") {
			t.Errorf("%s: %+v", name, look)
		}
	}
}

func TestDialogAboveAStatusBarIsNotTypedInto(t *testing.T) {
	for _, c := range []struct {
		id, screen string
		auto       []terminal.Key
	}{
		{"coco", "Run rm -rf?\n❯ 1. Yes\n  2. No\n⏵⏵", nil},
		{"aiden", "Overwrite? (y/N)\n>", nil},
		{"cursor", "Workspace Trust Required\nAdd a follow-up", nil},
		{"antigravity", "Do you trust the contents of this project?\n? for shortcuts", []terminal.Key{terminal.Enter}},
	} {
		look := adaptertest.Open(t, builtIn(t, c.id), adapters.Instance{}).Look(adaptertest.Screen(c.screen), time.Now())
		if look.State != adapters.Blocked || !slices.Equal(look.Auto, c.auto) {
			t.Errorf("%s: %+v", c.id, look)
		}
	}
}

func TestEchoAboveAShortDialogIsNoInputBox(t *testing.T) {
	screen := adaptertest.Screen("> hello\n ╭─────╮\n │ Go on?\n │ › 1. Yes\n ╰─────╯")
	if look := adaptertest.Open(t, qwen(t), adapters.Instance{}).Look(screen, time.Now()); look.State != adapters.Blocked {
		t.Errorf("%+v", look)
	}
}

func TestDraftsAreSeenWithNoInputBoxDeclared(t *testing.T) {
	const typed = "[chat bmx-aaaaaaaaaa] one\nthe second line\nthe third line"
	for _, c := range []struct {
		typed, box string
		cursor     int
		want       string
	}{
		{"", "│ > half a thought", 18, "half a thought"},
		{"", "│ > Ask me anything", 4, ""},
		{typed, "│ >", 4, ""},
		{typed, typed, 0, typed},
		{typed, "  the second line", 0, "[chat bmx-aaaaaaaaaa] one"},
	} {
		screen := adaptertest.Screen(c.box + "\n⏵⏵")
		screen.CursorX = c.cursor
		if look := adaptertest.Open(t, builtIn(t, "coco"), adapters.Instance{Typed: c.typed}).Look(screen, time.Now()); look.Draft != c.want {
			t.Errorf("%q: %+v", c.box, look)
		}
	}
}

func TestADoneMarkEndsTheWaitForQuietUntilTheScreenMovesAgain(t *testing.T) {
	set, err := Load(map[string]json.RawMessage{"x": []byte(`{"command": "x", "screen": {"ready": "^>$", "done": "^Took \\d+s$"}}`)})
	if err != nil {
		t.Fatal(err)
	}
	conn, now := adaptertest.Open(t, set[0], adapters.Instance{}), time.Now()
	for i, step := range []struct {
		screen string
		want   adapters.State
	}{
		{"one\n>", adapters.Working},
		{"one\nTook 1s\n>", adapters.Working},
		{"one\nTook 1s\n>", adapters.Ready},
		{"one\nTook 1s\ntwo\n>", adapters.Working},
		{"one\nTook 1s\ntwo\n>", adapters.Working},
	} {
		now = now.Add(600 * time.Millisecond)
		if look := conn.Look(adaptertest.Screen(step.screen), now); look.State != step.want {
			t.Errorf("step %d: %+v", i, look)
		}
	}
}

func TestHandoverRefusesAFlagThatMayRestrict(t *testing.T) {
	conn := adaptertest.Open(t, qwen(t), adapters.Instance{Conversation: "ID", Env: map[string]string{"HOME": t.TempDir()}})
	for _, line := range []string{"node --no-warnings /bin/qwen --model=big --yolo", "qwen --no-warnings /lib/index.js --yolo"} {
		if got, err := conn.Handover(strings.Fields(line)); err != nil || !got.Bypass {
			t.Errorf("%s: %+v, %v", line, got, err)
		}
	}
	if _, err := conn.Handover(strings.Fields("qwen --yolo --exclude-tools=shell")); !errors.Is(err, texts.CannotCarry.With("--exclude-tools")) {
		t.Error(err)
	}
}

func TestACLIIsKnownThroughALinkButNotByTheLinksName(t *testing.T) {
	dir := t.TempDir()
	target, link, namesake := filepath.Join(dir, "versions/cursor-agent"), filepath.Join(dir, "agent"), filepath.Join(dir, "other/agent")
	adaptertest.Write(t, target, "")
	adaptertest.Write(t, namesake, "")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	for program, want := range map[string]bool{link: true, namesake: false, "agent": false} {
		if got := builtIn(t, "cursor").Recognize([]string{program, "--use-system-ca", "/versions/index.js"}); got != want {
			t.Errorf("%s: %t", program, got)
		}
	}
}

func FuzzDeclaration(f *testing.F) {
	f.Add([]byte(adaptertest.Documented(f, "../../docs/clis.md")["qwen"]))
	f.Fuzz(func(t *testing.T, declaration []byte) {
		set, err := Load(map[string]json.RawMessage{"x": declaration})
		if (err == nil) != (len(set) == 1) {
			t.Fatalf("%v, %v", set, err)
		}
		for _, a := range set {
			adaptertest.Open(t, a, adapters.Instance{}).Look(adaptertest.Screen(adaptertest.File(t, "screen-qwen-permission.txt")), time.Now())
		}
	})
}

func FuzzTranscript(f *testing.F) { adaptertest.FuzzParse(f, qwen(f).Transcript.parse) }

func FuzzScreen(f *testing.F) {
	adaptertest.FuzzLook(f, adaptertest.Open(f, qwen(f), adapters.Instance{}))
}

func TestADeclarationPassesOnTheDirectoryOfAttachments(t *testing.T) {
	declare := func(args string) (adapters.Set, error) {
		return Load(map[string]json.RawMessage{"x": []byte(`{"command":"x","screen":{"ready":">"},"attachmentsArgs":` + args + `}`)})
	}
	set, err := declare(`["--read={attachments}"]`)
	if err != nil {
		t.Fatal(err)
	}
	if launch, err := set[0].Launch(adapters.LaunchSpec{Attachments: "/my files"}); err != nil || strings.Join(launch.Args, "|") != "--read=/my files" {
		t.Errorf("%+v, %v", launch, err)
	}
	if _, err := declare(`["--read"]`); err == nil || !strings.Contains(err.Error(), "{attachments}") {
		t.Error(err)
	}
}
