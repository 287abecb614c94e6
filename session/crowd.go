package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"botmux/session/host"
	"botmux/terminal"
)

// presence is what the Manager needs to know to keep a bot's CLIs within Profile.MaxLive.
type presence struct {
	bot         string
	live        bool // it has a CLI, or may launch one
	leaving     bool // that CLI is being ended, and no other follows
	suspendable bool
	status      Status
	most        int // so that a new limit counts as a change
	lastActive  time.Time
	waitsSince  time.Time // for a CLI; zero if it does not wait
}

func presenceOf(c *core) presence {
	wanted := c.wantsProcess()
	p := presence{
		bot: c.info.Bot, live: (c.Process != nil || wanted && c.inLine == 0) && !c.info.Adopted() && !c.Damaged && c.reach.phase != host.Away,
		leaving: c.Process != nil && c.Process.Ending != "" && !wanted, suspendable: c.suspendable(), lastActive: c.info.LastActive, most: c.maxLive,
		status: c.info.Status,
	}
	if c.inLine > 0 {
		p.waitsSince = c.waitsSince()
	}
	return p
}

func (c *core) waitsSince() time.Time {
	if len(c.Queue.Messages) > 0 {
		return c.Queue.Messages[0].Since
	}
	return c.info.LastActive
}

// placeInLine returns 0 if a session needs no CLI or may launch one, and otherwise its place among those that wait.
func (m *Manager) placeInLine(c *core) int {
	if c.Process != nil || c.Launching || !c.wantsProcess() || c.reach.phase == host.Away {
		return 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	self, since := m.residents[c.info.ID], c.waitsSince()
	place := 1 - c.maxLive + m.spareRoom(c.info.Bot, c.info.ID) // the keeper ends a spare that is in the way
	for id, r := range m.residents {
		ahead := !r.waitsSince.IsZero() && cmp.Or(r.waitsSince.Compare(since), cmp.Compare(id, c.info.ID)) < 0
		if r != self && r.bot == c.info.Bot && (r.live || ahead) {
			place++
		}
	}
	if self.live || c.maxLive == 0 || place <= 0 {
		self.bot, self.live = c.info.Bot, true // under the lock, so that no other session takes the same room
		return 0
	}
	return place
}

// report takes an actor's presence. When that changes the count, it has those in line look again,
// and suspends the longest-idle CLIs to make room for them.
func (m *Manager) report(c *core) {
	m.mu.Lock()
	defer m.mu.Unlock()
	self := m.residents[c.info.ID]
	before, now := self.presence, presenceOf(c)
	if m.bearsOnSpares(before, now) {
		terminal.Nudge(m.crowdChanged)
	}
	self.presence, before.lastActive, before.status = now, now.lastActive, now.status
	if before == now || c.maxLive == 0 {
		return
	}
	var idle []string
	excess := -c.maxLive
	for id, r := range m.residents {
		switch {
		case r.bot != now.bot:
		case !r.waitsSince.IsZero():
			terminal.Nudge(r.inbox.files)
			excess++
		case r.live && !r.leaving:
			if excess++; r.suspendable {
				idle = append(idle, id)
			}
		}
	}
	slices.SortFunc(idle, func(a, b string) int { return m.residents[a].lastActive.Compare(m.residents[b].lastActive) })
	for _, id := range idle[:max(0, min(len(idle), excess))] {
		m.group.Go("suspend "+id, func(ctx context.Context) error {
			_ = m.Do(ctx, id, suspend{}) // a session that has closed meanwhile needs nothing
			return nil
		})
	}
}
