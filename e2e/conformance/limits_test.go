package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"botmux/adapters/mockmodel"
	"botmux/adapters/scratch"
	"botmux/bridge"
	"botmux/session"
	"botmux/session/sessiontest"
)

// answered counts the model's replies to the prompts that hold text.
func (tr trial) answered(text string) int {
	return len(slices.DeleteFunc(tr.model.Requests(), func(r mockmodel.Request) bool { return r.Refused || !strings.Contains(r.Prompt, text) }))
}

func awaitPause(chat *sessiontest.Chat, number string, waiting int) session.Pause {
	return sessiontest.Await(chat, func(p session.Pause) bool { return strings.HasSuffix(p.ID, "-"+number) && len(p.Waiting) == waiting })
}

// temper is what it takes to see a CLI retry, and wait for a limit.
type temper struct {
	flaky      string // fails often enough for the CLI to say so
	shortLimit string // longer than the CLI would sit out in silence; empty if that takes too long
	goesOn     bool   // by itself
}

func (tr trial) temper() temper {
	if tr.adapter == nil {
		return temper{"[[fail 500 1]]", "1s", true}
	}
	return map[string]temper{
		"claude-code": {"[[fail 500 2]]", "3s", true},
		"codex":       {"[[fail 500 2]]", "3s", false},
		"gemini":      {"[[fail 429 1]]", "", false},
		"opencode":    {"[[fail 500 1]]", "8s", false},
	}[tr.adapter.Traits().ID]
}

// One conversation holds all of this, because a real CLI is slow to start.
func TestRetriesLimitsAndUsage(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.Environ = scratch.Subscribed(tr.Environ)
		tr.Stop() // the next Manager has that environment
		tr.Run()
		chat := tr.Open()
		tr.exchange(t, chat, "hello")

		ref := chat.Say(tr.temper().flaky + " [[wait retried]] [[say recovered]]")
		chat.Shown("a retry", func(v session.View) bool { return v.Retry.Attempt > 0 && v.Retry.Cause != "" })
		tr.model.Release("retried")
		expect(t, chat, ref, "recovered")

		// A limit that is days off, which turns out to be over.
		resets := time.Now().Add(72 * time.Hour)
		tr.model.Limit(resets)
		ref = chat.Say("[[say early]]")
		pause := awaitPause(chat, "1", 1)
		if off := pause.Limit.Until.Sub(resets).Abs(); off > 30*time.Second || pause.Limit.Guessed {
			t.Fatalf("it resets at %v, not %+v", resets, pause.Limit)
		}
		tr.model.Limit(time.Time{})
		chat.Do(session.TryNow{Pause: pause.ID})
		expect(t, chat, ref, "early")

		// Cancelled work does not go on by itself.
		tr.model.Limit(time.Now().Add(time.Hour))
		ref = chat.Say("[[say unwanted]]")
		pause = awaitPause(chat, "2", 1)
		chat.Do(session.CancelPause{Pause: pause.ID})
		chat.Notice(ref)
		chat.Until("the CLI to stop waiting", func() bool { return !strings.Contains(chat.Screen(), "Continuing automatically") })
		tr.model.Limit(time.Time{})
		ref = chat.Say("[[say wanted]]")
		chat.Do(session.TryNow{Pause: awaitPause(chat, "3", 1).ID})
		expect(t, chat, ref, "wanted")

		if tr.temper().shortLimit != "" {
			tr.outwaitLimit(t, chat)
		}
		chat.Reach(session.Ready)
		chat.Do(session.Restart{}) // a resumed conversation's past is not counted again
		tr.exchange(t, chat, "resumed")
		settledOnce(t, chat)
		tr.checkSpent(t, chat)
	}, limits)
}

// outwaitLimit lets a limit pass while the daemon restarts.
func (tr trial) outwaitLimit(t *testing.T, chat *sessiontest.Chat) {
	t.Helper()
	cut := chat.Say("[[limit " + tr.temper().shortLimit + "]] [[say first]]")
	awaitPause(chat, "4", 1)
	behind := chat.Say("[[say second]]")
	tr.Stop()
	tr.Run()
	if chat.Settled(cut); chat.Answer(behind) != "second" || tr.answered("[[say first]]") != 1 || tr.answered("[[say second]]") != 1 {
		t.Errorf("the model got %d and %d requests", tr.answered("[[say first]]"), tr.answered("[[say second]]"))
	}
	if tr.temper().goesOn && !slices.ContainsFunc(tr.model.Requests(), func(r mockmodel.Request) bool { return r.Contains("usage limit has reset") }) {
		t.Error("the CLI was not left to go on by itself")
	}
	chat.Answer(cut)
}

func (tr trial) checkSpent(t *testing.T, chat *sessiontest.Chat) {
	t.Helper()
	var all bridge.Spend
	calls := tr.answered("")
	chat.Until("every call to be counted", func() bool { // an answer can come ahead of its turn's end
		all = bridge.Spend{}
		for _, spent := range sessiontest.Heard[session.Spent](chat) {
			if all = all.Plus(spent.Spend); spent.By.Sender.Name != "Ann" {
				t.Fatalf("billed to %+v", spent.By)
			}
		}
		return all.Output >= mockmodel.OutputTokens*calls
	})
	if all.Output != mockmodel.OutputTokens*calls || all.Input != mockmodel.InputTokens*calls {
		t.Errorf("%d calls used %+v", calls, all)
	}
}
