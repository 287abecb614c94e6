package control

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"botmux/lark/api"
	"botmux/store/audit"
)

// farCallsPerMinute is for an unconfined session on another machine.
const farCallsPerMinute = 600

// NotAfar refuses whatever the daemon does not do for a session on another machine.
func NotAfar(what string) error {
	return api.Refuse(fmt.Errorf("%s is not available on this host, which speaks only for its own sessions; run it on the daemon's machine", what))
}

// Afar answers the botmux commands of sessions on other machines.
type Afar struct {
	Mux *Mux
	// Routes returns the patterns of those routes that such a session may call.
	Routes func(confined bool) []string

	mu     sync.Mutex
	quotas map[quota]*rate.Limiter
}

type quota struct {
	session  string
	confined bool
}

func (a *Afar) allow(q quota) (perMinute int, allowed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if perMinute = farCallsPerMinute; q.confined {
		perMinute = callsPerMinute
	}
	if a.quotas[q] == nil {
		kept := map[quota]*rate.Limiter{q: rate.NewLimiter(rate.Every(time.Minute/time.Duration(perMinute)), perMinute)}
		for other, calls := range a.quotas {
			if calls.Tokens() < float64(calls.Burst()) { // a full one is as good as a new one
				kept[other] = calls
			}
		}
		a.quotas = kept
	}
	return perMinute, a.quotas[q].Allow()
}

// Serve answers one connection, which a worker has passed on in that session's name.
func (a *Afar) Serve(ctx context.Context, conn net.Conn, sessionID string, confined bool) {
	ctx = As(api.FromHost(ctx, sessionID), audit.Actor{Way: audit.Agent, ID: sessionID})
	refuse := NotAfar
	if confined {
		ctx, refuse = api.Confine(ctx, sessionID), NotInSandbox
	}
	answer := func(w http.ResponseWriter, r *http.Request) {
		var refusal error
		if _, route := a.Mux.routes.Handler(r); !slices.Contains(a.Routes(confined), route) {
			refusal = refuse(strings.ToValidUTF8(r.URL.Path, ""))
		} else if most, allowed := a.allow(quota{sessionID, confined}); !allowed {
			refusal = api.Fail(http.StatusTooManyRequests, "too_many", fmt.Errorf("this session may run botmux %d times a minute; wait, and try again", most))
		}
		if refusal == nil {
			a.Mux.ServeHTTP(w, r)
		} else {
			respond(w, api.AsError(refusal).Status, api.AsError(refusal))
		}
	}
	one := &oneConn{conn: conn, addr: conn.LocalAddr(), over: make(chan struct{})}
	server := &http.Server{
		Handler: http.HandlerFunc(answer), MaxHeaderBytes: mostHeaderBytes, ReadHeaderTimeout: headerTimeout, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				close(one.over)
			}
		},
	}
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(one) // it fails once the connection is over
}

// oneConn is a listener that has one connection, and fails once that is over.
type oneConn struct {
	conn net.Conn
	addr net.Addr
	over chan struct{}
}

func (l *oneConn) Accept() (net.Conn, error) {
	if conn := l.conn; conn != nil {
		l.conn = nil
		return conn, nil
	}
	<-l.over
	return nil, net.ErrClosed
}

func (*oneConn) Close() error     { return nil }
func (l *oneConn) Addr() net.Addr { return l.addr }
