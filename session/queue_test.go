package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
)

func transcript(rig *sessiontest.Rig, chat *sessiontest.Chat) string {
	paths, _ := filepath.Glob(filepath.Join(rig.Home, "scripted", "projects", "*", chat.Info().Conversation+".jsonl"))
	if len(paths) == 0 {
		return ""
	}
	content, _ := os.ReadFile(paths[0])
	return string(content)
}

// queueBehindATurn begins a turn that lasts until the gate "turn" is released, and has the CLI queue the messages.
func queueBehindATurn(t *testing.T, rig *sessiontest.Rig, chat *sessiontest.Chat, messages ...string) (running string, queued []string) {
	t.Helper()
	running = chat.Say("remember the walrus [[wait turn]] [[say first]]")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "turn"))
	for _, text := range messages {
		queued = append(queued, chat.Say(text))
	}
	chat.Until("the CLI to queue them", func() bool { return strings.Count(transcript(rig, chat), `"enqueue"`) == len(messages) })
	return running, queued
}

func TestWhatACLIHadOnlyQueuedRunsInOrderHoweverItEnds(t *testing.T) {
	for name, end := range map[string]func(*sessiontest.Rig, *sessiontest.Chat){
		"restart":   func(_ *sessiontest.Rig, chat *sessiontest.Chat) { chat.Do(session.Restart{}) },
		"kill":      func(_ *sessiontest.Rig, chat *sessiontest.Chat) { _ = syscall.Kill(chat.Info().PID, syscall.SIGKILL) },
		"lost tmux": func(rig *sessiontest.Rig, _ *sessiontest.Chat) { rig.Tmux.Run(t, "kill-server") },
	} {
		t.Run(name, func(t *testing.T) {
			rig, chat := start(t, "")
			running, queued := queueBehindATurn(t, rig, chat, "[[say second]]", "[[say third]]")
			end(rig, chat)
			notice := chat.Notice(running)
			expectIn(t, notice.Words().En, "remember the walrus")
			expect(t, "messages cut off", len(notice.To), 1)
			expect(t, "the answers", chat.Answer(queued[0])+" "+chat.Answer(queued[1]), "second third")
		})
	}
}

func TestAChangeOfWorkspaceCutsNothingOffAndAppliesToTheNextMessage(t *testing.T) {
	rig, chat := start(t, "")
	running, queued := queueBehindATurn(t, rig, chat, "[[say second]]")
	elsewhere := t.TempDir()
	chat.Do(session.Reconfigure(func(w *session.Workspace) { w.Dir = elsewhere }))
	after := chat.Say("[[run pwd]]")
	expect(t, "the directory during the turn", chat.Info().Dir, rig.Dir)
	rig.Model.Release("turn")
	expect(t, "the answers", chat.Answer(running)+" "+chat.Answer(queued[0]), "first second")
	expectIn(t, chat.Answer(after), elsewhere)
}

func TestARecallAnEditAndARevocationReachTheCLIsOwnQueue(t *testing.T) {
	rig, chat := start(t, "")
	running, queued := queueBehindATurn(t, rig, chat, "rm -rf [[say recalled]]", "[[say as sent]]")
	chat.Do(session.Withdraw{Ref: queued[0]})
	expect(t, "the notice", chat.Notice(queued[0]).Text, texts.Withdrawn)
	chat.Do(session.Edit{Ref: queued[1], Input: session.Input{Text: "[[wait edited]] [[say as edited]]"}})
	chat.Do(session.Withdraw{Ref: running})
	sessiontest.Await(chat, func(n session.Notice) bool { return strings.HasPrefix(n.Text.En, "Recalled too late") })
	chat.Until("the edit to be queued", func() bool { return strings.Contains(transcript(rig, chat), "as edited") })
	rig.Model.Release("turn")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "edited"))

	revoked := chat.Say("rm -rf [[say revoked]]")
	chat.Until("it to be queued", func() bool { return strings.Contains(transcript(rig, chat), "say revoked") })
	chat.Do(session.WithdrawFrom{Sender: "ou_ann"})
	expect(t, "the notice", chat.Notice(revoked).Text, texts.SenderRevoked)
	rig.Model.Release("edited")
	expect(t, "the edited message's answer", chat.Answer(queued[1]), "as edited")
	chat.Answer(chat.Say("[[say last]]"))
	expect(t, "the model saw what was taken back", lastRequest(rig).Contains("rm -rf") || lastRequest(rig).Contains("as sent"), false)
}

func TestARefusedPromptGetsTheHooksReasonAndNoOtherAnswer(t *testing.T) {
	rig, chat := start(t, "refuse=secret")
	refused, next := chat.Say("a secret"), chat.Say("[[wait turn]] [[say next]]")
	expect(t, "the reason", chat.Notice(refused).Detail, "the hook does not like it")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "turn"))
	refused, last := chat.Say("a secret during a turn"), chat.Say("[[say last]]")
	chat.Until("it to come back", func() bool { return strings.Contains(chat.Screen(), "[bmx-") })
	rig.Model.Release("turn")
	expect(t, "the reason", chat.Notice(refused).Detail, "the hook does not like it")
	expect(t, "the answers", chat.Answer(next)+" "+chat.Answer(last), "next last")
	expect(t, "answers and notices", len(sessiontest.Heard[session.Answer](chat))+len(sessiontest.Heard[session.Notice](chat)), 4)
}

func TestAPasteThatIsInterruptedIsNeitherDoubledNorTakenForADraft(t *testing.T) {
	long := strings.Repeat("the same line\n", 300)
	for name, interrupt := range map[string]func(*sessiontest.Rig, *sessiontest.Chat) (copies int){
		"by a restart of the daemon": func(rig *sessiontest.Rig, _ *sessiontest.Chat) int { rig.Stop(); rig.Run(); return 300 },
		"by a stop":                  func(_ *sessiontest.Rig, chat *sessiontest.Chat) int { chat.Do(session.Stop{}); return 0 },
	} {
		t.Run(name, func(t *testing.T) {
			rig, chat := start(t, "slow-paste=30ms")
			chat.Say(long + "[[say long]]")
			chat.Until("the paste to begin", func() bool { return strings.Contains(chat.Screen(), "the same line") })
			copies := interrupt(rig, chat)
			expect(t, "the next answer", chat.Answer(chat.Say("[[say next]]")), "next")
			seen := 0
			for _, part := range lastRequest(rig).Parts {
				seen += strings.Count(part.Text, "the same line")
			}
			expect(t, "lines that the model saw", seen, copies)
			expect(t, "requests", len(sessiontest.Heard[session.Request](chat)), 0)
		})
	}
}

func TestLaunchesWaitInLineForRoom(t *testing.T) {
	rig, first := start(t, "")
	rig.SetProfile(func(p *session.Profile) { p.MaxLive = 1 })
	chats, refs := []*sessiontest.Chat{first, rig.Open(), rig.Open()}, []string{}
	for place, chat := range chats {
		refs = append(refs, chat.Say(fmt.Sprintf("[[wait %d]] [[say ok]]", place)))
		sessiontest.Await(chat, func(v session.View) bool { return v.InLine == place })
	}
	for place, chat := range chats {
		panetest.Must(t, rig.Model.AwaitGate(t.Context(), strconv.Itoa(place)))
		for _, other := range chats {
			expect(t, "has a CLI", other.Info().PID != 0, other == chat)
		}
		rig.Model.Release(strconv.Itoa(place))
		chat.Answer(refs[place])
	}
}
