package host

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"botmux/assets/texts"
	"botmux/store/config"
	"botmux/terminal"
)

// Config is what Hosts need from the daemon.
type Config struct {
	Here
	Build
	// ID tells this installation from others that use the same machines. It is called only once there is a host.
	ID func() (string, error)
	// Transport returns the way to a host whose entry has been checked. If nil, it is Reach.
	Transport func(name string, entry config.Host) (Transport, error)
	// Changed, if set, hears that a host's State is another. It must not block.
	Changed func(name string)
}

// Hosts keeps a link to each host, for as long as its context lasts. With no host, it does nothing.
type Hosts struct {
	Config
	ctx     context.Context
	running sync.WaitGroup

	mu       sync.Mutex
	listed   map[string]*listing
	setup    Setup
	machines map[Address]*machine
	holds    map[string]map[*Hold]bool // by host
	visit    func(from Address, name string) Handler
}

// listing is one host of config.json.
type listing struct {
	entry     config.Host
	transport Transport
	fault     texts.Text // why it has no transport
}

// New returns Hosts that know no host yet.
func New(ctx context.Context, config Config) *Hosts {
	if config.Transport == nil {
		config.Transport = Reach
	}
	if config.Changed == nil {
		config.Changed = func(string) {}
	}
	return &Hosts{Config: config, ctx: ctx, machines: map[Address]*machine{}, holds: map[string]map[*Hold]bool{}}
}

// Wait returns once the context has ended, and every link with it.
func (h *Hosts) Wait() {
	<-h.ctx.Done()
	h.mu.Lock() // after this, none is started
	clear(h.listed)
	h.mu.Unlock()
	h.running.Wait()
}

// Set puts a configuration in force. A host whose entry is as it was keeps its link.
func (h *Hosts) Set(entries map[string]config.Host, setup Setup) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before, news := h.listed, !reflect.DeepEqual(setup, h.setup)
	h.listed, h.setup = map[string]*listing{}, setup
	for name, entry := range entries {
		if old := before[name]; old != nil && reflect.DeepEqual(old.entry, entry) {
			h.listed[name] = old
		} else {
			h.listed[name] = h.list(name, entry)
		}
	}
	for at, m := range h.machines {
		if m.listing != h.listed[at.Host] {
			m.stop()
		} else if news {
			terminal.Nudge(m.news)
		}
	}
	for name := range h.listed {
		h.start(Address{Host: name})
	}
	for name, holds := range h.holds {
		for hold := range holds {
			if h.start(hold.at); before[name] != h.listed[name] {
				hold.wake()
			}
		}
	}
}

func (h *Hosts) list(name string, entry config.Host) *listing {
	l := &listing{entry: entry}
	err := entry.Check(name)
	if err == nil {
		l.transport, err = h.Transport(name, entry)
	}
	if err != nil {
		l.transport, l.fault = nil, badEntry.With(texts.Of(err))
		h.Log.Warn("a host cannot be used", "host", name, "error", err)
	}
	return l
}

// Receive says who serves the streams that workers open. visit returns nil for a name that it does not know.
func (h *Hosts) Receive(visit func(from Address, name string) Handler) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.visit = visit
}

// Names lists the hosts of config.json, in order.
func (h *Hosts) Names() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.listed))
}

// Machine returns the one Address of the machine that at means.
func (h *Hosts) Machine(at Address) Address {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.key(at)
}

func (h *Hosts) key(at Address) Address {
	if h.fleet(at.Host) == nil {
		at.Session = ""
	}
	return at
}

// State is what is known of a machine now. It starts nothing.
func (h *Hosts) State(at Address) State {
	h.mu.Lock()
	defer h.mu.Unlock()
	state, _ := h.stateOf(at)
	return state
}

func (h *Hosts) stateOf(at Address) (State, *Link) {
	l, m := h.listed[at.Host], h.machines[h.key(at)]
	switch {
	case at.Host == "":
		return State{Phase: Up}, nil
	case h.ctx.Err() != nil:
		return State{Phase: Connecting}, nil // that we are stopping is no news of the host
	case l == nil:
		return State{Phase: Away, Why: notListed}, nil
	case l.transport == nil:
		return State{Phase: Away, Why: l.fault}, nil
	case m == nil || m.ctx.Err() != nil:
		return State{Phase: OnDemand}, nil
	case m.link != nil && (m.link.mux.IsClosed() || m.link.ctx.Err() != nil):
		return State{Phase: Connecting, Since: m.state.Since, About: m.state.About}, nil
	}
	return m.state, m.link
}

// Retry has a machine that is Away tried again now.
func (h *Hosts) Retry(at Address) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.machines[h.key(at)]; m != nil && m.state.Phase == Away {
		terminal.Nudge(m.retry)
	}
}

// A Hold says that somebody needs a machine. One of a Fleet runs only while it is held.
type Hold struct {
	hosts *Hosts
	at    Address
	wake  func()
}

// Hold has wake, which must not block, called at each change of the machine's State, until Release.
func (h *Hosts) Hold(at Address, wake func()) *Hold {
	h.mu.Lock()
	defer h.mu.Unlock()
	hold := &Hold{h, at, wake}
	if h.holds[at.Host] == nil {
		h.holds[at.Host] = map[*Hold]bool{}
	}
	h.holds[at.Host][hold] = true
	h.start(at)
	return hold
}

// Release may be repeated.
func (hold *Hold) Release() {
	h := hold.hosts
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.holds[hold.at.Host], hold); len(h.holds[hold.at.Host]) == 0 {
		delete(h.holds, hold.at.Host)
	}
	h.rest(h.key(hold.at))
}

// Open starts a stream to a worker's Handler, as Link.Open does, and holds the machine until it is closed.
// It waits for a link that is Connecting.
func (h *Hosts) Open(ctx context.Context, at Address, name string, first any) (*Stream, error) {
	changed := make(chan struct{}, 1)
	hold := h.Hold(at, func() { terminal.Nudge(changed) })
	for {
		h.mu.Lock()
		state, link := h.stateOf(at)
		h.mu.Unlock()
		var err error
		switch {
		case link != nil:
			return link.open(ctx, name, first, hold.Release)
		case state.Phase == Up:
			err = errors.New("this machine has no link to itself")
		case state.Phase == Away:
			err = Unreachable(at.Host, state.Why)
		case state.Phase == OnDemand && at.Session == "":
			err = needsTopic.With(at.Host)
		default:
			select {
			case <-changed:
				continue
			case <-ctx.Done():
				err = ctx.Err()
			case <-h.ctx.Done():
				err = Unreachable(at.Host, linkLost)
			}
		}
		hold.Release()
		return nil, err
	}
}
