package voice

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"botmux/assets/texts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/sessions"
	"botmux/lark/sim"
	"botmux/store/config"
	"botmux/terminal/process"
)

const key = "sk-9f8e7d6c5b4a"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// world has an endpoint that hears the audio's own bytes, or fails as they say.
type world struct {
	*featuretest.World
	url       string
	asked     atomic.Int32
	elsewhere atomic.Int32 // requests to where it redirects
	gate      chan struct{}
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{gate: make(chan struct{})}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.World, w.url = featuretest.New(t, Feature, sessions.Feature), server.URL
	w.use(SpeechToText{URL: server.URL + "/v1", APIKey: key, Language: "zh"})
	w.Start()
	return w
}

func (w *world) use(s SpeechToText) {
	w.Change(w.Claude, func(b *config.Bot) { b.Further, b.LaunchShell = []any{&Settings{s}}, "/bin/sh" })
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/audio/transcriptions" {
		w.elsewhere.Add(1)
		return
	}
	count := w.asked.Add(1)
	file, header, err := r.FormFile("file")
	if err != nil || header.Filename != "voice.ogg" || r.FormValue("model") != defaultModel || r.FormValue("language") != "zh" || r.Header.Get("Authorization") != "Bearer "+key {
		http.Error(out, "malformed", http.StatusTeapot)
		return
	}
	audio, _ := io.ReadAll(file)
	_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
	words := string(audio)
	switch status, _ := strconv.Atoi(words); {
	case status != 0:
		out.Header().Set("Location", "/elsewhere")
		http.Error(out, "no use for "+key[:9]+"…", status)
		return
	case words == "a page":
		_, _ = io.WriteString(out, "<html>Sign in</html>")
		return
	case words == "second try" && count == 1:
		http.Error(out, "busy", http.StatusServiceUnavailable)
		return
	case strings.HasPrefix(words, "slow"):
		select {
		case <-w.gate:
		case <-r.Context().Done():
		}
	}
	_ = json.NewEncoder(out).Encode(map[string]string{"text": words})
}

// speak sends three seconds of audio by direct message, in the topic of to if that is set.
func (w *world) speak(from *sim.Account, to sim.Message, audio string) sim.Message {
	return w.Send(sim.Draft{From: from, Chat: w.DM(from, w.Claude), ReplyTo: to.ID, InThread: to.ID != "", Content: sim.Voice([]byte(audio), 3*time.Second)})
}

func spoken(words string) string { return texts.PromptSpoken.En + "\n" + words }

func (w *world) expectRefusal(m sim.Message, seconds int, why texts.Text) {
	w.T.Helper()
	name := texts.VoiceMessage.With(m.Created.UTC().Format(time.TimeOnly), seconds)
	w.Wait(sim.Under(m), sim.Containing(texts.MessageNotRun.With(name, why).En))
}

func (w *world) expectNoAudioOrKeyLeft() {
	w.T.Helper()
	if left, _ := filepath.Glob(filepath.Join(w.Set.Home.AttachmentsDir(), "*", "*.ogg")); len(left) > 0 {
		w.T.Errorf("audio was left in %v", left)
	}
	if said := w.Logged() + fmt.Sprint(w.Messages()); strings.Contains(said, key[3:9]) || len(w.Messages(sim.Containing(key[3:9]))) > 0 {
		w.T.Errorf("the key shows in:\n%s", said)
	}
}

func TestWhatWasHeardIsShownAndIsAPromptEvenIfItSoundsLikeACommand(t *testing.T) {
	w := newWorld(t)
	first := w.speak(w.Ann, sim.Message{}, "second try")
	if input := w.Input(w.Claude, first); input.Title != "second try" || input.Context != "" || len(input.Files) != 0 {
		t.Errorf("submitted %+v", input)
	}
	w.Wait(sim.Under(first), sim.Containing(texts.VoiceHeard.With("second try").En))
	w.speak(w.Ann, first, "/close")
	if input := w.Input(w.Claude, w.speak(w.Ann, first, " /clear\r\n")); input.Command {
		t.Error("speech became a command of the CLI's")
	}
	w.speak(w.Ann, first, `叫 <at user_id="all">大家</at> 来`)
	w.ExpectTexts(spoken("second try"), spoken("/close"), spoken("/clear"), spoken(`叫 <at user_id="all">大家</at> 来`))
	if shown := w.Wait(sim.FromBot, sim.Containing("大家")); strings.Contains(shown.Content, "<at ") || len(shown.Mentions) > 0 {
		t.Errorf("speech became a mention: %s", shown.Content)
	}
	w.expectNoAudioOrKeyLeft()
}

func TestAVoiceMessageKeepsItsPlaceAndRunsOnceAcrossARestart(t *testing.T) {
	w := newWorld(t)
	opener := w.speak(w.Ann, sim.Message{}, "slow words")
	w.Reply(w.Ann, opener, "typed behind")
	w.Follow(w.Ann, opener, "/status", texts.NoSessionHere.En)
	shown := w.Wait(sim.Under(opener), sim.Titled(texts.VoiceTitle.En))
	w.Stop()
	close(w.gate)
	w.Start()
	w.ExpectTexts(spoken("slow words"), "typed behind")
	heard := sim.Containing(texts.VoiceHeard.With("slow words").En)
	if w.Wait(sim.Is(shown), heard); len(w.Messages(heard)) != 1 {
		t.Errorf("what was heard is shown more than once:\n%s", w.Dump())
	}
}

func TestStopAndRecallEndATranscription(t *testing.T) {
	w := newWorld(t)
	stopped, recalled := w.speak(w.Ann, sim.Message{}, "slow one"), w.speak(w.Ann, sim.Message{}, "slow two")
	w.Eventually("both to reach the endpoint", func() bool { return w.asked.Load() == 2 })
	w.Reply(w.Ann, stopped, "/stop")
	w.expectRefusal(stopped, 3, texts.BecauseHalted)
	w.Must(w.Recall(recalled.ID))
	w.Reply(w.Ann, stopped, "typed instead")
	if w.ExpectTexts("typed instead"); w.asked.Load() != 2 {
		t.Error("a message that was stopped was transcribed for the text behind it")
	}
	w.expectNoAudioOrKeyLeft()
}

func TestEachFailureGetsANoticeThatNamesTheMessageAndStartsNoTurn(t *testing.T) {
	w := newWorld(t)
	sent := map[*sim.Message]texts.Text{}
	for audio, why := range map[string]texts.Text{
		"": silent, " 。": silent, "[BLANK_AUDIO] (wind blowing)": silent, "a page": noTranscript,
		"400": refused.With(400), "500": refused.With(500), "401": keyRefused.With(401), "302": redirected.With(302), "307": redirected.With(307),
	} {
		sent[new(w.speak(w.Ann, sim.Message{}, audio))] = why
	}
	for m, why := range sent {
		w.expectRefusal(*m, 3, why)
	}
	if asked, elsewhere := w.asked.Load(), w.elsewhere.Load(); asked != 7+mostTries || elsewhere != 0 {
		t.Errorf("the endpoint was asked %d times, and another address %d times", asked, elsewhere)
	}
	w.use(SpeechToText{URL: w.url, APIKey: key, Language: "zh", TimeoutSeconds: 1})
	w.expectRefusal(w.speak(w.Ann, sim.Message{}, "slow"), 3, timedOut.With(1))
	gone := httptest.NewServer(w)
	gone.Close()
	w.use(SpeechToText{URL: gone.URL + "?key=" + key})
	w.expectRefusal(w.speak(w.Ann, sim.Message{}, "hello"), 3, unreachable)
	w.ExpectTexts()
	w.expectNoAudioOrKeyLeft()
}

func TestAudioIsNotEvenDownloadedIfItWillNotBeHeard(t *testing.T) {
	w := newWorld(t)
	w.Inject(sim.Fault{API: sim.Download, Stall: true})
	w.speak(w.Bob, sim.Message{}, "a stranger's")
	long := w.Send(sim.Draft{From: w.Ann, Chat: w.DM(w.Ann, w.Claude), Content: sim.Voice([]byte("on and on"), 601*time.Second)})
	w.expectRefusal(long, 601, tooLong.With(defaultMaxSeconds))
	w.use(SpeechToText{})
	w.expectRefusal(w.speak(w.Ann, sim.Message{}, "hello"), 3, turnedOff)
	if w.ExpectTexts(); w.asked.Load() != 0 || len(w.Messages(sim.FromBot)) != 2 {
		t.Errorf("the endpoint was asked %d times:\n%s", w.asked.Load(), w.Dump())
	}
}

func TestWhereAMentionIsNeededAReplyHasAVoiceMessageHeardUnlessItIsAStrangers(t *testing.T) {
	w := newWorld(t)
	say := func(from *sim.Account, chat *sim.Chat, audio string) sim.Message {
		return w.Send(sim.Draft{From: from, Chat: chat, Content: sim.Voice([]byte(audio), time.Second)})
	}
	hers, his, opener := say(w.Ann, w.Group, "fix the build"), say(w.Bob, w.Group, "not for the bot"), say(w.Ann, w.Topics, "and the docs")
	if w.ExpectTexts(); w.asked.Load() != 0 {
		t.Fatal("audio that was not for the bot was transcribed")
	}
	w.Contains(w.Input(w.Claude, w.Quote(w.Ann, hers, "@Claude do this")).Context, spoken("fix the build"))
	w.Wait(sim.In(w.Group), sim.Containing(texts.VoiceHeard.With("fix the build").En))
	w.Contains(w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude do this")).Context, spoken("and the docs"))
	if w.Contains(w.Input(w.Claude, w.Quote(w.Ann, his, "@Claude and this")).Context, "audio.opus"); w.asked.Load() != 2 {
		t.Errorf("the endpoint was asked %d times", w.asked.Load())
	}
}

func TestALocalCommandGetsTheFileAndNoSecret(t *testing.T) {
	w := newWorld(t)
	w.Set.Home.Env["LARK_APP_SECRET"], w.Set.Home.Env["OWN"] = "secret", "own"
	script := func(text string) []string { return []string{"sh", "-c", text, "sh", fileMark} }
	for want, command := range map[string][]string{
		"hello $(id)":     {"cat"},
		"hello":           {"head -c 5"},
		"own hello $(id)": script(`echo "$OWN" $LARK_APP_SECRET; echo loading >&2; cat "$1"`),
	} {
		w.use(SpeechToText{Command: command})
		if got := w.Input(w.Claude, w.speak(w.Ann, sim.Message{}, "hello $(id)")).Text; got != spoken(want) {
			t.Errorf("%q gave %q", command, got)
		}
	}
	child := filepath.Join(t.TempDir(), "child")
	for why, s := range map[texts.Text]SpeechToText{
		missingCommand:        {Command: []string{"~/no such program", "-x"}},
		commandFailed:         {Command: script("echo half; echo no model >&2; exit 3")},
		silent:                {Command: script("true")},
		tooMuchText.With(128): {Command: script("yes | head -c 200000")},
		timedOut.With(2):      {Command: script("sleep 600 & echo $! >'" + child + "'; wait"), TimeoutSeconds: 2},
	} {
		w.use(s)
		w.expectRefusal(w.speak(w.Ann, sim.Message{}, "hello"), 3, why)
	}
	w.Contains(w.Logged(), "no model")
	noted, _ := os.ReadFile(child)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(noted)))
	w.Eventually("the command's child to end", func() bool { id, err := process.Identify(pid); return err != nil || !id.Alive() })
	w.expectNoAudioOrKeyLeft()
}

func TestSettingsThatCannotWorkAreRefusedWithoutShowingTheKey(t *testing.T) {
	for fields, want := range map[string]string{
		`"url": "HTTPS://stt.test/", "apiKey": " KEY "`:                "https://stt.test/v1/audio/transcriptions",
		`"url": "http://stt.test:81/openai/v1/"`:                       "http://stt.test:81/openai/v1/audio/transcriptions",
		`"url": "https://stt.test/audio/transcriptions?api-version=1"`: "https://stt.test/audio/transcriptions?api-version=1",
		`"url": "KEY"`:    "must be an address",
		`"apiKey": "KEY"`: `add its "url"`,
		`"url": "https://stt.test", "command": "cat"`:       "keep one",
		`"url": "https://stt.test", "apiKey": "Bearer KEY"`: "copy it again",
		`"command": ""`: "must begin with a program",
	} {
		home := config.Home{Dir: t.TempDir()}
		entry := `{"larkAppId": "cli_a", "larkAppSecret": "s", "speechToText": {` + strings.ReplaceAll(fields, "KEY", key) + `}}`
		if err := os.WriteFile(home.BotsFile(), []byte(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := config.Load(home, Settings{})
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(loaded.Refused, loaded.Warnings)
		if len(loaded.Bots) == 1 {
			got += config.Of[Settings](loaded.Bots[0]).SpeechToText.endpoint().String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, key) {
			t.Errorf("%s: %s", fields, got)
		}
	}
}
