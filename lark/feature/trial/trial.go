// Package trial answers the card that `botmux doctor --live` posts, and tells doctor what came of it.
package trial

import (
	"context"
	"slices"
	"sync"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/route"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

func newParts(command.Env) command.Parts {
	t := &Record{}
	return command.Parts{Routes: []api.Handler{Get.Handler(t.Get)}, Buttons: []command.Button{{
		Name: Action, Right: route.Talk, Repeatable: true,
		Run: func(_ context.Context, call *command.Call) (texts.Text, error) {
			t.Note(call.Click.Card, call.Click.Name, call.Click.Form)
			return texts.TrialHeard, nil
		},
	}}}
}

// Get tells `botmux doctor --live` what became of the card that it posted: clicks reach only the daemon.
const Get = api.Route[Ref, Result]("GET /api/trials/{card}")

// Action is the action of that card's buttons.
const Action = "doctor"

// Ref names the card.
type Ref struct {
	Card string `json:"card"`
}

// Result is what has come back from it.
type Result struct {
	Clicked   bool `json:"clicked"`
	Submitted bool `json:"submitted"`
	Filled    bool `json:"filled"` // the form came with a value
}

// Record remembers the one card that was used last. The zero value is ready.
type Record struct {
	mu   sync.Mutex
	card string
	last Result
}

// Note records a use of a card's button. Only a form's button has a name.
func (t *Record) Note(card, button string, form map[string][]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.card != card {
		t.card, t.last = card, Result{}
	}
	if button == "" && len(form) == 0 {
		t.last.Clicked = true
		return
	}
	t.last.Submitted = true
	for _, values := range form {
		t.last.Filled = t.last.Filled || slices.ContainsFunc(values, func(value string) bool { return value != "" })
	}
}

// Get returns what has come back from a card.
func (t *Record) Get(_ context.Context, ref Ref) (Result, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.card != ref.Card {
		return Result{}, nil
	}
	return t.last, nil
}
