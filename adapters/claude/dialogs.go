package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/store/agentfile"
	"botmux/terminal"
)

// drawnWithin is how long after its hook a dialog may take to appear.
const drawnWithin = 5 * time.Second

// request is a permission hook that waits for our answer.
type request struct {
	hook
	path string // without an extension
}

// recognize names the dialog in rows, and the keys that move it on if it is one that botmux answers itself.
func (c *conn) recognize(rows []string) (adapters.Dialog, []terminal.Key) {
	unknown := adapters.UnknownDialog(rows)
	if len(rows) > 0 && strings.TrimSpace(rows[0]) == "Trust this folder?" {
		// An operator chose this directory. The cursor starts on "No, exit".
		if has(rows, promptMark+" yes, i trust this folder") {
			return unknown, []terminal.Key{terminal.Enter}
		}
		return unknown, []terminal.Key{terminal.Down}
	}
	if len(rows) > 0 && has(rows[:1], "try the new fullscreen renderer?", "make auto mode your default permission mode?") {
		return unknown, c.dismissal() // an offer to change the user's settings
	}
	if isLimitMenu(rows) {
		return unknown, c.dismissal()
	}
	// With no hook, as in an adopted pane or for a subagent, the screen is all that there is to show.
	yes := adapters.LastRow(rows, isPlainYes)
	if yes > 0 && has(rows, "do you want to") && (c.hooks.Path == "" || has(rows[:1], "· from the ")) {
		tool, shown := strings.TrimSpace(rows[0]), adapters.UnknownDialog(rows[1:yes]).Detail
		c.byKeys = adapters.DialogID(tool, shown)
		return adapters.Dialog{ID: c.byKeys, Kind: adapters.Permission, Tool: tool, Detail: shown, Offers: shownOffers(rows[yes:])}, nil
	}
	if asked, found := c.requestFor(rows); found {
		dialog := asked.dialog(c.instance.EditDir())
		dialog.Offers = asked.offers(adapters.RealPath(c.instance.Dir))
		return dialog, nil
	}
	return unknown, nil
}

func isPlainYes(row string) bool { return strings.Trim(row, " "+promptMark) == "1. Yes" }

// requests returns the unanswered hooks, oldest first.
func (c *conn) requests() (waiting []request) {
	if c.instance.RunDir == "" {
		return nil
	}
	dir := filepath.Join(c.instance.RunDir, requestsDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), requestExt)
		r := request{path: filepath.Join(dir, name)}
		if !ok || exists(r.path+answerExt) {
			continue
		}
		if content, err := agentfile.ReadFile(r.path + requestExt); err == nil && json.Unmarshal(content, &r.hook) == nil {
			waiting = append(waiting, r)
		}
	}
	return waiting
}

// requestFor picks the hook that belongs to the dialog on screen. A hook whose
// dialog was answered in the terminal is not told so, and may still be waiting.
func (c *conn) requestFor(rows []string) (request, bool) {
	waiting := c.requests()
	screen := bridge.Squeeze(strings.Join(rows, ""))
	for _, r := range slices.Backward(waiting) {
		input := parseInput(r.Input)
		mark := bridge.Squeeze(input.summary())
		if input.FilePath != "" {
			mark = bridge.Squeeze(filepath.Base(input.FilePath))
		}
		if mark != "" && strings.Contains(screen, mark[:min(len(mark), 60)]) {
			c.drawn, c.drawnByName = r.path, true
			return r, true
		}
	}
	// One that the screen has named before and names no longer is over.
	if len(waiting) == 0 || c.drawnByName && c.drawn == waiting[len(waiting)-1].path {
		return request{}, false
	}
	c.drawn, c.drawnByName = waiting[len(waiting)-1].path, false
	return waiting[len(waiting)-1], true
}

// dropRequests releases the hooks of dialogs that are no longer up.
func (c *conn) dropRequests(now time.Time) {
	for _, r := range c.requests() {
		if r.path == c.drawn || now.Sub(r.At) > drawnWithin {
			_ = agentfile.Remove(r.path + requestExt)
		}
	}
}

func (r request) id() string { return adapters.DialogID(r.path) }

func (r request) dialog(dir string) adapters.Dialog {
	dialog := adapters.Dialog{ID: r.id(), Kind: adapters.Permission, Tool: r.Tool}
	switch input := parseInput(r.Input); r.Tool {
	case "AskUserQuestion":
		dialog = adapters.QuestionsDialog(dialog.ID, input.Questions)
		dialog.Tool = r.Tool
	case "ExitPlanMode":
		dialog.Kind, dialog.Detail = adapters.Plan, input.Plan
	case "Bash":
		dialog.Detail, dialog.Language = input.Command, "bash"
	case "Write", "Edit":
		dialog.Language = "diff"
		dialog.Detail = adapters.Edit{Path: input.FilePath, Old: input.OldString, New: cmp.Or(input.NewString, input.Content), All: input.All}.Diff(dir)
	default:
		var indented bytes.Buffer
		_ = json.Indent(&indented, r.Input, "", "  ") // it has been decoded once
		dialog.Detail, dialog.Language = indented.String(), "json"
	}
	return dialog
}

// Decide implements adapters.Conn. Through a hook it presses no key, and can answer no other request.
func (c *conn) Decide(ctx context.Context, pane terminal.Pane, dialog adapters.Dialog, decision adapters.Decision) error {
	switch {
	case dialog.ID != c.byKeys:
	case c.drafting:
		return texts.SessionIsBusy
	case decision.Allow:
		return pane.Type(ctx, dialog.KeyFor(decision, "1"))
	default:
		return pane.Press(ctx, c.dismissal()...)
	}
	waiting := c.requests()
	i := slices.IndexFunc(waiting, func(r request) bool { return r.id() == dialog.ID })
	if i < 0 {
		return texts.MovedOn
	}
	answer, err := json.Marshal(map[string]any{
		"hookSpecificOutput": map[string]any{"hookEventName": "PermissionRequest", "decision": waiting[i].verdict(dialog, decision)},
	})
	if err != nil {
		return err
	}
	return agentfile.Write(waiting[i].path+answerExt, bytes.NewReader(answer))
}

func (r request) verdict(dialog adapters.Dialog, decision adapters.Decision) map[string]any {
	if !decision.Allow {
		return map[string]any{"behavior": "deny", "message": strings.TrimSpace("The user declined this in the chat. " + decision.Comment)}
	}
	verdict := map[string]any{"behavior": "allow"}
	if offer, taken := dialog.Taken(decision); taken {
		verdict["updatedPermissions"] = r.grants(offer.Kind)
	}
	if dialog.Kind == adapters.Permission {
		return verdict
	}
	// A tool that needs a person counts as answered only if its input comes back.
	input := map[string]any{}
	_ = json.Unmarshal(r.Input, &input)
	verdict["updatedInput"] = input
	if dialog.Kind == adapters.Questions {
		answers := map[string]string{}
		for i, chosen := range decision.Answers[:min(len(decision.Answers), len(dialog.Questions))] {
			answers[dialog.Questions[i].Text] = strings.Join(chosen, ", ")
		}
		input["answers"] = answers
	}
	return verdict
}
