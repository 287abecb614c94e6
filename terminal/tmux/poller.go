package tmux

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The poller slows from one pace to the other while nothing happens.
const (
	busyPoll = 2 * time.Second
	idlePoll = 5 * time.Second
)

// A poller looks at all of a server's panes with one call, for as long as any is watched.
type poller struct {
	client  *client
	mu      sync.Mutex
	watches map[*watch]struct{}
	cancel  context.CancelFunc
}

type watch struct {
	pane    *pane
	changed func()
	since   int64 // the second of the last poll
	size    string
	over    bool // the pane's end has been reported
}

// activity is what a poll learns about a pane.
type activity struct {
	tag, shell string
	dead       bool
	size       string
	last       int64 // the second of its window's latest output
}

func (p *poller) watch(target *pane, changed func()) (stop func()) {
	w := &watch{pane: target, changed: changed, since: time.Now().Unix()}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.watches) == 0 {
		ctx, cancel := context.WithCancel(context.Background())
		p.watches, p.cancel = map[*watch]struct{}{}, cancel
		go p.run(ctx)
	}
	p.watches[w] = struct{}{}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if delete(p.watches, w); len(p.watches) == 0 {
			p.cancel()
		}
	}
}

func (p *poller) run(ctx context.Context) {
	for pause := busyPoll; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if pause = min(2*pause, idlePoll); p.poll(ctx) {
			pause = busyPoll
		}
	}
}

// poll tells the watchers of panes that changed, and reports whether there were any.
func (p *poller) poll(ctx context.Context) (busy bool) {
	now := time.Now().Unix()
	panes, err := p.client.listPanes(ctx, "#{pane_id}", "#{pane_dead}", "#{window_activity}", "#{window_width}x#{window_height}", tagFormat, shellFormat)
	if err != nil && !errors.Is(err, errNoServer) {
		return false
	}
	seen := make(map[string]activity, len(panes))
	for _, f := range panes {
		seen[f[0]] = activity{dead: f[1] == "1", last: int64(number(f[2])), size: f[3], tag: f[4], shell: f[5]}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for w := range p.watches {
		if w.update(seen[w.pane.id], now) {
			w.changed()
			busy = true
		}
	}
	return busy
}

// update reports whether the pane may have changed since the last look. tmux
// counts whole seconds, so output in the second of that look counts again.
func (w *watch) update(a activity, now int64) bool {
	proof := a.tag
	if w.pane.proof == shellFormat {
		proof = a.shell
	}
	over := a.dead || proof != w.pane.want || w.pane.exited()
	changed := over != w.over || !over && (a.last >= max(w.since, w.pane.read.Load()) || a.size != w.size)
	w.over, w.since, w.size = over, now, a.size
	return changed
}
