package bridge

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const (
	tokenA = "bmx-aaaaaaaaaa"
	tokenB = "bmx-bbbbbbbbbb"
	tokenC = "bmx-cccccccccc"
)

func typed(tokens ...string) *Queue {
	q := &Queue{Name: "s"}
	for i, token := range tokens {
		q.Messages = append(q.Messages, Message{Token: token, Stage: Entered, Tries: 1, Ahead: i > 0})
	}
	return q
}

// play returns one line for each settlement: its ending, its messages and its text.
func play(q *Queue, events ...Event) (lines []string) {
	for _, event := range events {
		for _, s := range q.Apply(event, time.Time{}) {
			line := string(s.Ending)
			for _, m := range s.Messages {
				line += " " + m.Token[len(TokenPrefix):][:1]
			}
			if s.Turn != nil && s.Turn.Local {
				line += " local(" + s.Turn.Prompt + ")"
			}
			lines = append(lines, strings.TrimSpace(line+": "+s.Text))
		}
	}
	return lines
}

func TestTheQueueSaysHowEachMessageEnded(t *testing.T) {
	prompt := func(text string) Event { return Event{Kind: Prompt, Text: text} }
	queued := func(text string) Event { return Event{Kind: Prompt, Text: text, Queued: true} }
	said := func(text string) Event { return Event{Kind: Said, Text: text} }
	early := func(token, text string) Event { return Event{Kind: Early, ID: token, Text: text} }
	end, tool := Event{Kind: End}, Event{Kind: ToolCall, ID: "t", Tool: "Bash"}
	for name, c := range map[string]struct {
		typed  []string
		events []Event
		want   []string
	}{
		"text between tool calls is not the answer": {
			[]string{tokenA}, []Event{prompt(tokenA), said("let me see"), tool, said("one"), said("two"), end}, []string{"answered a: one\n\ntwo"},
		},
		"a turn with no answer does not block the next": {
			[]string{tokenA, tokenB}, []Event{prompt(tokenA), prompt(tokenB), said("b"), end}, []string{"displaced a:", "answered b: b"},
		},
		"the next prompt ends a turn that has no end record": {
			[]string{tokenA, tokenB}, []Event{prompt(tokenA), said("a"), prompt(tokenB)}, []string{"answered a: a"},
		},
		"a turn typed in the terminal leaves our message waiting": {
			[]string{tokenA}, []Event{prompt("by hand"), said("x"), end, prompt(tokenA), said("a"), end},
			[]string{"answered local(by hand): x", "answered a: a"},
		},
		"text with no prompt is still delivered": {nil, []Event{said("orphan"), end}, []string{"answered: orphan"}},
		"a message that was given up on is not local": {
			nil, []Event{prompt(tokenA), said("late"), end}, []string{"answered: late"},
		},
		"queued prompts share one turn": {
			[]string{tokenA, tokenB, tokenC}, []Event{prompt(tokenA), said("a"), end, queued(tokenB), queued(tokenC), said("bc"), end},
			[]string{"answered a: a", "answered b c: bc"},
		},
		"one prompt may hold several messages": {
			[]string{tokenA, tokenB}, []Event{prompt(tokenA + "\n\n" + tokenB), said("ab"), end}, []string{"answered a b: ab"},
		},
		"a message may join a running turn": {
			[]string{tokenA, tokenB}, []Event{prompt(tokenA), tool, {Kind: Joined, Text: tokenB}, said("ab"), end}, []string{"answered a b: ab"},
		},
		"the agent may choose silence": {[]string{tokenA}, []Event{prompt(tokenA), said(NothingToSend + "\n"), end}, []string{"delivered a:"}},
		"an early answer is not repeated": {
			[]string{tokenA}, []Event{early(tokenA, "one\ntwo"), prompt(tokenA), said("one"), said("two"), end},
			[]string{"foretold a: one\ntwo", "delivered a:"},
		},
		"an early answer does not swallow a later one": {
			[]string{tokenA}, []Event{prompt(tokenA), early(tokenA, "draft"), said("draft"), tool, said("final"), end},
			[]string{"foretold a: draft", "answered a: final"},
		},
		"an early answer is not repeated when a hook makes the agent go on": {
			[]string{tokenA}, []Event{prompt(tokenA), said("one"), early(tokenA, "one\ntwo"), said("two"), said("more"), end},
			[]string{"foretold a: one\ntwo", "answered a: more"},
		},
		"an early answer does not overtake":              {[]string{tokenA, tokenB}, []Event{early(tokenB, "b")}, nil},
		"an early answer is not taken from a local turn": {[]string{tokenA}, []Event{prompt("by hand"), early(tokenA, "x")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, play(typed(c.typed...), c.events...)); diff != "" {
				t.Fatal(diff)
			}
		})
	}
}

func TestACommandThatPromptsTheModelGetsItsAnswer(t *testing.T) {
	for _, stage := range []Stage{Entering, Running} { // the first, after a crash
		q := &Queue{Messages: []Message{{Token: tokenA, Command: "/review", Stage: Entering, Tries: 1}}}
		if stage == Running {
			q.Begin(tokenA, time.Time{})
		}
		got := play(q, Event{Kind: Prompt, Text: "/plugin:review"}, Event{Kind: Said, Text: "looks good"}, Event{Kind: End})
		if diff := cmp.Diff([]string{"answered a: looks good"}, got); diff != "" {
			t.Errorf("from stage %d: %s", stage, diff)
		}
	}
}

func TestALongTurnKeepsABoundedCheckpoint(t *testing.T) {
	q := typed(tokenA)
	play(q, Event{Kind: Prompt, Text: tokenA})
	for i := range 1000 {
		text := strings.Repeat("长", 100)
		play(q, Event{Kind: Said, Text: text}, Event{Kind: Delta, Text: text}, Event{Kind: ToolCall, ID: fmt.Sprint(i), Text: text + text + text})
	}
	turn := q.Turn
	if len(turn.Steps) != maxSteps || turn.Earlier != 1000-maxSteps || utf8.RuneCountInString(turn.Steps[0].Detail) != maxDetail {
		t.Errorf("%d steps after %d, the first with the detail %q", len(turn.Steps), turn.Earlier, turn.Steps[0].Detail)
	}
	for _, text := range []string{turn.Narration, q.Stream} {
		if text == "" || len(text) > maxShown || !utf8.ValidString(text) {
			t.Errorf("kept %d bytes, valid: %v", len(text), utf8.ValidString(text))
		}
	}
}

func TestTokensAreFoundAndNothingElseIs(t *testing.T) {
	for text, want := range map[string]bool{
		"x " + NewToken() + " y": true, "bmx-bmx-" + "abcdefgh23": true, "tmux attach -t bmx-3f2a9c1e": false, "bmx-": false, "bmx-abcde fghij": false,
	} {
		if HasToken(text) != want {
			t.Errorf("HasToken(%q) is not %v", text, want)
		}
	}
}

func TestRotationTakesTheBestEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		from     Binding
		evidence Evidence
		want     Binding
	}{
		"a hook beats all":                  {Binding{"old", ""}, Evidence{Stated: "new", Token: "x", Process: "old"}, Binding{"new", "old"}},
		"our token beats the process file":  {Binding{"old", ""}, Evidence{Token: "new", Process: "old"}, Binding{"new", "old"}},
		"a stale id cannot pull back":       {Binding{"new", "old"}, Evidence{Process: "old"}, Binding{"new", "old"}},
		"a refreshed process file is heard": {Binding{"new", "old"}, Evidence{Process: "third"}, Binding{"third", ""}},
		"catching up clears the stale id":   {Binding{"new", "old"}, Evidence{Process: "new"}, Binding{"new", ""}},
		"the newest file counts when alone": {Binding{"old", ""}, Evidence{Process: "old", Newest: "new", Alone: true}, Binding{"new", "old"}},
		"a sibling's file is never guessed": {Binding{"old", ""}, Evidence{Newest: "sibling"}, Binding{"old", ""}},
	} {
		if got := c.from.Next(c.evidence); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
