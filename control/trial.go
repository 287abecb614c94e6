package control

import (
	"context"
	"slices"
	"sync"
)

// GetTrial tells `botmux doctor --live` what became of the card that it posted: clicks reach only the daemon.
const GetTrial = Route[TrialRef, Trial]("GET /api/trials/{card}")

// TrialAction is the action of that card's buttons.
const TrialAction = "doctor"

// TrialRef names the card.
type TrialRef struct {
	Card string `json:"card"`
}

// Trial is what has come back from it.
type Trial struct {
	Clicked   bool `json:"clicked"`
	Submitted bool `json:"submitted"`
	Filled    bool `json:"filled"` // the form came with a value
}

// Trials remembers the one card that was used last. The zero value is ready.
type Trials struct {
	mu   sync.Mutex
	card string
	last Trial
}

// Note records a use of a card's button. Only a form's button has a name.
func (t *Trials) Note(card, button string, form map[string][]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.card != card {
		t.card, t.last = card, Trial{}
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

// Get is the handler of GetTrial.
func (t *Trials) Get(_ context.Context, ref TrialRef) (Trial, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.card != ref.Card {
		return Trial{}, nil
	}
	return t.last, nil
}
