package session

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"botmux/bridge"
	"botmux/store"
)

// A Forecast says what a bot's next sessions will be created with, so that their CLIs can be started ahead.
type Forecast struct {
	Spec  Spec   // a variable that is empty in its Env is set when the session is known
	Like  string // a session that has the role which they will have
	Count int
}

// spares has each spare, by the id that its session will have, from before its launch until that session's own.
const spares = store.Bucket[spare]("session-spares")

type spare struct {
	ID   string `json:"id"`
	Spec Spec   `json:"spec"`
	Free bool   `json:"free,omitempty"` // a new session may claim it
}

// reserved is a spare's place among its bot's CLIs. Whoever takes it out of Manager.reserved has the pane.
type reserved struct {
	bot     string
	ending  chan struct{} // set while the keeper ends it, and closed afterwards
	claimed time.Time     // only the keeper touches it
}

// serves is a first look. The launch takes the exact one.
func (s spare) serves(spec Spec) bool {
	return reflect.DeepEqual(s.Spec, spec.unassigned(s.Spec.lateVars()))
}

// lateVars are the variables that a spare's Spec leaves for its session to fill.
func (s Spec) lateVars() (names []string) {
	for name, value := range s.Env {
		if value == "" {
			names = append(names, name)
		}
	}
	return names
}

// unassigned leaves out what a spare need not know when it starts.
func (s Spec) unassigned(late []string) Spec {
	s.Title, s.Owner, s.ForGuest, s.Env = "", bridge.Sender{}, false, maps.Clone(s.Env)
	for _, name := range late {
		if _, set := s.Env[name]; set {
			s.Env[name] = ""
		}
	}
	return s
}

// newID returns the id of a spare that a session with spec can use, or else a fresh one.
func (m *Manager) newID(tx *store.Tx, spec Spec) (string, error) {
	profile, _ := m.Profile(spec.Bot)
	spec.Confined = spec.Confined || profile.ConfineAll || spec.ForGuest && !profile.TrustGuests
	all, err := spares.Values(tx, "")
	i := slices.IndexFunc(all, func(s spare) bool { return s.Free && s.serves(spec) })
	if i < 0 {
		return uuid.NewString(), err
	}
	all[i].Free = false
	return all[i].ID, spares.Put(tx, all[i].ID, all[i])
}

// handOverSpare precedes each launch on this machine, which deals with whatever spare has the session's id.
func (m *Manager) handOverSpare(id string) {
	for {
		m.mu.Lock()
		r := m.reserved[id]
		if r == nil || r.ending == nil {
			delete(m.reserved, id)
			m.mu.Unlock()
			return
		}
		ending := r.ending
		m.mu.Unlock()
		<-ending
	}
}

// spareRoom counts the places that a bot's spares take, besides the one with that id. It needs m.mu.
func (m *Manager) spareRoom(bot, besides string) (taken int) {
	for id, r := range m.reserved {
		if owner := m.residents[id]; r.bot == bot && id != besides && (owner == nil || !owner.live) {
			taken++
		}
	}
	return taken
}

// bearsOnSpares reports a change in the room for spares, or a use that may call for other ones. It needs m.mu.
func (m *Manager) bearsOnSpares(before, now presence) bool {
	used := before.status != now.status && (before.status == Starting || now.status == Working && m.spareRoom(now.bot, "") == 0)
	return used || before.live != now.live || before.waitsSince.IsZero() != now.waitsSince.IsZero()
}

// freeRoom is how many more CLIs a bot may run. It needs m.mu.
func (m *Manager) freeRoom(bot string, most int) int {
	if most == 0 {
		return 1
	}
	most -= m.spareRoom(bot, "")
	for _, r := range m.residents {
		if r.bot == bot && (r.live || !r.waitsSince.IsZero()) {
			most--
		}
	}
	return most
}

// leftSpares finds those that an earlier daemon left, and that no launch has dealt with.
func leftSpares(tx *store.Tx) (map[string]*reserved, error) {
	left := map[string]*reserved{}
	return left, spares.Each(tx, "", func(id string, s spare) error {
		info, _ := Get(tx, id)
		if state, _, _ := states.Get(tx, id); info.Host != "" || state.Launches == 0 && !state.Launching {
			left[id] = &reserved{bot: s.Spec.Bot}
		}
		return nil
	})
}
