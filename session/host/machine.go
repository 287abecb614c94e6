package host

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/hashicorp/yamux"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/supervise"
)

const (
	// The pause before the next attempt is a quarter of the outage so far, within these.
	shortestPause = 100 * time.Millisecond
	longestPause  = 15 * time.Second
	// A link that ends sooner than steadyAfter has not ended the outage.
	steadyAfter = 2 * time.Second
	longestFact = 1024
)

// setupOp is the first call over a link, and is repeated when the configuration changes.
var setupOp = Op[Setup, About]{Name: "setup"}

// machine keeps one link up.
type machine struct {
	*listing
	hosts       *Hosts
	at          Address
	ctx         context.Context
	stop        context.CancelFunc
	done        chan struct{}
	retry, news chan struct{}

	// These need hosts.mu.
	state   State
	link    *Link
	tried   time.Time   // when the last attempt began that has ended
	resting *time.Timer // runs while nobody holds a machine of a Fleet
	suspend bool        // it was stopped for that reason
}

// start gives at a machine, unless it has one or can have none. It needs h.mu.
func (h *Hosts) start(at Address) {
	at = h.key(at)
	l, earlier := h.listed[at.Host], h.machines[at]
	if earlier != nil && earlier.resting != nil {
		earlier.resting.Stop()
		earlier.resting = nil
	}
	if l == nil || l.transport == nil || h.ctx.Err() != nil || earlier != nil && earlier.ctx.Err() == nil || h.fleet(at.Host) != nil && at.Session == "" {
		return
	}
	m := &machine{
		listing: l, hosts: h, at: at, state: State{Phase: Connecting, Since: time.Now()},
		done: make(chan struct{}), retry: make(chan struct{}, 1), news: make(chan struct{}, 1),
	}
	m.ctx, m.stop = context.WithCancel(h.ctx)
	h.machines[at] = m
	h.running.Go(func() {
		defer close(m.done)
		if earlier != nil {
			<-earlier.done
		}
		supervise.Keep(m.ctx, h.Log, "host "+at.Host, m.keep)
		m.finish()
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.machines[at] == m {
			delete(h.machines, at)
		}
	})
}

func (m *machine) keep(ctx context.Context) error {
	for outage := time.Now(); ; {
		began := time.Now()
		up, why := m.attempt(ctx)
		if ctx.Err() != nil {
			return nil
		}
		phase := Away
		if !up.IsZero() && time.Since(up) > steadyAfter {
			outage = time.Now()
		}
		if !up.IsZero() && why != silent && time.Since(outage) < 5*steadyAfter {
			phase = Connecting // most lost links are back at the first try, and nobody needs to hear of those
		}
		m.report(nil, func(s *State) { s.Phase, s.Why, m.tried = phase, why, began })
		select {
		case <-ctx.Done():
			return nil
		case <-m.retry:
		case <-time.After(min(max(time.Since(outage)/4, shortestPause), longestPause)):
		}
	}
}

// attempt makes a link, and returns once that has ended. up is when it began to work, if it did.
func (m *machine) attempt(ctx context.Context) (up time.Time, why texts.Text) {
	conn, err := m.dial(ctx, func(progress texts.Text) { m.report(nil, func(s *State) { s.Why = progress }) })
	if err != nil {
		return up, texts.Of(err)
	}
	defer conn.Close()
	link, err := newLink(ctx, m.at.Host, conn, m.entry.KeepAlive(), yamux.Client)
	if err != nil {
		return up, texts.Of(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- link.serve(m.hosts.Log, mostVisits, m.visit) }()
	for link.ctx.Err() == nil {
		about, err := m.introduce(link)
		if err != nil {
			if !errors.Is(err, ErrAway) && link.ctx.Err() == nil {
				why = texts.Of(err)
			}
			link.end()
			break
		}
		if m.report(link, func(s *State) { s.Phase, s.Why, s.About = Up, texts.Text{}, about }); up.IsZero() {
			up = time.Now()
		}
		select {
		case <-m.news:
		case <-link.ctx.Done():
		}
	}
	switch err := <-ended; {
	case why != texts.Text{}:
		return up, why
	case errors.Is(err, yamux.ErrKeepAliveTimeout):
		return up, silent
	}
	if far, is := conn.(*farShell); is {
		return up, far.lastWords(linkLost)
	}
	return up, linkLost
}

func (m *machine) dial(ctx context.Context, progress func(texts.Text)) (io.ReadWriteCloser, error) {
	if fleet, is := m.transport.(Fleet); is {
		if err := fleet.Prepare(ctx, m.at.Session, progress); err != nil {
			return nil, err
		}
	}
	if direct, is := m.transport.(Dialer); is {
		return direct.Dial(ctx, m.at.Session)
	}
	return m.startWorker(ctx, progress)
}

func (m *machine) introduce(link *Link) (About, error) {
	m.hosts.mu.Lock()
	setup := m.hosts.setup
	m.hosts.mu.Unlock()
	ctx, cancel := context.WithTimeout(link.ctx, answerWithin)
	defer cancel()
	about, err := setupOp.Over(ctx, link, setup)
	for _, fact := range []*string{&about.Version, &about.Platform, &about.Home, &about.UserDir} {
		*fact = bridge.Shorten(*fact, longestFact)
	}
	return about, err
}

func (m *machine) visit(name string) Handler {
	m.hosts.mu.Lock()
	visit := m.hosts.visit
	m.hosts.mu.Unlock()
	if visit == nil {
		return nil
	}
	return visit(m.at, name)
}

// report changes the State, and tells those who hold the machine.
func (m *machine) report(link *Link, change func(*State)) {
	h := m.hosts
	h.mu.Lock()
	before, same := m.state, m.link == link
	change(&m.state)
	if m.link = link; (m.state.Phase == Up) != (before.Phase == Up) {
		m.state.Since = time.Now()
	}
	now := m.state
	if same = same && now == before; !same {
		for hold := range h.holds[m.at.Host] {
			if h.key(hold.at) == m.at {
				hold.wake()
			}
		}
	}
	h.mu.Unlock()
	if !same {
		h.Log.Info("host", "host", m.at.Host, "session", m.at.Session, "phase", now.Phase, "why", now.Why.En)
		h.Changed(m.at.Host)
	}
}
