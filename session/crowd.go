package session

import (
	"context"
	"slices"
	"time"
)

// presence is what the Manager needs to know to keep a bot's CLIs within Profile.MaxLive.
type presence struct {
	bot         string
	live        bool
	suspendable bool
	lastActive  time.Time
}

func presenceOf(c *core) presence {
	return presence{
		bot: c.info.Bot, live: c.Process != nil && c.Process.Ending == "" && !c.info.Adopted(),
		suspendable: c.suspendable(), lastActive: c.info.LastActive,
	}
}

// report takes an actor's presence, and suspends the longest-idle CLIs of a bot that has too many.
func (m *Manager) report(id string, now presence) {
	m.mu.Lock()
	r := m.residents[id]
	before := r.presence
	r.presence = now
	m.mu.Unlock()
	if now.live && !before.live || now.suspendable && !before.suspendable {
		if profile, err := m.Profile(now.bot); err == nil && profile.MaxLive > 0 {
			m.thin(now.bot, profile.MaxLive)
		}
	}
}

func (m *Manager) thin(bot string, most int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var idle []string
	live := 0
	for id, r := range m.residents {
		if r.bot != bot || !r.live {
			continue
		}
		if live++; r.suspendable {
			idle = append(idle, id)
		}
	}
	if live <= most {
		return
	}
	slices.SortFunc(idle, func(a, b string) int { return m.residents[a].lastActive.Compare(m.residents[b].lastActive) })
	for _, id := range idle[:min(len(idle), live-most)] {
		m.group.Go("suspend "+id, func(ctx context.Context) error {
			_ = m.Do(ctx, id, suspend{}) // a session that has closed meanwhile needs nothing
			return nil
		})
	}
}
