package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"botmux/lark/api"
	"botmux/store/audit"
	"botmux/store/config"
)

// What one sandbox may take of the daemon, and of the tenant's calls to Feishu.
const (
	mostConnections = 8 // further ones wait
	callsPerMinute  = 60
	mostHeaderBytes = 8 << 10
)

// NotInSandbox refuses whatever a confined session's socket does not serve.
func NotInSandbox(what string) error {
	return api.Refuse(fmt.Errorf("%s is not available in a sandbox; here botmux has only send, history, quoted, ask and bots, for this topic", what))
}

// ServeConfined serves the socket of one confined session until ctx ends. Of the mux's routes, it has only those that are InSandbox.
func ServeConfined(ctx context.Context, socket, sessionID string, mux *Mux) error {
	listener, err := config.ListenPrivately(ctx, socket)
	if err != nil {
		return err
	}
	calls := rate.NewLimiter(rate.Every(time.Minute/callsPerMinute), callsPerMinute)
	answer := func(w http.ResponseWriter, r *http.Request) {
		var refusal error
		if !slices.Contains(mux.InSandbox(), r.Method+" "+r.RequestURI) {
			refusal = NotInSandbox(strings.ToValidUTF8(r.URL.Path, ""))
		} else if !calls.Allow() {
			refusal = api.Fail(http.StatusTooManyRequests, "too_many", fmt.Errorf("a sandbox may run botmux %d times a minute; wait, and try again", callsPerMinute))
		}
		if failure, refused := errors.AsType[*api.Error](refusal); refused {
			respond(w, failure.Status, failure)
		} else {
			mux.ServeHTTP(w, r)
		}
	}
	slots := make(chan struct{}, mostConnections)
	server := &http.Server{
		Handler: http.HandlerFunc(answer), MaxHeaderBytes: mostHeaderBytes, ErrorLog: log.New(io.Discard, "", 0),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				<-slots
			}
		},
	}
	server.SetKeepAlivesEnabled(false)
	ctx = As(api.Confine(ctx, sessionID), audit.Actor{Way: audit.Agent, ID: sessionID})
	return serve(ctx, server, limited{listener, slots, ctx.Done()})
}

// limited accepts a connection only once it has a slot for it.
type limited struct {
	net.Listener
	slots chan struct{}
	ended <-chan struct{}
}

func (l limited) Accept() (net.Conn, error) {
	select {
	case l.slots <- struct{}{}:
	case <-l.ended:
		return nil, net.ErrClosed
	}
	conn, err := l.Listener.Accept()
	if err != nil {
		<-l.slots
	}
	return conn, err
}
