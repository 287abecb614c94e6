package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"syscall"
	"time"

	"botmux/store/config"
)

// Failures to reach the daemon.
var (
	// ErrNoDaemon means that the call was never made.
	ErrNoDaemon = errors.New("botmux is not running; start it with `botmux start`")
	// ErrInterrupted means that the call may or may not have had its effect.
	ErrInterrupted = errors.New("the daemon stopped before it answered")
)

const (
	redialInterval = 25 * time.Millisecond
	// maxRestarts is how many restarts of the daemon one call outlasts.
	maxRestarts = 10
	// codeStopping marks the answer of a handler that the daemon's shutdown cut short.
	codeStopping = "stopping"
)

// SocketPath is where a home's daemon listens.
func SocketPath(home config.Home) string { return home.Socket("control") }

// Client calls a daemon.
type Client struct {
	socket   string
	patience time.Duration
	http     http.Client
}

// NewClient returns a client that waits up to patience for a daemon that is not there, as during a restart.
func NewClient(home config.Home, patience time.Duration) *Client {
	c := &Client{socket: SocketPath(home), patience: patience}
	c.http.Transport = &http.Transport{DialContext: c.dial, DisableKeepAlives: true}
	return c
}

func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	for deadline := time.Now().Add(c.patience); ; {
		var conn net.Conn
		err := config.CheckOwner(c.socket)
		if err == nil {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", c.socket)
		}
		switch {
		case err == nil:
			return conn, nil
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ECONNREFUSED):
			return nil, unsent{err}
		case time.Now().After(deadline):
			return nil, unsent{ErrNoDaemon}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redialInterval):
		}
	}
}

// Call makes the call. A handler's error comes back as an *Error. A GET changes
// nothing, so one that a stopping daemon drops is made again.
func (r Route[In, Out]) Call(ctx context.Context, c *Client, in In) (Out, error) {
	if strings.HasPrefix(string(r), http.MethodGet) {
		return r.Persist(ctx, c, in)
	}
	return r.once(ctx, c, in)
}

// Persist is Call for a request that may be repeated: it goes on after a restart of the daemon.
func (r Route[In, Out]) Persist(ctx context.Context, c *Client, in In) (out Out, err error) {
	for range maxRestarts {
		out, err = r.once(ctx, c, in)
		if failure, _ := errors.AsType[*Error](err); !errors.Is(err, ErrInterrupted) && (failure == nil || failure.Code != codeStopping) {
			break
		}
		time.Sleep(4 * redialInterval) // the old daemon's socket may still be there
	}
	return out, err
}

func (r Route[In, Out]) once(ctx context.Context, c *Client, in In) (out Out, err error) {
	method, path, _ := strings.Cut(string(r), " ")
	for name, field := range stringFields(reflect.ValueOf(in)) {
		path = strings.Replace(path, "{"+name+"}", url.PathEscape(field.String()), 1)
	}
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://botmux"+path, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return out, unreachable(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		failure := &Error{Status: response.StatusCode}
		if json.NewDecoder(response.Body).Decode(failure) != nil {
			failure.Message = fmt.Sprintf("the daemon does not know %s %s; if botmux was upgraded, run `botmux restart`", method, path)
		}
		return out, failure
	}
	if err := json.NewDecoder(response.Body).Decode(&out); err != nil {
		return out, unreachable(ctx, err)
	}
	return out, nil
}

// unsent is a failure from before the request left.
type unsent struct{ error }

func unreachable(ctx context.Context, err error) error {
	if early, ok := errors.AsType[unsent](err); ok {
		return early.error
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", ErrInterrupted, err)
}
