package bridge

import (
	"cmp"
	"time"
)

// Gauge is what a CLI has told of its model. A zero field has not been told.
type Gauge struct {
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	Window int    `json:"window,omitempty"` // how many tokens the model's context can hold
}

// Spend is what calls to a model have used. Each token is in exactly one field.
type Spend struct {
	Input  int     `json:"input,omitempty"`  // read afresh, which includes what was written to a cache
	Cached int     `json:"cached,omitempty"` // read from a cache
	Output int     `json:"output,omitempty"` // reasoning included
	Cost   float64 `json:"cost,omitempty"`   // in US dollars, by the CLI's own reckoning
}

// Plus returns the sum of two Spends.
func (s Spend) Plus(more Spend) Spend {
	return Spend{s.Input + more.Input, s.Cached + more.Cached, s.Output + more.Output, s.Cost + more.Cost}
}

// Tokens counts every kind.
func (s Spend) Tokens() int { return s.Input + s.Cached + s.Output }

// beyond returns by how much s exceeds an earlier account of the same call.
func (s Spend) beyond(was Spend) Spend {
	return Spend{max(0, s.Input-was.Input), max(0, s.Cached-was.Cached), max(0, s.Output-was.Output), max(0, s.Cost-was.Cost)}
}

// Quota is how much of an account's allowance for one stretch of time has been used.
type Quota struct {
	Minutes int       `json:"minutes"` // the length of that stretch
	Percent float64   `json:"percent"`
	Resets  time.Time `json:"resets,omitzero"`
}

// Quotas are those of one account, such as for five hours and for a week. Either may be zero.
type Quotas [2]Quota

// Retry is a CLI's account of a call to its model that has failed, and that it will make again.
type Retry struct {
	Attempt int    `json:"attempt,omitempty"` // from 1; 0 if the CLI does not say
	Of      int    `json:"of,omitempty"`      // 0 if the CLI does not say
	Cause   string `json:"cause,omitempty"`   // one line
}

// Limit says that an account has used up its allowance.
type Limit struct {
	Resets time.Time `json:"resets,omitzero"` // zero if the CLI does not say
}

// Meter adds up what the events say about the model and its use.
type Meter struct {
	Gauge Gauge   `json:"gauge,omitzero"`
	Cost  float64 `json:"cost,omitempty"` // of this conversation so far
	// Unbilled is news, which the caller takes away.
	Unbilled Spend  `json:"unbilled,omitzero"`
	Quotas   Quotas `json:"quotas,omitzero"`
	// Call is the model call that was counted last, and Counted is what it has been counted for.
	Call    string `json:"call,omitempty"`
	Counted Spend  `json:"counted,omitzero"`
}

// Read takes in one event.
func (m *Meter) Read(e Event) {
	if e.Kind == Rotated {
		m.Cost, m.Call = 0, ""
	}
	m.Gauge = Gauge{cmp.Or(e.Gauge.Model, m.Gauge.Model), cmp.Or(e.Gauge.Effort, m.Gauge.Effort), cmp.Or(e.Gauge.Window, m.Gauge.Window)}
	if e.Quotas != (Quotas{}) {
		m.Quotas = e.Quotas
	}
	more := e.Spent.beyond(Spend{})
	if e.Call != "" {
		if e.Call != m.Call {
			m.Call, m.Counted = e.Call, Spend{}
		}
		more = e.Spent.beyond(m.Counted)
		m.Counted = m.Counted.Plus(more)
	}
	m.Unbilled, m.Cost = m.Unbilled.Plus(more), m.Cost+more.Cost
}
