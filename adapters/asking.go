package adapters

import (
	"context"
	"slices"
	"strings"

	"botmux/terminal"
)

// Asked is a question as the CLIs' question tools spell it in JSON.
type Asked struct {
	Question    string
	Options     []Option
	MultiSelect bool
	Multiple    bool
}

// QuestionsDialog presents what the tool call or request with this id asks.
func QuestionsDialog(id string, asked []Asked) Dialog {
	dialog := Dialog{ID: id, Kind: Questions}
	for _, a := range asked {
		dialog.Questions = append(dialog.Questions, Question{Text: a.Question, Options: a.Options, Multiple: a.MultiSelect || a.Multiple})
	}
	return dialog
}

// For returns the answers to question i, if there are any.
func (d Decision) For(i int) []string {
	if i >= len(d.Answers) {
		return nil
	}
	return d.Answers[i]
}

// Split sorts answers into the indexes of the options chosen, and free text.
func (q Question) Split(answers []string) (chosen []int, text string) {
	var free []string
	for _, answer := range answers {
		if i := slices.IndexFunc(q.Options, func(o Option) bool { return o.Label == answer }); i >= 0 {
			chosen = append(chosen, i)
		} else {
			free = append(free, answer)
		}
	}
	return chosen, strings.Join(free, ", ")
}

// A Step is one input on the way through a dialog.
type Step struct {
	Keys        []terminal.Key
	Type, Paste string
	Then        string // what the screen must show before the next Step
}

// Steps takes the steps in order, and stops at the first that does not lead where it should.
func Steps(ctx context.Context, pane terminal.Pane, steps ...Step) error {
	for _, step := range steps {
		var err error
		switch {
		case step.Type != "":
			err = pane.Type(ctx, step.Type)
		case step.Paste != "":
			err = pane.Paste(ctx, step.Paste)
		default:
			err = pane.Press(ctx, step.Keys...)
		}
		if err == nil && step.Then != "" {
			err = AwaitScreen(ctx, pane, func(s terminal.Screen) bool { return Shows(s.Lines, step.Then) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Diff shows an edit that replaces before, which is empty for a new file, with after.
func Diff(path, before, after string) string {
	return "+++ " + path + marked("-", before) + marked("+", after)
}

func marked(sign, text string) string {
	if text == "" {
		return ""
	}
	return "\n" + sign + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign)
}
