package host

import (
	"context"
	"time"

	"botmux/session/backoff"
)

// A Checker is a Transport that can tell, without starting a machine, why it could start none.
type Checker interface {
	Check(ctx context.Context) error
}

// Sample returns the machine that best shows how a host is. Of a Fleet's, that is the oldest that is Up,
// or else Away, or else Connecting. It starts nothing.
func (h *Hosts) Sample(name string) (Address, State) {
	h.mu.Lock()
	defer h.mu.Unlock()
	at, rank := Address{Host: name}, map[Phase]int{Connecting: 1, Away: 2, Up: 3}
	best, _ := h.stateOf(at)
	for other := range h.machines {
		if other.Host != name {
			continue
		}
		state, _ := h.stateOf(other)
		if rank[state.Phase] > rank[best.Phase] || state.Phase == best.Phase && state.Since.Before(best.Since) {
			at, best = other, state
		}
	}
	return at, best
}

// Insist returns once a machine is Up, or an attempt has failed that tells how it is now, or ctx has ended.
func (h *Hosts) Insist(ctx context.Context, at Address) {
	var asked time.Time
	if h.State(at).Phase == Away {
		asked = time.Now()
		h.Retry(at)
	}
	undecided := func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		state, _ := h.stateOf(at)
		m := h.machines[h.key(at)]
		return m != nil && (state.Phase == Connecting || state.Phase == Away && m.tried.Before(asked))
	}
	for undecided() {
		if !backoff.Sleep(ctx, 20*time.Millisecond) {
			return
		}
	}
}
