package supervise

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachChildBacksOffByItselfAndAFinishedOneStaysFinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		group, began := NewGroup(ctx, slog.New(slog.DiscardHandler)), time.Now()
		var broken, healthy []time.Duration
		group.Go("broken", func(context.Context) error {
			broken = append(broken, time.Since(began))
			panic("always")
		})
		time.Sleep(10 * time.Minute)
		group.Go("healthy", func(context.Context) error {
			if healthy = append(healthy, time.Since(began)-10*time.Minute); len(healthy) == 1 {
				return errors.New("once")
			}
			return nil
		})
		group.Wait()
		if want := []time.Duration{0, firstPause}; !slices.Equal(healthy, want) {
			t.Errorf("the healthy child ran at %v, want %v", healthy, want)
		}
		if last := len(broken) - 1; broken[2]-broken[1] != 2*firstPause || broken[last]-broken[last-1] != longestPause {
			t.Errorf("the broken child ran at %v", broken)
		}
	})
}
