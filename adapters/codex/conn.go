package codex

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

type conn struct {
	adapters.Keyboard
	*adapters.Reader
	files     *rollouts
	keys      adapters.Bindings
	submitted string   // the last slash command, until a message follows it
	allowed   []string // the commands that a person has allowed for good, which is for as long as this conn

	steer []terminal.Key // nil if the process was not launched for that
	joins bool           // as the last Look said

	terminals terminals

	refused string         // the token of the last prompt that the screen showed a hook to stop
	unread  []bridge.Event // from the screen
}

// Submit steers a running turn. Otherwise it prefers the key that queues, Tab: should a
// turn have just begun in the terminal, Enter could cut its answer off.
func (c *conn) Submit(ctx context.Context, pane terminal.Pane, message adapters.Submission) error {
	keys := c.keys.For("queue", "submit")
	c.submitted = ""
	if strings.HasPrefix(message.Text, "/") {
		c.submitted, keys = message.Text, c.keys.For("submit", "queue") // Tab would complete it with an argument
	} else if c.joins {
		keys = c.steer
	}
	file := filepath.Join(c.files.home, "config.toml")
	return adapters.PressBound(ctx, pane, keys, texts.NoKeyFor.With(file, "tui.keymap.composer.queue"))
}

// Interrupt implements adapters.Conn. It closes a dialog if one is up.
func (c *conn) Interrupt(ctx context.Context, pane terminal.Pane) error {
	screen, err := pane.Screen(ctx)
	if err != nil {
		return err
	}
	switch rows := terminal.TrimBlank(screen.Lines); {
	case isPager(rows):
		return pane.Type(ctx, "q")
	case inSideThread(rows):
		return pane.Press(ctx, terminal.CtrlC)
	case c.Look(screen, time.Now()).State != adapters.Working:
		return pane.Press(ctx, terminal.Escape)
	}
	file := filepath.Join(c.files.home, "config.toml")
	return adapters.PressBound(ctx, pane, c.keys.For("interrupt"), texts.NoKeyFor.With(file, "tui.keymap.chat.interrupt_turn"))
}

// Read adds what only the screen has told.
func (c *conn) Read(ctx context.Context, want adapters.Want) (adapters.Batch, error) {
	batch, err := c.Reader.Read(ctx, want)
	if err == nil && !batch.More {
		batch.Events, c.unread = append(batch.Events, c.unread...), nil
	}
	return batch, err
}

// noteRefusal reports a prompt that the user's hook has refused. The transcript has neither the prompt nor the reason.
func (c *conn) noteRefusal(above []string) {
	token, reason, found := refusal(above)
	if !found || token == c.refused {
		return
	}
	c.refused = token
	// A hook that ends a turn which has begun looks the same.
	last, _ := adapters.LastRecord(c.Path, func(r record) bool { return r.Payload.Item.Type == "UserMessage" })
	if !strings.Contains(last.Payload.item().Text, token) {
		c.unread = append(c.unread, bridge.Event{Kind: bridge.Refused, ID: token, Text: reason})
		c.files.instance.Wake()
	}
}

// policy is the permissions of a turn, which a person may have changed since the launch.
type policy struct {
	Approval any                   `json:"approval_policy"`
	Sandbox  struct{ Type string } `json:"sandbox_policy"`
}

// Handover refuses a conversation that would live on in a server once the pane is gone.
func (c *conn) Handover(argv []string) (adapters.Handover, error) {
	if len(adapters.Flags(argv, "--remote"))+len(adapters.Switches(argv, "--cloud")) > 0 {
		return adapters.Handover{}, texts.RemoteServerHoldsThread
	}
	held, _ := c.files.current()
	if held == "" && !slices.Contains(argv, ownServerFlag) && len(adapters.Flags(argv, "-c", "--config")) == 0 {
		return adapters.Handover{}, texts.SharedServerHoldsThread.With(c.Conversation)
	}
	carried := adapters.Flags(argv, "-c", "--config", "-p", "--profile", "--disable")
	bypass := len(adapters.Switches(argv, bypassFlag, "--yolo")) > 0
	sandbox := adapters.Flags(argv, "-s", "--sandbox")
	if last, found := adapters.LastRecord(c.Path, func(r struct{ Payload policy }) bool { return r.Payload.Sandbox.Type != "" }); found {
		bypass = bypass && last.Payload.Approval == "never" && last.Payload.Sandbox.Type == "danger-full-access"
		if mode := last.Payload.Sandbox.Type; mode == "read-only" || mode == "workspace-write" {
			sandbox = []string{"--sandbox", mode}
		}
	}
	if !bypass {
		carried = slices.Concat(carried, sandbox, adapters.Flags(argv, "-a", "--ask-for-approval"))
	}
	return adapters.Handover{Bypass: bypass, Carried: carried}, nil
}
