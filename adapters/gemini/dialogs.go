package gemini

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
	"botmux/store/agentfile"
	"botmux/terminal"
)

type arguments struct {
	Command   string
	FilePath  string `json:"file_path"`
	Content   string
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
	Multiple  bool   `json:"allow_multiple"`
	Plan      string `json:"plan_filename"`
	Questions []struct {
		adapters.Asked
		Type string
	}
}

func (c *conn) dialog(rows []string) adapters.Dialog {
	last, _ := adapters.LastRecord(c.Path, func(r record) bool { return r.Type == "gemini" })
	pending := slices.DeleteFunc(last.ToolCalls, func(call toolCall) bool { return !call.pending() })
	menu := adapters.LastRow(rows, func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, "● "), "1. ") })
	switch {
	case slices.Contains(rows, "Answer Questions"):
		if i := slices.IndexFunc(pending, func(call toolCall) bool { return call.Name == "ask_user" }); i >= 0 {
			return questions(pending[i])
		}
	case menu < 0:
	case strings.HasSuffix(rows[menu], "1. Allow once"):
		dialog := c.permission(last.ID, pending, rows[:menu])
		dialog.Offers = offers(dialog, rows[:menu], rows[menu:])
		return dialog
	case adapters.Shows(rows, "Ready to start implementation?") && adapters.Shows(rows, "2. Yes, manually accept edits") && len(pending) == 1:
		if plan, err := agentfile.ReadFile(c.planFile(pending[0].arguments().Plan)); err == nil {
			dialog := adapters.Dialog{ID: pending[0].ID, Kind: adapters.Plan, Detail: string(plan)}
			if key := adapters.MenuKey(rows[menu:], "Yes, automatically accept edits"); key != "" {
				dialog.Offers = []adapters.Offer{{Kind: adapters.OfferEdits, Key: key}}
			}
			return dialog
		}
	}
	return adapters.UnknownDialog(rows)
}

// startupKeys put off the question whether to enable a project's agents: a yes would be saved.
func startupKeys(rows []string) []terminal.Key {
	switch {
	case !slices.Contains(rows, "New Agents Discovered"):
		return limitKeys(rows)
	case adapters.Shows(rows, "● 2. Do not enable"):
		return []terminal.Key{terminal.Enter}
	}
	return []terminal.Key{terminal.Down}
}

func (c *conn) planFile(name string) string {
	return filepath.Join(filepath.Dir(c.chats.dir), filepath.Clean("/"+c.Conversation), "plans", filepath.Base(name))
}

func (c toolCall) arguments() (a arguments) {
	_ = json.Unmarshal(c.Args, &a) // what does not fit stays empty
	return a
}

// permission spells the request as the transcript does, if only one call can be meant, and otherwise as the screen does.
func (c *conn) permission(message string, pending []toolCall, body []string) adapters.Dialog {
	shown := adapters.UnknownDialog(body).Detail
	tool, _, _ := strings.Cut(strings.TrimPrefix(shown, "? "), " ")
	dialog := adapters.Dialog{Kind: adapters.Permission, Tool: tool, Detail: shown}
	if len(pending) == 1 && pending[0].DisplayName == tool {
		switch a := pending[0].arguments(); pending[0].Name {
		case "run_shell_command":
			dialog.Detail, dialog.Language = a.Command, "bash"
		case "write_file", "replace":
			edit := adapters.Edit{Path: a.FilePath, Old: a.OldString, New: cmp.Or(a.NewString, a.Content), All: a.Multiple}
			dialog.Detail, dialog.Language = edit.Diff(c.instance.EditDir()), "diff"
		}
	}
	dialog.ID = adapters.DialogID(message, strconv.Itoa(len(pending)), dialog.Detail)
	return dialog
}

// offers leave out the options for future sessions, which Gemini would save.
func offers(dialog adapters.Dialog, body, menu []string) []adapters.Offer {
	offer := adapters.Offer{Kind: adapters.OfferAlways, Key: adapters.MenuKey(menu, "Allow for this session", "Allow tool for this session")}
	switch {
	case offer.Key == "":
		return nil
	case adapters.Shows(body[max(0, len(body)-2):], "Apply this change?"):
		offer.Kind = adapters.OfferEdits
	case dialog.Language == "bash": // Gemini allows each of its programs, with any arguments
		var programs []string
		for _, part := range strings.FieldsFunc(dialog.Detail, func(r rune) bool { return strings.ContainsRune(";|&(`\n", r) }) {
			if words := strings.Fields(part); len(words) > 0 && !slices.Contains(programs, words[0]+" *") {
				programs = append(programs, words[0]+" *")
			}
		}
		offer.Covers = strings.Join(programs, ", ")
	}
	return []adapters.Offer{offer}
}

func questions(call toolCall) adapters.Dialog {
	var asked []adapters.Asked
	for _, q := range call.arguments().Questions {
		switch q.Type {
		case "yesno":
			q.Options = []adapters.Option{{Label: "Yes"}, {Label: "No"}}
		case "text":
			q.Options = nil
		}
		asked = append(asked, q.Asked)
	}
	return adapters.QuestionsDialog(call.ID, asked)
}

// Decide answers with a digit where it can: should the dialog have just gone, that submits nothing.
func (c *conn) Decide(ctx context.Context, pane terminal.Pane, dialog adapters.Dialog, decision adapters.Decision) error {
	switch {
	case !decision.Allow:
		return pane.Press(ctx, terminal.Escape)
	case dialog.Kind == adapters.Permission:
		return pane.Type(ctx, dialog.KeyFor(decision, "1"))
	case dialog.Kind == adapters.Plan:
		return pane.Type(ctx, dialog.KeyFor(decision, "2")) // with which edits still need their own approvals
	}
	for i, question := range dialog.Questions {
		if err := awaitInDialog(ctx, pane, question.Text); err != nil {
			return err
		}
		if err := answer(ctx, pane, question, decision.For(i)); err != nil {
			return err
		}
	}
	if len(dialog.Questions) == 1 {
		return nil
	}
	if err := awaitInDialog(ctx, pane, "Review your answers"); err != nil {
		return err
	}
	return pane.Press(ctx, terminal.Enter)
}

// awaitInDialog compares letters and digits only, since questions are shown as rendered Markdown.
func awaitInDialog(ctx context.Context, pane terminal.Pane, text string) error {
	return adapters.AwaitScreen(ctx, pane, func(s terminal.Screen) bool {
		return strings.Contains(adapters.Letters(strings.Join(dialogRows(s.Lines), "")), adapters.Letters(text))
	})
}

// answer gives one option by its digit, and anything else as free text: that is how Gemini reports several options too.
func answer(ctx context.Context, pane terminal.Pane, question adapters.Question, answers []string) error {
	if chosen, text := question.Split(answers); len(chosen) == 1 && text == "" && !question.Multiple {
		return pane.Type(ctx, strconv.Itoa(chosen[0]+1))
	}
	text := cmp.Or(strings.Join(strings.Fields(strings.Join(answers, ", ")), " "), "-")
	custom := len(question.Options) + 1
	if question.Multiple && len(question.Options) > 1 {
		custom++ // after "All of the above"
	}
	var steps []adapters.Step
	if len(question.Options) > 0 {
		steps = append(steps, adapters.Step{Type: strconv.Itoa(custom), Then: fmt.Sprintf("● %d.", custom)})
	}
	steps = append(steps, adapters.Step{Paste: text})
	if err := adapters.Steps(ctx, pane, steps...); err != nil {
		return err
	}
	if err := adapters.Pause(ctx, 3*enterDelay); err != nil {
		return err
	}
	if err := awaitInDialog(ctx, pane, question.Text); err != nil {
		return err
	}
	if question.Multiple {
		return adapters.Steps(ctx, pane,
			adapters.Step{Keys: []terminal.Key{terminal.Down}, Then: "● Done"},
			adapters.Step{Keys: []terminal.Key{terminal.Enter}})
	}
	return pane.Press(ctx, terminal.Enter)
}
