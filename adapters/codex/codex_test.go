package codex

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/terminal"
)

const placeholder = "Ask Codex to do anything"

// install puts a transcript where Codex keeps it, and returns an instance that is on it.
func install(t testing.TB, home, transcript string) adapters.Instance {
	t.Helper()
	id := uuid.Must(uuid.NewV7()).String()
	if start := strings.Index(transcript, `"session_id":"`); start >= 0 {
		transcript = strings.ReplaceAll(transcript, transcript[start+14:][:len(id)], id)
	}
	path := filepath.Join(home, ".codex/sessions", time.Now().Format("2006/01/02"), "rollout-2026-01-01T00-00-00-"+id+".jsonl")
	adaptertest.Write(t, path, transcript)
	return adapters.Instance{PID: os.Getpid(), Dir: "/home/dev/code/demo", Conversation: id, Env: map[string]string{"HOME": home}}
}

func recorded(t testing.TB, name string) (adapters.Conn, adapters.Batch) {
	t.Helper()
	conn := adaptertest.Open(t, Adapter{}, install(t, t.TempDir(), adaptertest.File(t, name+".jsonl")))
	return conn, adaptertest.Drain(t, conn, adapters.Want{})
}

func TestRecordedTurnsEndAsTheyDid(t *testing.T) {
	for name, want := range map[string]string{
		"api-error-400":             "fail [e400] > failed mock failure 400",
		"compact-manual":            "hello one > answered Answer to: hello one\nafter compact > answered Answer to: after compact",
		"interrupt-during-text":     "first [slow] > stopped",
		"killed-mid-turn":           "first [slow] > open",
		"permission-denied-by-hook": "make it [esc] > [Shell touch made-720… failed] answered Tool finished.",
		"question-async":            "choose [tool reques… > [request_user_input_async done] answered Which colour? - Red - Blue Tool finished.\nBlue > answered Answer to: Blue",
		"simple-turn-all-records":   "tell me [slow] > answered Line 1 of the slow answer. Line 2 of the slo…",
		"subagent-parent":           "delegate [tool coll… > [spawn_agent done] answered Tool finished.",
		"tool-call":                 "make it [bash] > [Shell touch made-713… done] answered Tool finished.",
		"type-ahead-during-text":    "first [slow] > answered Answer to: second\nthird > answered Answer to: third",
		"type-ahead-with-tab":       "first [slow] > answered Line 1 of the slow answer. Line 2 of the slo…\nsecond > answered Answer to: second\nthird > answered Answer to: third",
	} {
		_, batch := recorded(t, name)
		if got := adaptertest.Story(batch.Events); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestScreensAreReadAsAPersonWould(t *testing.T) {
	for name, want := range map[string]adapters.Look{
		"startup-composer-before-ready": {},
		"shell-mode":                    {},
		"ready-after-turn":              {State: adapters.Ready, Output: "Answer to: hello one"},
		"queued":                        {State: adapters.Working, Draft: "[Pasted Content 3892 chars]", Folded: true, Output: "a"},
		"working-streaming": {State: adapters.Working, Output: "Line 1 of the slow answer. Line 2 of the slow answer.\n\n" +
			"Line 3 of the slow answer. Line 4 of the slow answer.\n\nLine 5 of the slow answer. Line 6 of the slow answer.\n" +
			"Line 7 of the slow answer."},
	} {
		conn, _ := recorded(t, "tool-call")
		got := conn.Look(adaptertest.Screen(adaptertest.File(t, "screen-"+name+".txt"), placeholder), time.Now())
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestInputBoxIsFoundWithoutItsRules(t *testing.T) {
	conn, _ := recorded(t, "tool-call")
	look := conn.Look(adaptertest.Screen("› hi\n\n• one\n\n\n› 1. a\n\n  b\n\n  GPT default · ~/demo\n"), time.Now())
	if look.State != adapters.Ready || look.Draft != "1. a\n\n  b" || look.Output != "one" {
		t.Errorf("%+v", look)
	}
}

func TestNoDialogIsTypedIntoAndOnlyHarmlessOnesAreSkipped(t *testing.T) {
	skip := []terminal.Key{terminal.Escape}
	for name, auto := range map[string][]terminal.Key{
		"dialog-update": skip, "dialog-hooks-need-review": skip, "dialog-trust-folder": nil, "dialog-sign-in": nil,
		"dialog-resume-directory": nil, "dialog-new-worktree-choice": nil, "status": nil, "model-picker": nil,
	} {
		conn, _ := recorded(t, "tool-call")
		look := conn.Look(adaptertest.Screen(adaptertest.File(t, "screen-"+name+".txt")), time.Now())
		if look.State != adapters.Blocked || look.Dialog.Kind != adapters.Unknown || !slices.Equal(look.Auto, auto) {
			t.Errorf("%s: %+v", name, look)
		}
	}
}

func TestRequestsShowWhatIsAsked(t *testing.T) {
	long := "touch a.txt && echo hello; echo \"two\nlines\"; echo " + strings.Repeat("x", 200)
	call := func(command string) string {
		source := quote("text(await tools.exec_command({cmd: " + quote(command) + "}))")
		return `{"payload":{"type":"custom_tool_call","call_id":"1","name":"exec","input":` + source + "}}\n"
	}
	for _, c := range []struct {
		screen, transcript string
		want               adapters.Dialog
	}{
		{"dialog-long-command", call(long), adapters.Dialog{Kind: adapters.Permission, Tool: "Shell", Detail: long, Language: "bash",
			Offers: []adapters.Offer{{Kind: adapters.OfferAlways, Covers: long}}}},
		{"plan", `{"payload":{"type":"item_completed","item":{"type":"Plan","text":"# Plan"}}}` + "\n", adapters.Dialog{Kind: adapters.Plan, Detail: "# Plan"}},
		{"dialog-question", adaptertest.File(t, "question-blocking-plan-mode.jsonl"), adapters.Dialog{Kind: adapters.Questions, Questions: []adapters.Question{
			{Text: "Which colour?", Options: []adapters.Option{{Label: "Red", Description: "Warm"}, {Label: "Blue", Description: "Cool"}}},
		}}},
	} {
		got := dialogOn(t, c.screen, c.transcript)
		if got.ID = ""; !cmp.Equal(c.want, got) {
			t.Errorf("%s: %s", c.screen, cmp.Diff(c.want, got))
		}
	}
	if other := dialogOn(t, "dialog-permission", call("ls")); !strings.Contains(other.Detail, "$ touch made-7204616.txt") {
		t.Errorf("the card must show the command on the screen, not the transcript's: %+v", other)
	}
}

func dialogOn(t *testing.T, screen, transcript string) adapters.Dialog {
	t.Helper()
	conn := adaptertest.Open(t, Adapter{}, install(t, t.TempDir(), transcript))
	adaptertest.Drain(t, conn, adapters.Want{})
	return conn.Look(adaptertest.Screen(adaptertest.File(t, "screen-"+screen+".txt")), time.Now()).Dialog
}

func TestTokenLeadsToItsRolloutAndNeverToASubagentsCopy(t *testing.T) {
	const token = "bmx-abcdefghij"
	home := t.TempDir()
	transcript := strings.ReplaceAll(adaptertest.File(t, "tool-call.jsonl"), "make it [bash]", token)
	instance := install(t, home, strings.Replace(transcript, `"thread_source":"user"`, `"thread_source":"subagent"`, 1))
	instance.Conversation = ""
	conn := adaptertest.Open(t, Adapter{}, instance)
	want := adapters.Want{Tokens: []string{token}}
	if events := adaptertest.Drain(t, conn, want).Events; len(events) > 0 {
		t.Fatalf("followed a subagent: %+v", events)
	}
	parent := install(t, home, transcript)
	events := adaptertest.Drain(t, conn, want).Events
	if len(events) == 0 || events[0].ID != parent.Conversation || !strings.HasSuffix(adaptertest.Story(events), "answered Tool finished.") {
		t.Errorf("%+v", events)
	}
}

func TestLaunchKeepsToItsOwnProcessAndTrustsNoHook(t *testing.T) {
	instance := install(t, t.TempDir(), "")
	spec := adapters.LaunchSpec{Dir: `/a "b"`, RunDir: t.TempDir(), Env: instance.Env, Conversation: instance.Conversation, Instructions: "x\n\"y\""}
	launch, err := Adapter{}.Launch(spec)
	line := strings.Join(launch.Args, " ")
	for _, part := range []string{
		"resume " + instance.Conversation, "--no-daemon", `projects={"/a \"b\""={trust_level="trusted"}}`, `developer_instructions="x\n\"y\""`,
	} {
		if err != nil || !strings.Contains(line, part) || strings.Contains(line, "dangerously") {
			t.Errorf("%v: %s should hold %s and bypass nothing", err, line, part)
		}
	}
	spec.Conversation = uuid.Must(uuid.NewV7()).String()
	if _, err := (Adapter{}).Launch(spec); !errors.Is(err, adapters.ErrNoConversation) {
		t.Errorf("resuming what is gone: %v", err)
	}
}

func TestHandoverWidensNothingAndRefusesTheSharedServer(t *testing.T) {
	narrowed := `{"type":"turn_context","payload":{"approval_policy":"on-request","sandbox_policy":{"type":"read-only"}}}` + "\n"
	for _, c := range []struct {
		argv, transcript string
		want             *adapters.Handover
	}{
		{"codex", "", nil},
		{"codex --no-daemon --remote ws://127.0.0.1:1", "", nil},
		{"codex --no-daemon --yolo", "", &adapters.Handover{Bypass: true}},
		{"codex --no-daemon -s read-only -a never", "", &adapters.Handover{Carried: []string{"-s", "read-only", "-a", "never"}}},
		{"codex --no-daemon --yolo", narrowed, &adapters.Handover{Carried: []string{"--sandbox", "read-only"}}},
	} {
		conn := adaptertest.Open(t, Adapter{}, install(t, t.TempDir(), c.transcript))
		adaptertest.Drain(t, conn, adapters.Want{})
		got, err := conn.Handover(strings.Fields(c.argv))
		if (err != nil) != (c.want == nil) || err == nil && !cmp.Equal(*c.want, got) {
			t.Errorf("%s: %+v, %v", c.argv, got, err)
		}
	}
}

func FuzzTranscript(f *testing.F) { adaptertest.FuzzParse(f, parse) }

func FuzzScreen(f *testing.F) {
	conn, _ := recorded(f, "question-blocking-plan-mode")
	adaptertest.FuzzLook(f, conn)
}

func TestAForkHasNoPartOfALaterPrompt(t *testing.T) {
	dir := t.TempDir()
	parent, fork := filepath.Join(dir, "parent"), filepath.Join(dir, "fork")
	adaptertest.Write(t, parent, adaptertest.File(t, "api-error-400.jsonl"))
	begun := adapters.FirstRecord[record](parent).Timestamp
	if err := (adapters.Parent{ID: "a", Until: begun}).CopyAs(parent, fork, "b", parseStarts); err != nil {
		t.Fatal(err)
	}
	if copied, _ := os.ReadFile(fork); strings.Count(string(copied), "\n") != 1 {
		t.Errorf("the fork has more than the conversation's header:\n%s", copied)
	}
}
