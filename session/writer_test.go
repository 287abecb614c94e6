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
	again := typing{message: bridge.Message{Command: "/plan a\nb", Tries: 1}}
	d := &driver{conn: stillCLI{look: folded("[Pasted Text: 2 lines]")}, pane: blankPane{}}
	if err := d.paste(t.Context(), again); err != nil {
		t.Errorf("our own paste: %v", err)
	}
	d.conn = stillCLI{look: folded("[Pasted Text: 40 lines]")}
	if pasted, entered := d.paste(t.Context(), again), d.enter(t.Context(), again); !errors.Is(pasted, errDraft) || !errors.Is(entered, errNotHeld) {
		t.Errorf("a person's paste: %v, %v", pasted, entered)
	}
}

func TestTheTopicIsToldOfAFoldedPasteThatTurnsOutToBeAPersons(t *testing.T) {
	b := newBench(folded("[Pasted Text: 40 lines]"))
	b.Queue.Messages = []bridge.Message{{Token: "bmx-aaaaaaaaaa", Stage: bridge.Pasting, Tries: 2}}
	b.look, b.running = b.screen, pasteJob{b.typing(&b.Queue.Messages[0])}
	b.finish(result{err: errDraft}, b.now)
	b.pass(time.Minute)
	if b.Request == nil || b.Request.Dialog.Kind != adapters.Draft || len(only[pasteJob](b.jobs)) > 0 {
		t.Fatalf("%+v after %d pastes", b.Request, len(only[pasteJob](b.jobs)))
	}
}
