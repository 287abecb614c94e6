package opencode

import (
	"context"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/terminal"
)

// common is what holds with and without the API: the keys, and how far the conversation has been read.
type common struct {
	adapters.Keyboard
	instance adapters.Instance
	history  history
}

func isBareCommand(text string) bool {
	return strings.HasPrefix(text, "/") && !strings.Contains(text, " ")
}

// Put does not pad a bare command, which runs only from the list that a space would close.
func (c *common) Put(ctx context.Context, pane terminal.Pane, text string) error {
	if isBareCommand(text) {
		return pane.Paste(ctx, text)
	}
	return c.Keyboard.Put(ctx, pane, text)
}

// Submit leaves a bare command where it is unless the list offers that very
// command: the list is fuzzy, and Enter would run whatever comes closest.
func (c *common) Submit(ctx context.Context, pane terminal.Pane, message adapters.Submission) error {
	if isBareCommand(message.Text) {
		aliases := map[string]string{"/clear": "/new", "/model": "/models", "/mcp": "/mcps", "/summarize": "/compact"}
		screen, err := pane.Screen(ctx)
		offered := read(screen.Lines).offered
		if err != nil || offered == "" || offered != message.Text && offered != aliases[message.Text] {
			return err
		}
	}
	return c.Keyboard.Submit(ctx, pane, message)
}

// Interrupt takes a second Esc during a turn.
func (c *common) Interrupt(ctx context.Context, pane terminal.Pane) error {
	screen, err := pane.Screen(ctx)
	if err != nil {
		return err
	}
	escape := adapters.Step{Keys: []terminal.Key{terminal.Escape}}
	if read(screen.Lines).State != adapters.Working {
		return adapters.Steps(ctx, pane, escape)
	}
	return adapters.Steps(ctx, pane, adapters.Step{Keys: escape.Keys, Then: "again to interrupt"}, escape)
}

// Handover implements adapters.Conn.
func (c *common) Handover(argv []string) (adapters.Handover, error) {
	if slices.Contains(argv, "attach") {
		return adapters.Handover{}, texts.RemoteServerHoldsThread
	}
	return adapters.Handover{
		Bypass:  slices.Contains(argv, "--auto"),
		Carried: append(adapters.Flags(argv, "--agent"), adapters.Switches(argv, "--pure")...),
	}, nil
}
