package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// dialogRows is how much of the screen stands for a dialog that we do not know.
const dialogRows = 25

func (c *conn) blocked(rows []string) adapters.Look {
	look := adapters.Look{State: adapters.Blocked}
	menu := rows[max(0, adapters.LastRow(rows, adapters.Starting(pointer+" 1. ", "  1. "))):]
	known := false
	switch {
	case isPager(rows):
		look.Dialog, known = adapters.UnknownDialog(slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return row == "~" })), true
	case shownQuestion(rows) > 0:
		look.Dialog, known = c.questions()
	case adapters.Shows(menu, "1. Yes, implement this plan"):
		look.Dialog, known = c.plan()
	case adapters.Shows(menu, "1. Yes, proceed (y)"):
		look.Dialog, known = c.permission(rows[:len(rows)-len(menu)])
		if known {
			look.Dialog.Offers = c.offers(look.Dialog, menu)
		}
		if look.Dialog.Language == "bash" && slices.Contains(c.allowed, look.Dialog.Detail) && adapters.Starting(pointer)(menu[0]) {
			look.Auto = []terminal.Key{terminal.Enter}
		}
	case c.files.instance.Adopted:
	case adapters.Shows(menu, "1. Update now"), adapters.Shows(menu, "1. Review hooks"):
		look.Auto = []terminal.Key{terminal.Escape}
	case adapters.Shows(menu, pointer+" 1. Try new model"): // Esc too would change the user's model
		look.Auto = []terminal.Key{terminal.Down}
	case adapters.Shows(menu, pointer+" 1. Open restricted"), adapters.Shows(menu, pointer+" 2. Use existing model"):
		look.Auto = []terminal.Key{terminal.Enter}
	case adapters.Shows(menu, pointer+" 1. Use current Git worktree") && c.submitted == "/new":
		look.Auto = []terminal.Key{terminal.Enter}
	}
	if c.submitted != "" { // what a command has opened stands below the conversation
		rows = rows[1+adapters.LastRow(rows[:len(rows)-1], adapters.Starting("•", "■", "  Worked for ")):]
	}
	if !known {
		look.Dialog = adapters.UnknownDialog(rows[max(0, len(rows)-dialogRows):])
	}
	return look
}

// lastCall is the tool call, in the running turn, that a dialog is most likely about.
func (c *conn) lastCall() payload {
	r, _ := adapters.LastRecord(c.Path, func(r record) bool {
		return r.Payload.Type == "task_started" || r.Payload.Input+r.Payload.Arguments != ""
	})
	return r.Payload
}

// permission takes the screen's word for what is asked, since one call can ask
// many times, and the transcript's for the spelling, since the screen wraps and cuts.
func (c *conn) permission(above []string) (adapters.Dialog, bool) {
	call := c.lastCall()
	start := adapters.LastRow(above, adapters.Starting("  Would you like to "))
	body := terminal.TrimBlank(above[start+1:])
	dialog := adapters.Dialog{Kind: adapters.Permission, Tool: "Codex", Detail: adapters.UnknownDialog(above[max(start, 0):]).Detail}
	dialog.ID = adapters.DialogID(call.CallID, bridge.Squeeze(strings.Join(body, "")))
	if start < 0 {
		return dialog, false
	}
	if i := slices.IndexFunc(body, adapters.Starting("  $ ")); i >= 0 {
		dialog.Tool = "Shell"
		if command, sure := wholeCommand(call.commands(), body[i:]); sure {
			dialog.Detail, dialog.Language = command, "bash"
			return dialog, true
		}
	}
	if strings.Contains(above[start], "edits") {
		shown := above[max(0, adapters.LastRow(above[:start], adapters.Starting("•"))):start]
		dialog.Tool, dialog.Detail = "Edit", adapters.UnknownDialog(slices.Concat(shown, body)).Detail
		if diff, sure := c.editDiff(call, shown, body); sure {
			dialog.Detail, dialog.Language = diff, "diff"
			return dialog, true
		}
	}
	if source := cmp.Or(call.Input, call.Arguments); source != "" {
		dialog.Detail += "\n\n" + source
	}
	return dialog, true
}

// wholeCommand picks the one command that rows show, wrapped, or else cut off by a last row that says so.
func wholeCommand(commands, rows []string) (command string, sure bool) {
	cut := len(rows) > 1 && strings.HasPrefix(strings.TrimSpace(rows[len(rows)-1]), "[… ")
	if cut {
		rows = rows[:len(rows)-1]
	}
	shown := bridge.Squeeze(strings.Join(rows, ""))
	commands = slices.Compact(slices.DeleteFunc(commands, func(command string) bool {
		rest, begins := strings.CutPrefix(bridge.Squeeze("$"+command), shown)
		return !begins || rest != "" && !cut
	}))
	if len(commands) != 1 {
		return "", false
	}
	return commands[0], true
}

// editDiff is the whole of an edit of which the screen shows as much as fits, and in body the destinations.
func (c *conn) editDiff(call payload, shown, body []string) (diff string, sure bool) {
	patch, found := call.patch()
	if !found || c.files.instance.Confined() { // no file is shown on a confined agent's word
		return "", false
	}
	dir := adapters.RealPath(c.files.instance.Dir)
	diff, sure = patchDiff(dir, patch)
	files := 0
	for row := range strings.Lines(patch) {
		if _, path, names := strings.Cut(strings.TrimSpace(row), " File: "); names && strings.HasPrefix(row, "*** ") {
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			files, sure = files+1, sure && adapters.Shows(body, "Destination: "+path)
		}
	}
	return diff, sure && files == strings.Count(strings.Join(body, ""), "Destination: ") && agrees(diff, shown)
}

func (c *conn) plan() (adapters.Dialog, bool) {
	r, found := adapters.LastRecord(c.Path, func(r record) bool { return r.Payload.Item.Type == "Plan" })
	plan := r.Payload.Item.Text
	return adapters.Dialog{ID: adapters.DialogID(r.Payload.TurnID, plan), Kind: adapters.Plan, Detail: plan}, found
}

func (c *conn) questions() (adapters.Dialog, bool) {
	call := c.lastCall()
	var arguments struct{ Questions []adapters.Asked }
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // or else it is another tool's dialog
	return adapters.QuestionsDialog(call.CallID, arguments.Questions), len(arguments.Questions) > 0
}

// shownQuestion is the number of the question on the screen, or 0.
func shownQuestion(rows []string) (n int) {
	heading := adapters.LastRow(rows, adapters.Starting("  Question "))
	if heading > adapters.LastRow(rows, adapters.Starting(pointer, "•")) {
		var total int
		if _, err := fmt.Sscanf(rows[heading], " Question %d/%d", &n, &total); err != nil {
			return 0
		}
	}
	return n
}

// Decide answers with a digit where it can: should the dialog have just gone, that submits nothing.
func (c *conn) Decide(ctx context.Context, pane terminal.Pane, dialog adapters.Dialog, decision adapters.Decision) error {
	switch {
	case !decision.Allow:
		return pane.Press(ctx, terminal.Escape)
	case dialog.Kind != adapters.Questions:
		if offer, taken := dialog.Taken(decision); taken && offer.Key == "" {
			c.allowed = append(c.allowed, dialog.Detail)
		}
		return pane.Type(ctx, dialog.KeyFor(decision, "1"))
	}
	for i, question := range dialog.Questions {
		err := adapters.AwaitScreen(ctx, pane, func(s terminal.Screen) bool { return shownQuestion(s.Lines) == i+1 })
		if err != nil {
			return err
		}
		if chosen, text := question.Split(decision.For(i)); len(chosen) == 1 && text == "" {
			err = pane.Type(ctx, strconv.Itoa(chosen[0]+1))
		} else {
			err = writeNote(ctx, pane, question, strings.Join(decision.For(i), ", "))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeNote gives free text, which Codex takes as a note on "None of the above".
func writeNote(ctx context.Context, pane terminal.Pane, question adapters.Question, text string) error {
	last := fmt.Sprintf("%s %d. None of the above", pointer, len(question.Options)+1)
	return adapters.Steps(ctx, pane,
		adapters.Step{Keys: slices.Repeat([]terminal.Key{terminal.Down}, len(question.Options)), Then: last},
		adapters.Step{Keys: []terminal.Key{terminal.Tab}, Then: "to clear notes"},
		adapters.Step{Paste: adapters.Padded(text), Then: "to clear notes"},
		adapters.Step{Keys: []terminal.Key{terminal.Enter}},
	)
}
