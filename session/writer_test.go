package session

import (
	"context"
	"errors"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// stillCLI always looks the same. It has no keys, so any write panics.
type stillCLI struct {
	adapters.Conn
	look adapters.Look
}

func (s stillCLI) Look(terminal.Screen, time.Time) adapters.Look { return s.look }

type blankPane struct{ terminal.Pane }

func (blankPane) Screen(context.Context) (terminal.Screen, error) { return terminal.Screen{}, nil }

func folded(marker string) adapters.Look {
	return adapters.Look{State: adapters.Ready, Draft: marker, Folded: true}
}

func TestAfterACrashAPersonsFoldedPasteIsNeitherSubmittedNorCleared(t *testing.T) {
	again := typing{Message: bridge.Message{Token: "t", Tries: 1}}
	d := &driver{target: &target{}, now: time.Now, conn: stillCLI{look: folded("[Pasted Text: 4 lines]")}, pane: blankPane{}}
	d.note = &memoryNote{pasted{"t", d.submission(again).Text}}
	if err := d.paste(t.Context(), again); err != nil {
		t.Errorf("our own paste: %v", err)
	}
	d.conn = stillCLI{look: folded("[Pasted Text: 40 lines]")}
	if pasted, entered := d.paste(t.Context(), again), d.enter(t.Context(), enterJob{typing: again}); !errors.Is(pasted, errNotNow) || !errors.Is(entered, errNotHeld) {
		t.Errorf("a person's paste: %v, %v", pasted, entered)
	}
}

func TestWhatOurPasteLeftInTheBoxIsToldFromAPersonsDraft(t *testing.T) {
	const token = "bmx-aaaaaaaaaa"
	long := pasted{token, envelope(storedInput{Input{Text: "one\ntwo\nthree\nfour\nfive\nsix"}, token}, "")}
	for _, c := range []struct {
		look   adapters.Look
		last   pasted
		theirs bool
	}{
		{adapters.Look{Draft: "<user_mess"}, long, false},
		{adapters.Look{Draft: "two\n  three\n  four\n  five"}, long, false},
		{adapters.Look{Draft: "one\n  two\n  [Pasted text #1 +2 lines]\n  five"}, long, false},
		{folded("[Pasted Text: 9 lines]"), long, false},
		{adapters.Look{Draft: "[bmx-bbbbbbbbbb] " + long.Text}, pasted{}, false},
		{adapters.Look{Draft: "/cost"}, pasted{token, "/cost"}, false},
		{adapters.Look{Draft: "two"}, long, true},
		{adapters.Look{Draft: "two\nthree\nfour\nand mine"}, long, true},
		{adapters.Look{Draft: "[Pasted text #1 +2 lines]"}, long, true},
		{adapters.Look{Draft: "mine " + long.Text}, long, true},
		{folded("[Pasted Text: 9 lines]"), pasted{}, true},
		{adapters.Look{Draft: "two\nthree\nfour\nfive"}, pasted{}, true},
	} {
		if got := personsDraft(c.look, c.last); got != c.theirs {
			t.Errorf("%q after %q: a person's is %v", c.look.Draft, c.last.Text, got)
		}
	}
}

func TestScreenTextCountsOnlyBelowItsOwnPrompt(t *testing.T) {
	const token = "bmx-aaaaaaaaaa"
	for _, c := range []struct {
		lines []string
		look  adapters.Look
		want  echo
	}{
		{[]string{"> bmx-aaaa", "aaaaaa hi", "* It is **done**"}, adapters.Look{Output: "It is done"}, echoAnswered},
		{[]string{"> " + token, "* you said " + token}, adapters.Look{Output: "you said " + token}, echoAnswered},
		{[]string{"> earlier", "* done", "blocked: " + token}, adapters.Look{Output: "done\nblocked: " + token}, echoUnanswered},
		{[]string{"> " + token}, adapters.Look{Draft: token}, echoUnanswered},
		{[]string{"> [Pasted]", "* done"}, adapters.Look{Output: "done"}, echoUnknown},
	} {
		if got := echoOf(c.lines, c.look, token); got != c.want {
			t.Errorf("%q: got %v, want %v", c.lines, got, c.want)
		}
	}
}

func TestTheTopicIsToldOfAFoldedPasteThatTurnsOutToBeAPersons(t *testing.T) {
	b := newBench(folded("[Pasted Text: 40 lines]"))
	b.Queue.Messages = []bridge.Message{{Token: "bmx-aaaaaaaaaa", Stage: bridge.Pasting, Tries: 2}}
	b.pass(time.Minute)
	if b.Request == nil || b.Request.Dialog.Kind != adapters.Draft || len(only[pasteJob](b.jobs)) > 0 {
		t.Fatalf("%+v after %d pastes", b.Request, len(only[pasteJob](b.jobs)))
	}
}
