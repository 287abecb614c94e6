package codex

import (
	"context"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/terminal"
)

type conn struct {
	adapters.Keyboard
	*adapters.Reader
	files     *rollouts
	submitted string // the last slash command, until a message follows it
}

// Submit presses Tab. Should a turn have just begun in the terminal, Enter would cut its answer off.
func (c *conn) Submit(ctx context.Context, pane terminal.Pane, message adapters.Submission) error {
	c.submitted = ""
	if strings.HasPrefix(message.Text, "/") {
		c.submitted = message.Text
	}
	return pane.Press(ctx, terminal.Tab)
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
