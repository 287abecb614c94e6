package alerts

import (
	"sync"
	"time"
)

const perMinute = 60

// meters count each webhook's requests, in memory, so that turning one away costs no write.
type meters struct {
	mu       sync.Mutex
	admitted map[string][]time.Time // the last perMinute
	refused  map[string]Refusals
}

// spend counts a request, or returns how long it is until one may come.
func (m *meters) spend(id string, now time.Time) (wait time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	times := m.admitted[id]
	if len(times) == perMinute {
		if wait = time.Minute - now.Sub(times[0]); wait > 0 {
			return wait
		}
		times = times[1:]
	}
	if m.admitted == nil {
		m.admitted = map[string][]time.Time{}
	}
	m.admitted[id] = append(times, now)
	return 0
}

func (m *meters) refuse(id string, status int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refused == nil {
		m.refused = map[string]Refusals{}
	}
	m.refused[id] = Refusals{Count: m.refused[id].Count + 1, Last: time.Now(), Status: status}
}

func (m *meters) refusals(id string) Refusals {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.refused[id]
}
