// Package backoff spaces out the attempts at something that keeps failing.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Pauses double from First to Longest. It is not safe for concurrent use.
type Pauses struct {
	First, Longest time.Duration
	// Jitter takes up to a quarter off each, so that those who failed together do not return together.
	Jitter bool
	last   time.Duration
}

// Next returns the next pause.
func (p *Pauses) Next() time.Duration {
	p.last = min(max(2*p.last, p.First), p.Longest)
	if p.Jitter {
		return p.last - rand.N(p.last/4)
	}
	return p.last
}

// Reset starts again from First.
func (p *Pauses) Reset() { p.last = 0 }

// Sleep waits for d, and reports whether ctx is still alive.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
