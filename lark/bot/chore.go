package bot

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"botmux/session/backoff"
	"botmux/terminal"
)

const (
	firstRetry = time.Second
	// lastRetry is long because a call that keeps failing still spends the monthly quota.
	lastRetry = 30 * time.Minute
)

// A chore is background work that runs when asked, and again until it succeeds. It costs nothing in between.
type chore struct{ asked, hurried chan struct{} }

func newChore() chore { return chore{make(chan struct{}, 1), make(chan struct{}, 1)} }

func (c chore) ask() {
	terminal.Nudge(c.asked)
	c.hurry()
}

// hurry cuts short the wait before a retry.
func (c chore) hurry() { terminal.Nudge(c.hurried) }

func (c chore) run(ctx context.Context, work func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.asked:
		}
		retry(ctx, c.hurried, func(ctx context.Context) error {
			terminal.Unnudge(c.asked)
			terminal.Unnudge(c.hurried)
			return work(ctx)
		})
	}
}

// retry reports whether work succeeded before ctx ended.
func retry(ctx context.Context, hurried <-chan struct{}, work func(context.Context) error) bool {
	pauses := backoff.Pauses{First: firstRetry, Longest: lastRetry}
	for work(ctx) != nil {
		select {
		case <-ctx.Done():
			return false
		case <-hurried:
		case <-time.After(pauses.Next()):
		}
	}
	return true
}

// A link that keeps breaking must not spend the monthly quota on catching up.
const (
	freeRuns  = 10
	pacedRuns = 15 * time.Minute
)

// paced limits how often work succeeds: freeRuns times in quick succession, and then once every pacedRuns.
func paced(work func(context.Context) error) func(context.Context) error {
	limit := rate.NewLimiter(rate.Every(pacedRuns), freeRuns)
	return func(ctx context.Context) error {
		if err := work(ctx); err != nil {
			return err
		}
		return limit.Wait(ctx)
	}
}
