package backoff

import (
	"testing"
	"time"
)

func TestPausesDoubleUpToTheLongestAndStartAfresh(t *testing.T) {
	pauses := Pauses{First: time.Second, Longest: 5 * time.Second, Jitter: true}
	for range 2 {
		for _, most := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 5 * time.Second, 5 * time.Second} {
			if pause := pauses.Next(); pause > most || pause < most*3/4 {
				t.Errorf("paused for %v, want a little under %v", pause, most)
			}
		}
		pauses.Reset()
	}
}
