package terminal

import (
	"regexp"
	"slices"
	"strings"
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
	// Ready, if set, must match the screen before it counts as idle.
	Ready *regexp.Regexp

	lines     []string
	marks     []string
	changed   time.Time
	spun      time.Time
	completed time.Time
}

// Observe takes the screen as it is at now and reports whether the CLI is idle.
// Call it a few times a second: what happens between calls goes unseen.
func (d *IdleDetector) Observe(screen Screen, now time.Time) (idle bool) {
	if first := d.changed.IsZero(); first || !slices.Equal(screen.Lines, d.lines) {
		marks := d.marksIn(screen.Lines)
		if !first && spinnerMoved(d.lines, screen.Lines) {
			d.spun, d.completed = now, time.Time{}
		}
		if len(marks) == 0 {
			d.completed = time.Time{}
		} else if !first && hasNewMark(d.marks, marks) {
			d.completed = now
		}
		d.lines, d.marks, d.changed = screen.Lines, marks, now
	}
	if d.Ready != nil && !d.Ready.MatchString(strings.Join(screen.Lines, "\n")) {
		return false
	}
	if !d.completed.IsZero() && now.Sub(d.completed) >= completionWait {
		return true
	}
	return now.Sub(d.changed) >= quietWait && now.Sub(d.spun) >= spinnerWait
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
