package declared

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/assets/texts"
	"botmux/bridge"
)

const (
	piID       = "11111111-1111-4111-8111-111111111111"
	piRecorded = "sessions/--home-ann-src-shop-1--/2026-12-31T01-10-20-892Z_" + piID + ".jsonl"
)

func recordedScreen(t *testing.T, conn adapters.Conn, name string, now time.Time) adapters.Look {
	return conn.Look(adaptertest.Screen(adaptertest.File(t, "screen-"+name+".txt")), now)
}

func TestTheScreensOfTheBuiltInCLIsAreReadAsAPersonWould(t *testing.T) {
	for name, want := range map[string]struct {
		state               adapters.State
		draft, output, asks string
		answered            bool
	}{
		"pi-ready":                {state: adapters.Ready},
		"pi-draft":                {state: adapters.Ready, draft: "line one\nline two [[say Hello]][[run touch a.txt]][[say done it]]"},
		"pi-folded":               {state: adapters.Ready, draft: "[paste #1 +100 lines]"},
		"pi-working":              {state: adapters.Working, output: "grape on on on on"},
		"pi-retrying":             {state: adapters.Working},
		"pi-model-picker":         {state: adapters.Blocked},
		"pi-trust":                {state: adapters.Blocked, answered: true},
		"copilot-trust":           {state: adapters.Blocked, answered: true},
		"copilot-ready":           {state: adapters.Ready, output: "told to fail"},
		"copilot-draft":           {state: adapters.Ready, draft: "1"},
		"copilot-working":         {state: adapters.Working},
		"copilot-cancelling":      {state: adapters.Unrecognized}, // a second Ctrl+C would end it
		"qwen-ready-chinese":      {state: adapters.Ready},
		"qwen-working-chinese":    {state: adapters.Working},
		"qwen-permission-chinese": {state: adapters.Blocked, asks: "? 运行命令 touch a"},
	} {
		id, _, _ := strings.Cut(name, "-")
		look := recordedScreen(t, adaptertest.Open(t, builtIn(t, id), adapters.Instance{}), name, time.Now())
		asks := look.Dialog.Kind == adapters.Permission && strings.HasPrefix(strings.TrimSpace(look.Dialog.Detail), want.asks)
		if look.State != want.state || look.Draft != want.draft || look.Folded != (name == "pi-folded") || asks != (want.asks != "") ||
			!strings.Contains(look.Output, want.output) || strings.ContainsAny(look.Output, "┃") || want.answered != (look.Auto != nil) {
			t.Errorf("%s: %+v", name, look)
		}
	}
}

func TestAnApprovalStaysTheSameWhileAClockTicksAboveIt(t *testing.T) {
	conn, shown := adaptertest.Open(t, builtIn(t, "copilot"), adapters.Instance{}), adaptertest.File(t, "screen-copilot-permission.txt")
	later := strings.Replace(shown, "1m 25s", "1m 26s", 1)
	first, second := conn.Look(adaptertest.Screen(shown), time.Now()).Dialog, conn.Look(adaptertest.Screen(later), time.Now()).Dialog
	if first.Kind != adapters.Permission || !strings.Contains(first.Detail, "botmux send") || later == shown || first.ID != second.ID {
		t.Errorf("%+v, then %+v", first, second)
	}
}

func TestAMessageThatLooksLikeARuleOrADialogIsStillADraft(t *testing.T) {
	rule := strings.Repeat("─", 60)
	for id, box := range map[string]string{
		"pi":   "one\n──────────\n → Allow once\nesc to cancel\ntwo",
		"qwen": "> one\n  ──────────\n  › 1. Yes, allow once\n  two",
	} {
		look := adaptertest.Open(t, builtIn(t, id), adapters.Instance{}).Look(adaptertest.Screen(rule+"\n"+box+"\n"+rule+"\nfooter"), time.Now())
		if look.State != adapters.Ready || !strings.HasPrefix(look.Draft, "one") || !strings.HasSuffix(look.Draft, "two") {
			t.Errorf("%s: %+v", id, look)
		}
	}
}

func TestACommandIsKnownUnderTheCLIsOwnNameAndBeforeItsHint(t *testing.T) {
	for shown, want := range map[string]string{"/compress": "/compact", "/compress [focus]": "/compact", "/compress  a|b": "/compact", "/compress mine": "/compress mine"} {
		conn := adaptertest.Open(t, builtIn(t, "qwen"), adapters.Instance{Typed: "/compact"})
		if look := conn.Look(adaptertest.Screen("> "+shown+"\n────"), time.Now()); look.Draft != want {
			t.Errorf("%s: %+v", shown, look)
		}
	}
}

func TestTheTranscriptsOfTheBuiltInCLIsTellTheirTurns(t *testing.T) {
	const first = "line one line two [… > [bash touch a.txt done] answered done it\n[[slow 300ms]][[say… > stopped\n[[fail 400]] > failed 400"
	for id, c := range map[string]struct{ variable, path, end string }{
		"pi":      {"PI_CODING_AGENT_DIR", piRecorded, "[[fail 500 1]][[say… > answered recovered"},
		"copilot": {"COPILOT_HOME", "session-state/" + piID + "/events.jsonl", "400 the mock model was told to fail"},
	} {
		env := map[string]string{"HOME": t.TempDir(), c.variable: t.TempDir()}
		adaptertest.Write(t, filepath.Join(env[c.variable], c.path), adaptertest.File(t, id+".jsonl"))
		conn := adaptertest.Open(t, builtIn(t, id), adapters.Instance{Conversation: piID, Env: env})
		events := adaptertest.Drain(t, conn, adapters.Want{}).Events
		for _, after := range []time.Duration{0, givenUpAfter} {
			recordedScreen(t, conn, id+"-ready", time.Now().Add(after))
		}
		events = append(events, adaptertest.Drain(t, conn, adapters.Want{}).Events...)
		if got := adaptertest.Story(events); !strings.HasPrefix(got, first) || !strings.HasSuffix(got, c.end) {
			t.Errorf("%s:\n%s", id, got)
		}
		if !slices.ContainsFunc(events, func(e bridge.Event) bool { return e.Spent == bridge.Spend{Input: 1200, Output: 34} }) {
			t.Errorf("%s: no call was counted", id)
		}
	}
}

func TestAFailedCallEndsTheTurnOnlyOnceTheCLIHasGivenUpEvenAcrossARestart(t *testing.T) {
	instance := adapters.Instance{Conversation: piID, Env: map[string]string{"HOME": t.TempDir()}}
	recorded, _, _ := strings.Cut(adaptertest.File(t, "pi.jsonl"), `{"type":"context_edit"`)
	adaptertest.Write(t, filepath.Join(instance.Env["HOME"], piFolder, piRecorded), recorded)
	instance.Cursor = adaptertest.Drain(t, adaptertest.Open(t, builtIn(t, "pi"), instance), adapters.Want{}).Cursor
	conn, now := adaptertest.Open(t, builtIn(t, "pi"), instance), time.Now()
	for i, screen := range []string{"ready", "retrying", "retrying", "ready", "ready", "ready"} {
		now = now.Add(time.Second)
		recordedScreen(t, conn, "pi-"+screen, now)
		events := adaptertest.Drain(t, conn, adapters.Want{}).Events
		if failed := len(events) == 1 && events[0].Kind == bridge.Failure && strings.HasPrefix(events[0].Text, "500"); failed != (i == 4) {
			t.Errorf("step %d: %+v", i, events)
		}
	}
}

func TestAPortableConversationIsMovedAndForked(t *testing.T) {
	pi, env := builtIn(t, "pi").(*adapter), map[string]string{"HOME": t.TempDir()}
	adaptertest.Write(t, filepath.Join(env["HOME"], piFolder, piRecorded), adaptertest.File(t, "pi.jsonl"))
	const dir = `/src/店 "a"`
	for range 2 {
		if err := pi.Move(piID, env, "", dir); err != nil {
			t.Fatal(err)
		}
	}
	spec := adapters.LaunchSpec{Dir: "/fork", Env: env}
	if err := pi.Fork(adapters.Parent{ID: piID, Env: env, Until: time.Date(2026, 12, 31, 1, 10, 25, 0, time.UTC)}, &spec); err != nil {
		t.Fatal(err)
	}
	listed, _ := pi.Conversations(env)
	dirs := map[string]string{}
	for c := range listed {
		dirs[c.ID] = c.Dir
	}
	moved, forked := pi.Transcript.find(env, piID), pi.Transcript.find(env, spec.Conversation)
	if !maps.Equal(dirs, map[string]string{piID: dir, spec.Conversation: "/fork"}) || len(moved) != 1 || !strings.Contains(moved[0].path, `/--src-店 "a"--/`) {
		t.Fatal(dirs, moved)
	}
	if fork, _ := os.ReadFile(forked[0].path); !strings.Contains(string(fork), "done it") || strings.Contains(string(fork), "grape") {
		t.Errorf("%s", fork)
	}
	if err := pi.Move("gone", env, "", dir); !errors.Is(err, adapters.ErrNoConversation) {
		t.Error(err)
	}
}

func TestALaunchAsksOutrightWritesItsFilesAndGoesBackToTheDefaults(t *testing.T) {
	env, run := map[string]string{"HOME": t.TempDir(), "COPILOT_CUSTOM_INSTRUCTIONS_DIRS": "/mine"}, t.TempDir()
	spec := adapters.LaunchSpec{Conversation: "ID", Env: env, RunDir: run, Instructions: "Be {files}.", Reset: true}
	launch, err := builtIn(t, "copilot").Launch(spec)
	written, _ := os.ReadFile(filepath.Join(run, "files/.github/instructions/botmux.instructions.md"))
	if err != nil || strings.Join(launch.Args, " ") != "-C . --resume=ID --mode interactive" || !slices.Equal(launch.Commands, []string{"/permissions manual"}) ||
		launch.Env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] != run+"/files,/mine" || !strings.HasSuffix(string(written), "Be {files}.\n") ||
		launch.Caveat != texts.ModelKept.With("GitHub Copilot CLI") {
		t.Errorf("%+v, %s, %v", launch, written, err)
	}
	adaptertest.Write(t, filepath.Join(env["HOME"], piFolder, "settings.json"), `{"defaultProvider": "a", "defaultModel": "b"}`)
	spec.Bypass = true
	if launch, _ := builtIn(t, "pi").Launch(spec); !strings.HasSuffix(strings.Join(launch.Args, " "), "--session ID --model a/b --thinking medium") {
		t.Errorf("%+v", launch)
	}
}

func TestPiecesAreWholeCharactersAndEndInNoLineBreak(t *testing.T) {
	text := strings.Repeat("中文😀\n\nab\n", 200) + " "
	for size := 100; size < 130; size++ {
		cut := pieces(text, size)
		if strings.Join(cut, "") != text || slices.ContainsFunc(cut, func(p string) bool {
			return len(p) > size || !utf8.ValidString(p) || strings.HasSuffix(p, "\n")
		}) {
			t.Fatalf("%d: %q", size, cut)
		}
	}
}

func TestKeysInACLIsOwnFilesAreLentAndStayOutside(t *testing.T) {
	const qwenProviders = `"modelProviders": {"openai": [{"id": "m", "baseUrl": "https://own", "envKey": "OWN", "generationConfig": {"customHeaders": {"A": "s3cret"}}}]}`
	for _, c := range []struct{ id, variable, file, content, url string }{
		{"qwen", "", ".qwen/settings.json", `{"env": {"OWN": "s3cret"}, ` + qwenProviders + `}`, "https://own"},
		{"qwen", "OWN", ".qwen/settings.json", `{` + qwenProviders + `}`, "https://own"},
		{"qwen", "", ".qwen/settings.json", `{"security": {"auth": {"apiKey": "s3cret", "baseUrl": "https://own"}}}`, "https://own"},
		{"qwen", "", ".qwen/.env", "export OPENAI_API_KEY=\"s3cret\"\r\nOPENAI_BASE_URL=https://own # mine\r\n", "https://own"},
		{"qwen", "OPENAI_API_KEY", ".qwen/settings.json", `{"security": {"auth": {"selectedType": "qwen-oauth"}}}`, ""},
		{"pi", "DEEPSEEK_API_KEY", "other", "", "https://api.deepseek.com"},
		{"pi", "", ".pi/agent/auth.json", `{"openai": {"type": "api_key", "key": "s3cret"}}`, "https://api.openai.com/v1"},
		{"pi", "OWN", ".pi/agent/models.json", `{"providers": {"a": {"baseUrl": "https://own", "apiKey": "$OWN", "models": [{"headers": {"A": "s3cret"}}]}}}`, "https://own"},
		{"pi", "", ".pi/agent/auth.json", `{"anthropic": {"type": "oauth", "access": "s3cret"}, "openai": {"key": "!pass show"}}`, ""},
		{"copilot", "COPILOT_GITHUB_TOKEN", "other", "", ""},
	} {
		env := map[string]string{"HOME": t.TempDir()}
		if c.variable != "" {
			env[c.variable] = "s3cret"
		}
		adaptertest.Write(t, filepath.Join(env["HOME"], c.file), c.content)
		got, err := builtIn(t, c.id).(adapters.Confinable).Confine(adapters.ConfineSpec{Env: env, Gateway: "http://gateway", Placeholder: "stand-in"})
		if (err == nil) != (c.url != "") {
			t.Errorf("%+v: %v", c, err)
		}
		if err != nil {
			continue
		}
		inside := string(adapters.JSON(got.Env)) + string(slices.Concat(slices.Collect(maps.Values(got.Files))...))
		if got.Models[0].URL != c.url || got.Models[0].Secret != "s3cret" || c.variable != "" && !slices.Contains(got.Withheld, c.variable) ||
			strings.Contains(inside, "s3cret") || !strings.Contains(inside, "stand-in") || !strings.Contains(inside, "http://gateway/0") {
			t.Errorf("%+v: %+v\n%s", c, got.Models, inside)
		}
	}
}
