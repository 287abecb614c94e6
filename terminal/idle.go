package terminal

import (
	"regexp"
	"slices"
	"time"
)

const (
	// completionWait confirms a completion mark.
	completionWait = 500 * time.Millisecond
	// quietWait is how long the screen must stay the same.
	quietWait = 2 * time.Second
	// spinnerWait is how long ago a spinner must last have moved.
	spinnerWait = 3 * time.Second
)

// IdleDetector guesses from successive screens that a CLI waits for input. It is
// the last level of evidence. It compares screens, so a repaint is no activity,
// and a spinner character counts only when it moves. Use a new one for each turn.
type IdleDetector struct {
	// Completion, if set, matches a line that the CLI prints when a turn ends. One
	// that was on the first screen belongs to an earlier turn.
	Completion *regexp.Regexp

	lines     []string
	marks     []string
	changed   time.Time
	spun      time.Time
	completed time.Time
}

// Observe takes a screen's lines as they are at now, and reports whether the CLI is idle.
// Call it a few times a second: what happens between calls goes unseen.
func (d *IdleDetector) Observe(lines []string, now time.Time) (idle bool) {
	if first := d.changed.IsZero(); first || !slices.Equal(lines, d.lines) {
		marks := d.marksIn(lines)
		if !first && spinnerMoved(d.lines, lines) {
			d.spun, d.completed = now, time.Time{}
		}
		if len(marks) == 0 || d.confirmed(now) { // what follows a turn's end may be the next turn
			d.completed = time.Time{}
		}
		if !first && hasNewMark(d.marks, marks) {
			d.completed = now
		}
		d.lines, d.marks, d.changed = lines, marks, now
	}
	return d.confirmed(now) || now.Sub(d.changed) >= quietWait && now.Sub(d.spun) >= spinnerWait
}

func (d *IdleDetector) confirmed(now time.Time) bool {
	return !d.completed.IsZero() && now.Sub(d.completed) >= completionWait
}

func (d *IdleDetector) marksIn(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return d.Completion == nil || !d.Completion.MatchString(line)
	})
}

// hasNewMark tells a mark that was added from old ones scrolling away.
func hasNewMark(before, after []string) bool {
	return len(after) > len(before) || !slices.Equal(before[len(before)-len(after):], after)
}

// spinnerMoved reports whether a line that starts with a spinner character is new.
func spinnerMoved(before, after []string) bool {
	return slices.ContainsFunc(after, func(line string) bool {
		return isSpinner(firstRune(line)) && !slices.Contains(before, line)
	})
}
