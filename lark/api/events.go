package api

import "sync"

// A Subject is a kind of thing that changes, and the name of its events.
type Subject string

// The subjects.
const (
	SessionChanged  Subject = "session"
	ScheduleChanged Subject = "schedule"
	RunChanged      Subject = "workflow-run"
	BotChanged      Subject = "bot"
)

const eventBacklog = 1024

// Events tells watchers, such as the dashboard, what has changed. Publish never waits: a watcher
// that falls behind is disconnected, and starts afresh. The zero value is ready.
type Events struct {
	mu       sync.Mutex
	watchers map[chan Change]struct{}
}

// Change is one event.
type Change struct {
	Subject Subject `json:"-"`
	ID      string  `json:"id"`
}

// Publish says that the thing with this id has changed.
func (e *Events) Publish(subject Subject, id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for watcher := range e.watchers {
		select {
		case watcher <- Change{subject, id}:
		default:
			delete(e.watchers, watcher)
			close(watcher)
		}
	}
}

// Watch returns the changes from now on, and the way to stop them.
func (e *Events) Watch() (<-chan Change, func()) {
	watcher := make(chan Change, eventBacklog)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.watchers == nil {
		e.watchers = map[chan Change]struct{}{}
	}
	e.watchers[watcher] = struct{}{}
	return watcher, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.watchers, watcher)
	}
}
