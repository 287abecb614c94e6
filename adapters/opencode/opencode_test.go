package opencode

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
)

// replay rebuilds the first conversation in recorded events as the API would
// list it, and reads it after every stride events, from a stored cursor each time.
func replay(recording string, stride int) (events []bridge.Event) {
	var messages []message
	var cursor json.RawMessage
	lines := strings.Split(recording, "\n")
	for n, line := range lines {
		var event struct {
			Type       string
			Properties struct {
				Info info
				Part struct {
					part
					MessageID string
				}
			}
		}
		_ = json.Unmarshal([]byte(line), &event)
		p := event.Properties
		i := slices.IndexFunc(messages, func(m message) bool { return m.Info.ID == p.Info.ID+p.Part.MessageID })
		switch {
		case event.Type == "message.updated" && i >= 0:
			messages[i].Info = p.Info
		case event.Type == "message.updated" && (messages == nil || messages[0].Info.SessionID == p.Info.SessionID):
			messages = append(messages, message{Info: p.Info})
		case event.Type == "message.part.updated" && i >= 0:
			if j := slices.IndexFunc(messages[i].Parts, func(old part) bool { return old.ID == p.Part.ID }); j >= 0 {
				messages[i].Parts[j] = p.Part.part
			} else {
				messages[i].Parts = append(messages[i].Parts, p.Part.part)
			}
		}
		if n%stride == 0 || n == len(lines)-1 {
			h := resume(adapters.Instance{Cursor: cursor})
			batch, _ := h.batch(h.take(messages))
			events, cursor = append(events, batch.Events...), batch.Cursor
		}
	}
	return events
}

func TestRecordedTurnsEndAsTheyDidHoweverOftenTheyAreRead(t *testing.T) {
	for name, want := range map[string]string{
		"error-400":           "MK_E400 > failed mock failure 400",
		"interrupt":           "MK_SLOW interrupt > stopped",
		"permission-rejected": "MK_TOOL > [bash touch made.txt… failed] open",
		"subagent":            "MK_TASK > [task child job done] answered The tool has finished.",
		"tool-permission":     "please MK_TOOL > [bash touch made.txt… done] answered The tool has finished.",
		"type-ahead":          "first MK_SLOW > answered word0 word1 word2 word3 word4 word5 word6 wo…\nsecond queued > answered ANSWER bytes=12 head=\"third queued\"",
	} {
		for _, stride := range []int{1, 3, 1000} {
			if got := adaptertest.Story(replay(adaptertest.File(t, name+".jsonl"), stride)); got != want {
				t.Errorf("%s, read every %d events:\n%s\nwant\n%s", name, stride, got, want)
			}
		}
	}
}

func TestFeedStreamsTheAnswerAndNotTheReasoning(t *testing.T) {
	f := feed{wake: func() {}}
	f.hear([]byte(`{"type":"message.part.updated","properties":{"part":{"id":"r","type":"reasoning","time":{"start":1}}}}`))
	f.hear([]byte(`{"type":"message.part.delta","properties":{"partID":"r","delta":"hmm"}}`))
	for line := range strings.Lines(adaptertest.File(t, "tool-permission.jsonl")) {
		f.hear([]byte(line))
	}
	var streamed string
	for _, d := range f.take().deltas {
		streamed += d.text
	}
	if want := "I will run a command.\n\nThe tool has finished.\n\n"; streamed != want {
		t.Errorf("%q", streamed)
	}
}

func TestScreensAreReadAsAPersonWould(t *testing.T) {
	type seen struct {
		State         adapters.State
		Draft         string
		Home, Request bool
	}
	for name, want := range map[string]seen{
		"ready":                  {State: adapters.Ready, Home: true},
		"empty-session":          {State: adapters.Ready},
		"idle":                   {State: adapters.Ready},
		"slash-popup-eats-enter": {State: adapters.Ready, Draft: "/nosuch"},
		"retry-429":              {State: adapters.Working},
		"working-with-queue":     {State: adapters.Working},
		"working-with-draft":     {State: adapters.Working, Draft: "draft\n  two"},
		"permission":             {State: adapters.Blocked, Request: true},
		"question":               {State: adapters.Blocked, Request: true},
		"shell-mode":             {},
	} {
		v := read(adaptertest.Screen(adaptertest.File(t, "screen-"+name+".txt")).Lines)
		if diff := cmp.Diff(want, seen{v.State, v.Draft, v.home, v.request}); diff != "" || v.offered != "" {
			t.Errorf("%s: offers %q: %s", name, v.offered, diff)
		}
	}
	if v := read(adaptertest.Screen(adaptertest.File(t, "screen-working-with-draft.txt")).Lines); v.Output != "hi\n\n← Write a.txt\n\na b" {
		t.Errorf("the output must leave out the sidebar: %q", v.Output)
	}
}

func launch(t *testing.T, spec adapters.LaunchSpec) (adapters.Launch, map[string]any) {
	t.Helper()
	spec.RunDir = t.TempDir()
	launched, err := Adapter{}.Launch(spec)
	if err != nil {
		t.Fatal(err)
	}
	var config map[string]any
	if err := json.Unmarshal([]byte(launched.Env[configVariable]), &config); err != nil {
		t.Fatal(err)
	}
	if file, err := os.Stat(filepath.Join(spec.RunDir, accessFile)); err != nil || file.Mode().Perm() != 0o600 {
		t.Fatalf("the password's file: %v, %v", file, err)
	}
	return launched, config
}

func TestLaunchGuardsTheAPIAndKeepsTheUsersConfiguration(t *testing.T) {
	spec := adapters.LaunchSpec{Dir: t.TempDir(), Env: map[string]string{"HOME": t.TempDir(), configVariable: `{"instructions":["mine.md"]}`}}
	launched, config := launch(t, spec)
	password := launched.Env["OPENCODE_SERVER_PASSWORD"]
	if len(password) < 20 || strings.Contains(strings.Join(launched.Args, " "), password) || slices.Contains(launched.Args, "--auto") {
		t.Errorf("%+v", launched)
	}
	if instructions := config["instructions"].([]any); len(instructions) != 2 || instructions[0] != "mine.md" || config["permission"] == nil {
		t.Errorf("%v", config)
	}
	adaptertest.Write(t, filepath.Join(spec.Dir, "opencode.jsonc"), "// mine\n"+`{"permission": {"bash": "deny"}}`)
	if _, config := launch(t, spec); config["permission"].(map[string]any)["bash*"] != nil {
		t.Errorf("the user's deny must not become an ask: %v", config)
	}
}

func FuzzMessages(f *testing.F) {
	adaptertest.FuzzParse(f, func(line []byte) []bridge.Event {
		(&feed{wake: func() {}}).hear(line)
		var messages []message
		_ = json.Unmarshal(line, &messages)
		return (&history{}).take(messages)
	})
}

func FuzzScreen(f *testing.F) {
	adaptertest.FuzzLook(f, adaptertest.Open(f, Adapter{}, adapters.Instance{}))
}
