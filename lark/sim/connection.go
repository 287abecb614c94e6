package sim

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/coder/websocket"
)

const (
	serviceID                    = 7
	maxConnections               = 50
	codeBadConnectionCredentials = 1000040345
)

// connection is one long connection of an app.
type connection struct {
	out    chan frame
	cancel context.CancelFunc
}

// send never waits: to a client that does not read, frames are lost.
func (c *connection) send(f frame) {
	select {
	case c.out <- f:
	default:
	}
}

// Connections counts app's long connections.
func (s *Server) Connections(app *App) int {
	defer s.view()()
	return len(app.conns)
}

// Disconnect cuts app's connections. To keep it offline, set [Rules.Refuse] first.
func (s *Server) Disconnect(app *App) {
	defer s.edit()()
	app.hangUp()
}

func (a *App) hangUp() {
	for _, c := range a.conns {
		c.cancel()
	}
	a.conns = nil
}

func (s *Server) clientConfig() object {
	return object{
		"PingInterval": s.rules.PingInterval, "ReconnectCount": -1,
		"ReconnectInterval": s.rules.ReconnectInterval, "ReconnectNonce": s.rules.ReconnectNonce,
	}
}

func (s *Server) connectionAddress(r *request) (any, *Error) {
	app := r.app
	if app == nil || app.Secret != r.text("AppSecret") {
		return nil, refuse(codeBadConnectionCredentials, "app_id or app_secret is invalid")
	}
	scheme := "ws"
	if r.TLS != nil {
		scheme = "wss"
	}
	url := fmt.Sprintf("%s://%s/ws/v2?device_id=1&service_id=%d&access_key=%s&ticket=%s", scheme, r.Host, serviceID, app.AppID, app.ticket)
	return object{"URL": url, "ClientConfig": s.clientConfig()}, nil
}

func (s *Server) serveConnection(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	c := &connection{out: make(chan frame, 8192), cancel: cancel}
	app := s.handshake(w, r, c)
	if app == nil {
		return
	}
	defer func() {
		defer s.edit()()
		app.conns = slices.DeleteFunc(app.conns, func(other *connection) bool { return other == c })
	}()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(1 << 20)
	go c.write(ctx, socket)
	for {
		_, data, err := socket.Read(ctx)
		if err != nil || !s.receive(c, data) {
			return
		}
	}
}

func (c *connection) write(ctx context.Context, socket *websocket.Conn) {
	defer c.cancel()
	for {
		select {
		case f := <-c.out:
			if socket.Write(ctx, websocket.MessageBinary, f.marshal()) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// handshake adds c to the app that r names, or else writes the refusal.
func (s *Server) handshake(w http.ResponseWriter, r *http.Request, c *connection) *App {
	defer s.edit()()
	app := s.apps[r.FormValue("access_key")]
	status := 514
	switch {
	case s.rules.Refuse != 0:
		status = s.rules.Refuse
	case s.closed || app == nil || app.ticket != r.FormValue("ticket"):
	case len(app.conns) >= maxConnections:
		w.Header().Set("Handshake-Autherrcode", "1000040350")
	default:
		app.conns = append(app.conns, c)
		return app
	}
	w.Header().Set("Handshake-Status", strconv.Itoa(status))
	w.Header().Set("Handshake-Msg", "handshake refused")
	w.WriteHeader(http.StatusForbidden)
	return nil
}

// receive handles a client's frame, and reports whether the connection goes on.
func (s *Server) receive(c *connection, data []byte) bool {
	defer s.edit()()
	f, err := parseFrame(data)
	switch {
	case err != nil:
		s.mistakes = append(s.mistakes, err.Error())
		return false
	case s.rules.HalfOpen:
	case f.method == methodData:
		s.acknowledge(f)
	case f.header("type") == "ping":
		c.send(frame{
			service: serviceID, method: methodControl,
			headers: [][2]string{{"type", "pong"}}, payload: []byte(encode(s.clientConfig())),
		})
	}
	return true
}
