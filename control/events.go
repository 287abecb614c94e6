package control

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"botmux/lark/api"
)

// WatchEvents is a [Stream]: first "ready", then one for each change.
const WatchEvents = "GET /events"

// StreamEvents answers WatchEvents.
func StreamEvents(events *api.Events, w http.ResponseWriter, r *http.Request) {
	changes, stop := events.Watch()
	defer stop()
	Stream(w, r, func(ctx context.Context, send func(string, any)) {
		send("ready", api.None{})
		for {
			select {
			case c, open := <-changes:
				if !open {
					return
				}
				send(string(c.Subject), c)
			case <-ctx.Done():
				return
			}
		}
	})
}

// SendEvent writes one server-sent event at once. A reader that has left shows in the request's context.
func SendEvent(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	encoded, _ := json.Marshal(data)          // callers pass plain data
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encoded)
	_ = http.NewResponseController(w).Flush()
}
