package bot

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestALinkThatBreaksEveryMinuteIsCaughtUpWithRarelyButInTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, runs := newChore(), make(chan time.Time, 24*60)
		go c.run(t.Context(), paced(func(context.Context) error { runs <- time.Now(); return nil }))
		var asked, ran time.Time
		for range cap(runs) {
			time.Sleep(time.Minute)
			asked = time.Now()
			c.ask()
		}
		time.Sleep(pacedRuns + time.Second)
		count := len(runs)
		for range count {
			ran = <-runs
		}
		if count > 110 || ran.Before(asked) {
			t.Fatalf("%d runs in a day; the last at %v, for a break at %v", count, ran, asked)
		}
	})
}
