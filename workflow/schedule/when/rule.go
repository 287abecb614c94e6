// Package when says when a task runs. It reads Chinese and English phrases,
// durations, cron expressions and ISO times into a [Rule], and works out a
// rule's runs. It does no I/O: the zone is that of the time that it is given.
package when

import (
	"time"

	"botmux/assets/texts"
)

// Kind is how a Rule is stated.
type Kind string

// The kinds of Rule.
const (
	Cron     Kind = "cron"     // by the calendar and the wall clock
	Interval Kind = "interval" // counted from the last run
	Once     Kind = "once"
)

// Rule is when a task runs. Its JSON form is also that of "parsed" in workflow
// files and in the schedules of botmux for Node.
type Rule struct {
	Kind    Kind      `json:"kind"`
	Expr    string    `json:"expr,omitempty"`    // Cron
	Minutes int       `json:"minutes,omitempty"` // Interval
	At      time.Time `json:"runAt,omitzero"`    // Once
}

const (
	day     = 24 * time.Hour
	week    = 7 * day
	maxSpan = 3660 * day
)

// First returns the rule's first run after now, or an [Error] that says why there is none.
func (r Rule) First(now time.Time) (time.Time, error) {
	switch r.Kind {
	case Cron:
		table, err := parseCron(r.Expr)
		if err != nil {
			return time.Time{}, err
		}
		next := table.next(now)
		if next.IsZero() {
			return next, refuse(NeverFires, texts.WhenNeverFires.With(r.Expr))
		}
		return next, nil
	case Interval:
		if r.Minutes < 1 || r.Minutes > int(maxSpan/time.Minute) {
			return time.Time{}, refuse(BadInterval, texts.WhenSpanRange)
		}
		return now.Truncate(time.Second).Add(time.Duration(r.Minutes) * time.Minute), nil
	case Once:
		at := r.At.In(now.Location())
		if !at.After(now) {
			return time.Time{}, refuse(InPast, texts.WhenInPast.With(Format(at), now.Location()))
		}
		return at, nil
	}
	return time.Time{}, refuse(NoSchedule, texts.WhenUnknownKind.With(string(r.Kind)))
}

// Next returns the first run strictly after a time, or the zero time if there is none.
func (r Rule) Next(after time.Time) time.Time {
	next, _ := r.First(after)
	return next
}

// Runs lists at most n runs, beginning with first.
func (r Rule) Runs(first time.Time, n int) []time.Time {
	runs := make([]time.Time, 0, n)
	for at := first; !at.IsZero() && len(runs) < n; at = r.Next(at) {
		runs = append(runs, at)
	}
	return runs
}

// Format writes a time for people, in its own zone.
func Format(t time.Time) string { return t.Format("2006-01-02 15:04") }
