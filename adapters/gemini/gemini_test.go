package gemini

import (
	"errors"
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
)

const conversation = "22222222-2222-4222-8222-222222222222"

func chatFile(home, minute string) string {
	return filepath.Join(home, ".gemini/tmp/proj/chats/session-2026-12-25T04-"+minute+"-22222222.jsonl")
}

// install puts a conversation, with these records after its start, where Gemini keeps it.
func install(t testing.TB, records string) adapters.Instance {
	t.Helper()
	home := t.TempDir()
	adaptertest.Write(t, filepath.Join(home, ".gemini/projects.json"), "{\n  \"projects\": {\n    \"/proj\": \"proj\"\n  }\n}")
	adaptertest.Write(t, chatFile(home, "02"), adaptertest.File(t, "startup.jsonl")+records)
	return adapters.Instance{Dir: "/proj", Conversation: conversation, Env: map[string]string{"HOME": home}}
}

func read(t testing.TB, records string) (adapters.Conn, []bridge.Event) {
	t.Helper()
	conn := adaptertest.Open(t, Adapter{}, install(t, records))
	return conn, adaptertest.Drain(t, conn, adapters.Want{}).Events
}

func look(t testing.TB, conn adapters.Conn, name string) adapters.Look {
	t.Helper()
	return conn.Look(adaptertest.Screen(adaptertest.File(t, "screen-"+name+".txt")), time.Now())
}

// An open turn is one whose end only the screen tells.
func TestRecordedTurnsEndAsTheyDid(t *testing.T) {
	for name, want := range map[string]string{
		"error-400":         "MK_E400 > failed mock failure 400",
		"interrupt-tool":    "MK_SLEEP interrupt … > [Shell sleep 6; echo … failed] stopped\nqueued one > open ANSWER bytes=10 head=\"queued one\"",
		"permission-denied": "MK_TOOL deny me > [Shell touch made.txt… failed] stopped",
		"prefix-at":         "see @note.txt and @… > open ANSWER bytes=23 head=\"\\n--- End of content -…",
		"question":          "MK_ASK > [Ask User done] open The tool has finished.",
		"resume":            "first word > answered ANSWER bytes=10 head=\"first word\"\nMK_TOOL deny me > [Shell touch made.txt… failed] stopped\nafter resume > open ANSWER bytes=12 head=\"after resume\"",
		"tool":              "please MK_TOOL > [Shell touch made.txt… done] open The tool has finished.",
		"type-ahead":        "first MK_SLOW > answered word0 word1 word2 word3 word4 word5 word6 wo…\nsecond queued thir… > open ANSWER bytes=27 head=\"second queued\\n\\nthird…",
	} {
		_, events := read(t, adaptertest.File(t, name+".jsonl"))
		if got := adaptertest.Story(events); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestWhatIsRecordedASecondTimeIsNoNews(t *testing.T) {
	_, events := read(t, `{"id":"1","type":"user","content":[{"text":"<state_snapshot>bmx-abcdefghij</state_snapshot>"}]}
{"id":"2","type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}
{"id":"kept","type":"user","content":[{"text":"an old prompt"}]}
{"$patch":{"removeIds":["0"]}}
{"id":"new","type":"user","content":[{"text":"a new prompt"}]}
{"id":"3","type":"gemini","content":"hi","tokens":null}
{"id":"3","type":"gemini","content":"hi","tokens":{"total":5}}
`)
	if want := []bridge.Event{{Kind: bridge.Compacted}, {Kind: bridge.Prompt, Text: "a new prompt"}, {Kind: bridge.Said, ID: "3", Text: "hi"}, {Kind: bridge.Usage, Tokens: 5, Call: "3"}}; !cmp.Equal(want, events) {
		t.Error(cmp.Diff(want, events))
	}
}

func TestScreensAreReadAsAPersonWould(t *testing.T) {
	for name, want := range map[string]adapters.Look{
		"shell-mode":         {},
		"idle-after-tool":    {State: adapters.Ready, Output: "I will run a command.\n\nThe tool has finished."},
		"working":            {State: adapters.Working, Output: "a b"},
		"working-with-queue": {State: adapters.Working, Output: "word0 word1 word2 word3 word4 word5"},
		"retry-429":          {State: adapters.Working, Retry: bridge.Retry{Attempt: 3, Of: 10, Cause: "Rate limit reached."}},
		"enter-swallowed":    {State: adapters.Ready, Draft: "delay 0.05\n   第二行", Output: `ANSWER bytes=20 head="delay 0.05\\n第二行"`},
	} {
		conn, _ := read(t, "")
		if diff := cmp.Diff(want, look(t, conn, name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDialogsShowWhatIsAsked(t *testing.T) {
	asking := func(name string) string { // a recording up to the moment of its dialog
		text := adaptertest.File(t, name+".jsonl")
		at := strings.Index(text, `"scheduled"`)
		return text[:at+strings.Index(text[at:], "\n")+1]
	}
	const write = `{"id":"1","type":"gemini","toolCalls":[{"name":"write_file","displayName":"WriteFile","status":"scheduled","args":{"file_path":"a.txt","content":"one\ntwo\n"}}]}` + "\n"
	for _, c := range []struct {
		screen, records string
		want            adapters.Dialog
	}{
		{"permission", asking("permission-denied"), adapters.Dialog{Kind: adapters.Permission, Tool: "Shell", Detail: "touch made.txt && echo tool-ok", Language: "bash",
			Offers: []adapters.Offer{{Kind: adapters.OfferAlways, Covers: "touch *, echo *", Key: "2"}}}},
		{"edit", write, adapters.Dialog{Kind: adapters.Permission, Tool: "WriteFile", Detail: "--- /dev/null\n+++ a.txt\n@@ -0,0 +1,2 @@\n+one\n+two", Language: "diff",
			Offers: []adapters.Offer{{Kind: adapters.OfferEdits, Key: "2"}}}},
		{"permission", write, adapters.Dialog{Kind: adapters.Permission, Tool: "Shell", Detail: "? Shell  touch made.txt && echo tool-ok\n" +
			"╭" + strings.Repeat("─", 24) + "╮\n│ touch made.txt && echo tool-ok\n╰" + strings.Repeat("─", 24) + "╯\nAllow execution of [Shell]?",
			Offers: []adapters.Offer{{Kind: adapters.OfferAlways, Key: "2"}}}},
		{"question", asking("question"), adapters.Dialog{Kind: adapters.Questions, Questions: []adapters.Question{
			{Text: "Which colour?", Options: []adapters.Option{{Label: "Red", Description: "warm"}, {Label: "Blue", Description: "cool"}}},
		}}},
	} {
		conn, _ := read(t, c.records)
		got := look(t, conn, c.screen).Dialog
		if got.ID = ""; !cmp.Equal(c.want, got) {
			t.Errorf("%s: %s", c.screen, cmp.Diff(c.want, got))
		}
	}
	for _, name := range []string{"first-run-auth", "model-picker"} {
		conn, _ := read(t, "")
		if got := look(t, conn, name); got.State != adapters.Blocked || got.Dialog.Kind != adapters.Unknown || got.Auto != nil {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestResumeIsNotTypedIntoBeforeItsHistoryHasLoaded(t *testing.T) {
	instance := install(t, "")
	instance.Started = time.Now().Add(-time.Second)
	home := instance.Env["HOME"]
	touch := func(at time.Time) {
		if err := os.Chtimes(chatFile(home, "02"), at, at); err != nil {
			t.Fatal(err)
		}
	}
	touch(instance.Started.Add(-time.Hour))
	adaptertest.Write(t, chatFile(home, "59"), adaptertest.File(t, "startup.jsonl")) // the stub that comes first
	conn := adaptertest.Open(t, Adapter{}, instance)
	if got := look(t, conn, "idle-after-tool"); got.State != adapters.Unrecognized {
		t.Errorf("before: %+v", got)
	}
	touch(time.Now())
	if got := look(t, conn, "idle-after-tool"); got.State != adapters.Ready {
		t.Errorf("after: %+v", got)
	}
}

func TestLaunchResumesWithNoPromptAndOnlyInTheSameDirectory(t *testing.T) {
	spec := adapters.LaunchSpec{Dir: "/proj", Conversation: conversation, Env: install(t, "").Env, Instructions: "hello"}
	launch, err := Adapter{}.Launch(spec)
	if err != nil || !slices.Equal(launch.Args, []string{"--resume", conversation, "--skip-trust"}) || launch.Env["GEMINI_CLI_TRUST_WORKSPACE"] != "" {
		t.Errorf("%+v, %v", launch, err)
	}
	spec.Dir = "/other"
	if _, err := (Adapter{}).Launch(spec); !errors.Is(err, adapters.ErrNoConversation) {
		t.Errorf("from another directory: %v", err)
	}
}

func TestHandoverKeepsYOLOOnlyWhileItIsOn(t *testing.T) {
	for screen, bypass := range map[string]bool{"enter-swallowed": true, "working": false} {
		conn, _ := read(t, "")
		look(t, conn, screen)
		got, err := conn.Handover([]string{"gemini", "--yolo", "--sandbox"})
		if err != nil || got.Bypass != bypass || !slices.Equal(got.Carried, []string{"--sandbox"}) {
			t.Errorf("%s: %+v, %v", screen, got, err)
		}
	}
}

func FuzzTranscript(f *testing.F) { adaptertest.FuzzParse(f, parse) }

func FuzzScreen(f *testing.F) {
	conn, _ := read(f, adaptertest.File(f, "question.jsonl"))
	adaptertest.FuzzLook(f, conn)
}
