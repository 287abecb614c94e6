package control

import (
	"context"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// Stream answers with the events that produce sends, until it returns. Its context ends when the reader leaves.
//
// A script gets server-sent events. A page asks for a WebSocket, with {"event", "data"} in each message:
// a browser allows a host only six other connections, so six open streams would block every request.
func Stream(w http.ResponseWriter, r *http.Request, produce func(ctx context.Context, send func(name string, data any))) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		produce(r.Context(), func(name string, data any) { SendEvent(w, name, data) })
		return
	}
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // package gate has checked Origin
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	ctx := socket.CloseRead(r.Context())
	produce(ctx, func(name string, data any) {
		_ = wsjson.Write(ctx, socket, map[string]any{"event": name, "data": data}) // a failure closes the socket, and so ends ctx
	})
}
