package host

import (
	"context"
	"time"

	"botmux/assets/texts"
)

// linger is how long a Fleet's machine outlasts its last Hold, for what features do after a CLI has ended.
const linger = 5 * time.Second

// A Fleet is a Transport that gives each session a machine of its own, and a disk that outlives it.
// Each method may be repeated, also after a crash.
type Fleet interface {
	Transport
	// Prepare returns once the session's machine runs, and meanwhile tells progress what it waits for. It comes
	// before every attempt at a link, and so replaces a machine that has died, on which the CLI is then found gone.
	Prepare(ctx context.Context, session string, progress func(texts.Text)) error
	// Suspend ends the machine and keeps its disk. It is called once nobody needs the machine, and never because the daemon stops.
	Suspend(ctx context.Context, session string) error
}

// Fleet returns a host's Transport if that is a Fleet, and otherwise nil.
func (h *Hosts) Fleet(name string) Fleet {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.fleet(name)
}

func (h *Hosts) fleet(name string) (fleet Fleet) {
	if l := h.listed[name]; l != nil {
		fleet, _ = l.transport.(Fleet)
	}
	return fleet
}

// held needs h.mu.
func (h *Hosts) held(at Address) bool {
	for hold := range h.holds[at.Host] {
		if hold.at == at {
			return true
		}
	}
	return false
}

// rest has a Fleet's machine suspended soon, if nobody holds it. It needs h.mu.
func (h *Hosts) rest(at Address) {
	m := h.machines[at]
	if m == nil || at.Session == "" || m.resting != nil || h.held(at) {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(linger, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if m.resting == timer && m.ctx.Err() == nil {
			m.suspend = true
			m.stop()
		}
	})
	m.resting = timer
}

// finish suspends a machine that was stopped for that. Its successor waits until this has returned.
func (m *machine) finish() {
	h := m.hosts
	h.mu.Lock()
	suspend := m.suspend
	h.mu.Unlock()
	if !suspend {
		return
	}
	ctx, cancel := context.WithTimeout(h.ctx, 2*time.Minute)
	defer cancel()
	if err := m.transport.(Fleet).Suspend(ctx, m.at.Session); err != nil {
		h.Log.Warn("a machine cannot be suspended", "host", m.at.Host, "session", m.at.Session, "error", err)
	}
}
