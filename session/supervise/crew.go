package supervise

import (
	"context"
	"sync/atomic"
	"time"
)

// How many of a Crew's goroutines wait for more work, and for how long.
const (
	mostIdle    = 4
	longestIdle = 5 * time.Second
)

// A Crew runs functions on goroutines that it uses again. Deep calls then grow a few
// stacks once, and not a new one each time, or that of each of a thousand callers.
type Crew struct {
	done <-chan struct{}
	work chan func()
	idle atomic.Int32
}

// NewCrew returns a Crew that keeps no goroutine once ctx has ended.
func NewCrew(ctx context.Context) *Crew { return &Crew{done: ctx.Done(), work: make(chan func())} }

// Go starts fn at once, however many others run.
func (c *Crew) Go(fn func()) {
	select {
	case c.work <- fn:
	default:
		go c.serve(fn)
	}
}

// Do is Guard on one of the Crew's goroutines.
func (c *Crew) Do(fn func() error) error {
	done := make(chan error, 1)
	c.Go(func() { done <- Guard(fn) })
	return <-done
}

func (c *Crew) serve(fn func()) {
	for ; fn != nil; fn = c.await() {
		fn()
	}
}

func (c *Crew) await() (fn func()) {
	defer c.idle.Add(-1)
	if c.idle.Add(1) <= mostIdle {
		select {
		case fn = <-c.work:
		case <-time.After(longestIdle):
		case <-c.done:
		}
	}
	return fn
}
