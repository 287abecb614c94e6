package conformance

import (
	"slices"
	"strings"
	"testing"

	"botmux/adapters/mockmodel"
	"botmux/adapters/scratch/scratchtest"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/testtool"
)

// onReal runs a scenario on the real CLIs with these ids.
func onReal(t *testing.T, scenario func(*testing.T, trial), ids ...string) {
	for _, id := range ids {
		s := subjects(t)[id]
		t.Run(id, func(t *testing.T) {
			testtool.Full(t)
			testtool.Need(t, s.adapter.Traits().Binary)
			scratchtest.Isolate(t, func(t *testing.T) { scenario(t, s.real(t)) })
		})
	}
}

// ahead begins a turn whose model, after one tool call, stalls at the gate word before it goes on with then.
// It sends a second message meanwhile.
func (tr trial) ahead(chat *sessiontest.Chat, word, then string) (first, second string) {
	first = chat.Say("[[run true]][[wait " + word + "]]" + then)
	return first, tr.sayAhead(chat, word)
}

// sayAhead waits for the model to stall at the gate word, sends a message, and returns once the CLI shows that it has that.
func (tr trial) sayAhead(chat *sessiontest.Chat, word string) (ref string) {
	chat.Until("the model to stall", func() bool {
		return slices.ContainsFunc(tr.model.Requests(), func(r mockmodel.Request) bool { return slices.Contains(r.Gates, word) })
	})
	ref = chat.Say("[[say " + word + "]]")
	chat.Until("the CLI to hold "+word, func() bool {
		screen := chat.Screen()
		return strings.Contains(screen, "[[say "+word) && (strings.Contains(screen, "Messages to be submitted") || strings.Contains(screen, "QUEUED"))
	})
	return ref
}

// sentOnce checks that the model's latest call had a message once.
func (tr trial) sentOnce(t *testing.T, word string) {
	t.Helper()
	requests := tr.model.Requests()
	sent := slices.DeleteFunc(slices.Clone(requests[len(requests)-1].Parts), func(p mockmodel.Part) bool {
		return p.Role != mockmodel.User || !strings.Contains(p.Text, "[[say "+word+"]]")
	})
	if len(sent) != 1 {
		t.Errorf("the model was sent %s %d times", word, len(sent))
	}
}

func TestAMessageInMidTurnRunsOnce(t *testing.T) {
	onReal(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		joinsAtTheNextCall(t, tr, chat)
		runs := func(ref, word string) {
			t.Helper()
			expect(t, chat, ref, word)
			tr.sentOnce(t, word)
		}

		first, second := tr.ahead(chat, "banana", "[[say my own answer]]")
		tr.Stop()
		tr.Run()
		tr.model.Release("banana")
		expect(t, chat, first, "my own answer")
		runs(second, "banana")

		first, second = tr.ahead(chat, "cherry", "")
		chat.Do(session.Stop{})
		if notice := chat.Notice(first); notice.Text != texts.TurnStopped {
			t.Errorf("%+v", notice)
		}
		runs(second, "cherry")

		first, second = tr.ahead(chat, "date", "[[fail 400]]")
		tr.model.Release("date")
		// Codex takes the message into the turn that fails, whose notice then names both.
		if notice := chat.Notice(first); !notice.Failed {
			t.Errorf("%+v", notice)
		} else if len(notice.To) == 1 {
			runs(second, "date")
		}

		first, second = tr.ahead(chat, "elder", "")
		chat.Do(session.Restart{})
		chat.Notice(first)
		runs(second, "elder")
		settledOnce(t, chat)
	}, "codex", "opencode")
}

func joinsAtTheNextCall(t *testing.T, tr trial, chat *sessiontest.Chat) {
	first, second := tr.ahead(chat, "apple", "[[run true]][[say too late]]")
	tr.model.Release("apple")
	expect(t, chat, first, "apple")
	expect(t, chat, second, "apple")
	tr.sentOnce(t, "apple")
}
