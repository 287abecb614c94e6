package control

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// WatchEvents is a [Stream]: first "ready", then one for each change.
const WatchEvents = "GET /events"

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

// Events tells its watchers what to fetch again. Publish never waits: a watcher
// that falls behind is disconnected, and starts afresh. The zero value is ready.
type Events struct {
	mu       sync.Mutex
	watchers map[chan change]struct{}
}

type change struct {
	subject Subject
	ID      string `json:"id"`
}

// Publish says that the thing with this id has changed.
func (e *Events) Publish(subject Subject, id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for watcher := range e.watchers {
		select {
		case watcher <- change{subject, id}:
		default:
			delete(e.watchers, watcher)
			close(watcher)
		}
	}
}

// Stream is the handler of WatchEvents.
func (e *Events) Stream(w http.ResponseWriter, r *http.Request) error {
	changes, stop := e.watch()
	defer stop()
	Stream(w, r, func(ctx context.Context, send func(string, any)) {
		send("ready", None{})
		for {
			select {
			case c, open := <-changes:
				if !open {
					return
				}
				send(string(c.subject), c)
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}

func (e *Events) watch() (<-chan change, func()) {
	watcher := make(chan change, eventBacklog)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.watchers == nil {
		e.watchers = map[chan change]struct{}{}
	}
	e.watchers[watcher] = struct{}{}
	return watcher, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.watchers, watcher)
	}
}

// SendEvent writes one server-sent event at once. A reader that has left shows in the request's context.
func SendEvent(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	encoded, _ := json.Marshal(data)          // callers pass plain data
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encoded)
	_ = http.NewResponseController(w).Flush()
}
