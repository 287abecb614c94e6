package supervise

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// The bubble fails the test if a goroutine is left, or if the work waits for ever.
func TestACrewRunsAnyNumberAtOnceAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		crew := NewCrew(ctx)
		var begun sync.WaitGroup
		begun.Add(10 * mostIdle)
		for range 10 * mostIdle {
			crew.Go(func() { begun.Done(); begun.Wait() })
		}
		if synctest.Wait(); crew.idle.Load() != mostIdle {
			t.Errorf("%d goroutines are kept", crew.idle.Load())
		}
		time.Sleep(longestIdle) // on the bubble's clock
		if synctest.Wait(); crew.idle.Load() != 0 {
			t.Errorf("%d goroutines outlast the work", crew.idle.Load())
		}
		if err := crew.Do(func() error { panic("broken") }); !errors.Is(err, ErrPanic) {
			t.Errorf("a panic gives %v", err)
		}
		cancel()
		if err := crew.Do(ctx.Err); !errors.Is(err, context.Canceled) {
			t.Errorf("work after the end gives %v", err)
		}
	})
}
