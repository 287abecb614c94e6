package conformance

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"botmux/adapters/mockmodel"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
)

// request waits until the model has been sent a prompt that holds text.
func (tr trial) request(t *testing.T, chat *sessiontest.Chat, text string) (found mockmodel.Request) {
	t.Helper()
	chat.Until("the model to get "+bridge.Shorten(text, 40), func() bool {
		requests := tr.model.Requests()
		i := slices.IndexFunc(requests, func(r mockmodel.Request) bool { return strings.Contains(r.Prompt, text) })
		if i >= 0 {
			found = requests[i]
		}
		return i >= 0
	})
	return found
}

// exchange says something that the model answers with one word, and returns what the model was sent.
func (tr trial) exchange(t *testing.T, chat *sessiontest.Chat, word string) mockmodel.Request {
	t.Helper()
	expect(t, chat, chat.Say("[[say "+word+"]]"), word)
	return tr.request(t, chat, "[[say "+word+"]]")
}

func expect(t *testing.T, chat *sessiontest.Chat, ref, answer string) {
	t.Helper()
	if got := chat.Answer(ref); got != answer {
		t.Fatalf("the answer is %q, want %q\n%s", got, answer, chat.Screen())
	}
}

// settledOnce checks that no message was answered twice, and that nothing else was said.
func settledOnce(t *testing.T, chat *sessiontest.Chat) {
	t.Helper()
	var to [][]bridge.Origin
	background := 0 // commands that Claude Code may yet report on, in a turn of its own
	for _, answer := range sessiontest.Heard[session.Answer](chat) {
		if strings.HasPrefix(answer.Text, "Running in the background") {
			background++
		}
		if background > 0 && !answer.Local && len(answer.To) == 0 {
			background--
		} else if !answer.Local {
			to = append(to, answer.To)
		} else if !strings.Contains(answer.Prompt, "by hand") {
			t.Errorf("nobody typed this: %+v", answer)
		}
	}
	for _, notice := range sessiontest.Heard[session.Notice](chat) {
		to = append(to, notice.To)
	}
	seen := map[string]bool{}
	for _, origins := range to {
		if len(origins) == 0 {
			t.Errorf("something was said to nobody: %+v %+v", sessiontest.Heard[session.Answer](chat), sessiontest.Heard[session.Notice](chat))
		}
		for _, origin := range origins {
			if seen[origin.Ref] {
				t.Errorf("%s was settled twice", origin.Ref)
			}
			seen[origin.Ref] = true
		}
	}
}

// One conversation holds all of this, because a real CLI is slow to start.
func TestConversation(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		for _, step := range []func(*testing.T, trial, *sessiontest.Chat){
			turnsShareContext, textStaysText, busyMessageWaitsItsTurn, toolShowsAsStep, stopEndsTheTurn,
			modelErrorIsReported, turnSurvivesOurRestart, closedSessionResumes, instructionsOutliveTheirConversation,
		} {
			step(t, tr, chat)
		}
		settledOnce(t, chat)
		turnsOutliveTheLink(t, tr, chat)
	})
}

func turnsShareContext(t *testing.T, tr trial, chat *sessiontest.Chat) {
	if r := tr.exchange(t, chat, "apple"); !r.Contains(instructions) || tr.has(skills) && !r.Contains("botmux-handoff") {
		t.Error("the model did not get our instructions, or our skills")
	}
	if !tr.exchange(t, chat, "banana").Contains("apple") {
		t.Error("the follow-up lost the first turn")
	}
}

func textStaysText(t *testing.T, tr trial, chat *sessiontest.Chat) {
	lines := 400
	if tr.guise != nil {
		lines = 5 // some are typed into line by line
	}
	text := "!touch ran\n" + strings.Repeat("第一行很长，有中文、emoji 😀 和 \"引号\" 以及 $HOME 与 <b>标签</b>。\n\n", lines) + "[[say cherry]] \\"
	expect(t, chat, chat.Say(text), "cherry")
	tr.request(t, chat, text)
	if _, err := os.Stat(filepath.Join(tr.Dir, "ran")); err == nil {
		t.Error("the text ran as a command")
	}
}

func busyMessageWaitsItsTurn(t *testing.T, tr trial, chat *sessiontest.Chat) {
	first := chat.Say(`[[say date\n\n]][[wait busy]]`)
	chat.Streamed("date")
	second := chat.Say("[[say elder]]")
	chat.Until("the message to wait", func() bool { return chat.Info().Waiting == 1 })
	tr.model.Release("busy")
	if got := strings.TrimSpace(chat.Answer(first)); got != "date" {
		t.Errorf("the first answer is %q", got)
	}
	expect(t, chat, second, "elder")
}

func toolShowsAsStep(t *testing.T, tr trial, chat *sessiontest.Chat) {
	if !tr.has(steps) {
		return
	}
	expect(t, chat, chat.Say("[[say Let me see.]][[run echo $BOTMUX_SESSION_ID > id]][[say fig]]"), "fig")
	if id, _ := os.ReadFile(filepath.Join(tr.Dir, "id")); strings.TrimSpace(string(id)) != chat.ID {
		t.Errorf("the tool saw the session %q", id)
	}
	sessiontest.Await(chat, func(v session.View) bool {
		return !v.Status.Busy() && v.Tokens > 0 && len(v.Steps) == 1 && v.Steps[0].State == bridge.StepDone &&
			strings.HasPrefix(v.Steps[0].Detail, "echo $BOTMUX") && strings.Contains(v.Text, "Let me see")
	})
}

func stopEndsTheTurn(t *testing.T, tr trial, chat *sessiontest.Chat) {
	ref := chat.Say(`[[slow 300ms]][[say grape\n\n` + strings.Repeat("on ", 200) + "]]")
	chat.Streamed("grape")
	chat.Do(session.Stop{})
	// What was cut off may be the answer, where the CLI records it like any other.
	if notice, is := chat.Settled(ref).(session.Notice); is && notice.Text != texts.TurnStopped {
		t.Errorf("%+v", notice)
	}
	if stopped := tr.request(t, chat, "grape"); time.Since(stopped.At) > 55*time.Second {
		t.Error("the turn ran to its end")
	}
	tr.exchange(t, chat, "hazel")
}

func modelErrorIsReported(t *testing.T, tr trial, chat *sessiontest.Chat) {
	if !tr.has(failures) {
		return
	}
	if notice := chat.Notice(chat.Say("[[fail 400]]")); !notice.Failed || !strings.Contains(notice.Detail, "told to fail") {
		t.Errorf("%+v", notice)
	}
	tr.exchange(t, chat, "kiwi")
}

func turnSurvivesOurRestart(t *testing.T, tr trial, chat *sessiontest.Chat) {
	pid, ref := chat.Info().PID, chat.Say("[[wait restart]][[say lemon]]")
	tr.request(t, chat, "lemon")
	tr.Stop()
	tr.model.Release("restart")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	isLemon := func(r mockmodel.Request) bool { return strings.Contains(r.Prompt, "lemon") }
	_, err := tr.model.Await(ctx, func(r mockmodel.Request) bool { return isLemon(r) && !r.Done.IsZero() })
	panetest.Must(t, err)
	tr.Run()
	expect(t, chat, ref, "lemon")
	if asked := slices.DeleteFunc(tr.model.Requests(), func(r mockmodel.Request) bool { return !isLemon(r) }); len(asked) != 1 || chat.Info().PID != pid {
		t.Errorf("asked %d times, of process %d after %d", len(asked), chat.Info().PID, pid)
	}
}

func closedSessionResumes(t *testing.T, tr trial, chat *sessiontest.Chat) {
	if !tr.has(resume) {
		return
	}
	chat.Do(session.Close{})
	if info := chat.Info(); info.Conversation == "" || !strings.Contains(info.ResumeCommand, info.Conversation) {
		t.Errorf("%+v", info)
	}
	panetest.Must(t, tr.DB.Update(func(tx *store.Tx) error { return tr.Reopen(tx, chat.ID) }))
	if r := tr.exchange(t, chat, "mango"); !r.Contains("banana") || !r.Contains(instructions) {
		t.Error("the resumed CLI lost its conversation or our instructions")
	}
}

func instructionsOutliveTheirConversation(t *testing.T, tr trial, chat *sessiontest.Chat) {
	if tr.has(compact) {
		chat.Settled(chat.Say("/compact"))
		if !tr.exchange(t, chat, "nectarine").Contains(instructions) {
			t.Error("compaction lost our instructions")
		}
	}
	chat.Settled(chat.Say("/clear"))
	if r := tr.exchange(t, chat, "olive"); r.Contains("banana") || !r.Contains(instructions) {
		t.Errorf("after /clear the model has the old turns (%t) and our instructions (%t)", r.Contains("banana"), r.Contains(instructions))
	}
	if !tr.has(resume) {
		return
	}
	chat.Do(session.Restart{})
	if r := tr.exchange(t, chat, "peach"); r.Contains("banana") || !r.Contains("olive") {
		t.Error("a restart went back to the conversation before /clear")
	}
}

func TestAdoptionAndTakeover(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.Run()
		user, _ := panetest.UserTmux(t, "", tr.Environ...)
		user.Run(t, "send-keys", "cd "+tr.Dir+" && exec "+tr.byHand, "Enter")
		pid, err := strconv.Atoi(user.Run(t, "display", "-p", "#{pane_pid}"))
		panetest.Must(t, err)
		id, err := process.Identify(pid)
		panetest.Must(t, err)
		panetest.Eventually(t, func() string {
			if argv := process.Args(pid); !tr.adapter.Recognize(argv) {
				return "not recognized: " + strings.Join(argv, " ")
			}
			return ""
		})
		chat := tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir}, CLI: tr.adapter.Traits().ID, Foreign: &session.Foreign{
			Socket: string(user), Pane: user.Run(t, "display", "-p", "#{pane_id}"), PID: pid, Started: id.Started, Adopted: true,
		}})
		tr.exchange(t, chat, "quince")
		chat.Reach(session.Ready)
		typeByHand(t, tr, chat)
		chat.Reach(session.Ready)
		panetest.Eventually(t, func() string { // refused for as long as the screen shows work
			if err := tr.Do(t.Context(), chat.ID, session.TakeOver{}); err != nil {
				return err.Error()
			}
			return ""
		})
		if r := tr.exchange(t, chat, "raisin"); !r.Contains("quince") || !r.Contains(instructions) || chat.Info().PID == pid {
			t.Error("the takeover lost the conversation, gave no instructions, or kept the process")
		}
		settledOnce(t, chat)
	}, adoption)
}

func typeByHand(t *testing.T, tr trial, chat *sessiontest.Chat) {
	pane, release, err := tr.Watch(t.Context(), chat.ID)
	panetest.Must(t, err)
	defer release()
	panetest.Must(t, pane.Paste(t.Context(), "by hand [[say sloe]] "))
	panetest.Await(t, pane, "by hand")
	time.Sleep(time.Second) // some CLIs take an Enter right after a paste for part of it
	panetest.Must(t, pane.Press(t.Context(), terminal.Enter))
	sessiontest.Await(chat, func(a session.Answer) bool { return a.Local && a.Text == "sloe" })
}

// A CLI draws itself differently in a terminal that answers its questions about colours.
func TestTurnsWithoutTmux(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.SetProfile(func(p *session.Profile) { p.Backend = session.PTY })
		tr.Run()
		chat := tr.Open()
		turnsShareContext(t, tr, chat)
		busyMessageWaitsItsTurn(t, tr, chat)
		chat.Do(session.Close{})
		settledOnce(t, chat)
	}, steps)
}
