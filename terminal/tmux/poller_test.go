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

func TestWatchReportsOnlyWhatTheLastReadingMayHaveMissed(t *testing.T) {
	for read, want := range map[int64]bool{100: true, 101: true, 102: false} {
		w := watch{pane: &pane{proof: tagFormat, want: "a.1"}, since: 100, size: "160x50"}
		w.pane.read.Store(read)
		if got := w.update(activity{tag: "a.1", size: "160x50", last: 101}, 103); got != want {
			t.Errorf("output in second 101, read in %d: got %v", read, got)
		}
	}
}
