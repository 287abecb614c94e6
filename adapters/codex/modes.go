package codex

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"botmux/adapters"
	"botmux/store/agentfile"
	"botmux/terminal"
)

// No flag enters or leaves plan mode, and a resumed conversation stays as it was. So
// planFile, in the run directory, says whether it is to be on, until a key has seen to that.
const planFile = "codex-plan"

// Codex takes keys a moment before its thread has begun, and then forgets the mode. Only this title tells when that is.
const titleWithThread = `tui.terminal_title=["activity","thread-id","project-name"]`

func hasThread(screen terminal.Screen) bool {
	return regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-`).MatchString(screen.Title)
}

// modeArgs have Codex ask about all that its sandbox stops, which in a read-only one is every change.
func (c config) modeArgs(mode adapters.Mode) []string {
	sandbox := "read-only"
	if mode == adapters.ModeEdits {
		sandbox = "workspace-write"
	}
	if c.Approval != nil && c.Approval != "never" {
		return []string{"--sandbox", sandbox, "-c", c.approvalSetting()}
	}
	return []string{"--sandbox", sandbox, "--ask-for-approval", "on-request"}
}

func notePlanning(spec adapters.LaunchSpec) error {
	if spec.Mode == "" && !spec.Reset {
		return nil
	}
	return os.WriteFile(filepath.Join(spec.RunDir, planFile), []byte(spec.Mode), 0o600)
}

// Put first enters or leaves plan mode, if the launch has asked for that.
func (c *conn) Put(ctx context.Context, pane terminal.Pane, text string) error {
	if err := c.settlePlanning(ctx, pane); err != nil {
		return err
	}
	return c.Keyboard.Put(ctx, pane, text)
}

func (c *conn) settlePlanning(ctx context.Context, pane terminal.Pane) error {
	if c.files.instance.RunDir == "" {
		return nil
	}
	path := filepath.Join(c.files.instance.RunDir, planFile)
	mode, err := agentfile.ReadFile(path)
	if err != nil {
		return nil //nolint:nilerr // nothing was asked for, or it has been done
	}
	plan := adapters.Mode(mode) == adapters.ModePlan
	if plan {
		if err := adapters.AwaitScreen(ctx, pane, hasThread); err != nil {
			return err
		}
	}
	settled := func(screen terminal.Screen) bool {
		rows := terminal.TrimBlank(screen.Lines)
		_, end, found := inputBox(rows)
		return found && planning(rows[end:]) == plan
	}
	screen, err := pane.Screen(ctx)
	if err == nil && !settled(screen) {
		if err = pane.Press(ctx, terminal.ShiftTab); err == nil {
			err = adapters.AwaitScreen(ctx, pane, settled)
		}
	}
	if err != nil {
		return err
	}
	return agentfile.Remove(path)
}

// planning goes by the gap before the label, which the conversation's title, also in the footer, lacks.
func planning(footer []string) bool {
	return strings.Contains(strings.Join(footer, "\n"), "  Plan mode")
}

// offers are those of a menu that last for the session. Codex would save its "commands that start with" in the user's
// rules, so in place of that we remember the one command, and allow it whenever Codex asks again.
func (c *conn) offers(dialog adapters.Dialog, menu []string) []adapters.Offer {
	key := adapters.MenuKey(menu, "Yes, and don't ask again for these files", "Yes, and don't ask again for this command in this session")
	switch {
	case key != "":
		return []adapters.Offer{{Kind: adapters.OfferAlways, Key: key}}
	case dialog.Language == "bash" && !c.files.instance.Adopted && adapters.MenuKey(menu, "Yes, and don't ask again for commands that start with") != "":
		return []adapters.Offer{{Kind: adapters.OfferAlways, Covers: dialog.Detail}}
	}
	return nil
}
