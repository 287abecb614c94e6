package control

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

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

// Stream answers with the events that produce sends, until it returns. Its context ends when the reader leaves.
//
// A script gets server-sent events. A page asks for a WebSocket, with {"event", "data"} in each message:
// a browser allows a host only six other connections, so six open streams would block every request.
func Stream(w http.ResponseWriter, r *http.Request, produce func(ctx context.Context, send func(name string, data any))) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		produce(r.Context(), func(name string, data any) { SendEvent(w, name, data) })
		return
	}
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // package webauth has checked Origin
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	ctx := socket.CloseRead(r.Context())
	produce(ctx, func(name string, data any) {
		_ = wsjson.Write(ctx, socket, map[string]any{"event": name, "data": data}) // a failure closes the socket, and so ends ctx
	})
}
