package session

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// hintingCLI is a pane and its adapter. Its input box is one row, which has a draft or a faint hint.
type hintingCLI struct {
	adapters.Conn
	terminal.Pane
	draft, hint string
	did         []string
}

func (c *hintingCLI) Screen(context.Context) (terminal.Screen, error) {
	c.did = append(c.did, "styled")
	return terminal.Screen{Lines: []string{c.draft + c.hint}, Solid: []string{c.draft}, CursorX: len(c.draft)}, nil
}

func (c *hintingCLI) PlainScreen(context.Context) (terminal.Screen, error) {
	c.did = append(c.did, "plain")
	return terminal.Screen{Lines: []string{c.draft + c.hint}, Solid: []string{c.draft + c.hint}, CursorX: len(c.draft)}, nil
}

func (c *hintingCLI) Look(screen terminal.Screen, _ time.Time) adapters.Look {
	return adapters.Look{State: adapters.Ready, Draft: screen.Solid[0], Plain: len(screen.Lines[0]) == screen.CursorX}
}

func (c *hintingCLI) Read(context.Context, adapters.Want) (adapters.Batch, error) {
	return adapters.Batch{}, nil
}

func (c *hintingCLI) Put(_ context.Context, _ terminal.Pane, text string) error {
	c.did, c.draft = append(c.did, "paste"), text
	return nil
}

func (c *hintingCLI) Submit(context.Context, terminal.Pane, adapters.Submission) error {
	c.did, c.draft = append(c.did, "Enter"), ""
	return nil
}

func (c *hintingCLI) driver() *driver {
	now := time.Now()
	return &driver{
		Machine: &Machine{Log: slog.New(slog.DiscardHandler)}, conn: c, pane: c, note: &memoryNote{},
		now: func() time.Time { return now }, sleep: func(context.Context, time.Duration) bool { return true },
	}
}

func TestAHintThatAppearsBetweenTwoLooksIsNoDraft(t *testing.T) {
	cli := &hintingCLI{}
	d := cli.driver()
	for _, cli.hint = range []string{"", "", "try this", "try this", "", ""} {
		if seen := d.do(t.Context(), observeJob{Screen: true}, target{}).Seen; seen.Look.Draft != "" {
			t.Fatalf("the draft is %q", seen.Look.Draft)
		}
	}
	if want := []string{"styled", "plain", "plain", "styled", "styled", "styled", "plain"}; !slices.Equal(cli.did, want) {
		t.Errorf("it read %v", cli.did)
	}
}

func TestEveryKeyHasALookOfItsOwnAndOnlyAnObservationSharesOne(t *testing.T) {
	cli := &hintingCLI{}
	d, message := cli.driver(), typing{Message: bridge.Message{Token: "t", Command: "/cost"}, Fresh: true}
	look, paste, enter := observeJob{Screen: true}, pasteJob{message}, enterJob{typing: message}
	for _, work := range []job{look, paste, enter, paste, enter, look, look} {
		if err := d.do(t.Context(), work, target{}).err(); err != nil {
			t.Fatalf("%T: %v", work, err)
		}
	}
	typed := []string{"plain", "paste", "plain", "plain", "Enter", "plain"}
	if !slices.Equal(cli.did, slices.Concat([]string{"styled"}, typed, typed, []string{"plain"})) {
		t.Errorf("it did %v", cli.did)
	}
}
