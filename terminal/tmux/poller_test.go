package tmux

import "testing"

func TestWatchIsSilentWhileIdleAndReportsAnEndOnce(t *testing.T) {
	w := watch{pane: &pane{proof: tagFormat, want: "a.1"}, since: 100, size: "160x50"}
	for i, step := range []struct {
		seen activity
		now  int64
		want bool
	}{
		{activity{tag: "a.1", size: "160x50", last: 99}, 101, false},
		{activity{tag: "a.1", size: "160x50", last: 101}, 102, true}, // in the second of the last look
		{activity{tag: "a.1", size: "160x50", last: 101}, 107, false},
		{activity{tag: "a.1", size: "100x30", last: 101}, 112, true},
		{activity{tag: "b.2", last: 113}, 113, true},
		{activity{}, 114, false},
	} {
		if got := w.update(step.seen, step.now); got != step.want {
			t.Errorf("step %d: got %v", i, got)
		}
	}
}
