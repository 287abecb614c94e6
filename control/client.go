package control

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"time"

	"botmux/lark/api"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/session/sandbox"
	"botmux/store/config"
)

// ErrNoDaemon means that a call was never made.
var ErrNoDaemon = errors.New("botmux is not running; start it with `botmux start`")

const (
	redialInterval = 25 * time.Millisecond
	// maxRestarts is how many restarts of the daemon one call outlasts.
	maxRestarts = 10
)

// SocketPath is where a home's daemon listens.
func SocketPath(home config.Home) string { return home.Socket("control") }

// Client calls a daemon.
type Client struct {
	socket   string
	session  string // inside which the command runs, if any
	patience time.Duration
	http     http.Client
}

// NewClient returns a client that waits up to patience for a daemon that is not there, as during a restart.
// In a sandbox, and on another machine, it calls the session's own socket.
func NewClient(home config.Home, patience time.Duration) *Client {
	c := &Client{socket: cmp.Or(home.Env[sandbox.SocketVar], home.Env[session.WorkerSocketVar], SocketPath(home)), session: home.Getenv("BOTMUX_SESSION_ID"), patience: patience}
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
		if !backoff.Sleep(ctx, redialInterval) {
			return nil, ctx.Err()
		}
	}
}

// Send implements api.Client.
func (c *Client) Send(ctx context.Context, route string, in, out any, repeatable bool) (err error) {
	for range maxRestarts {
		err = c.once(ctx, route, in, out)
		failure, _ := errors.AsType[*api.Error](err)
		if !repeatable || !errors.Is(err, api.ErrInterrupted) && (failure == nil || failure.Code != api.CodeStopping) {
			break
		}
		time.Sleep(4 * redialInterval) // the old daemon's socket may still be there
	}
	return err
}

func (c *Client) once(ctx context.Context, route string, in, out any) error {
	method, path, _ := strings.Cut(route, " ")
	for name, field := range stringFields(reflect.ValueOf(in)) {
		path = strings.Replace(path, "{"+name+"}", url.PathEscape(field.String()), 1)
	}
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://botmux"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if upload, is := in.(api.Upload); is {
		rest, to := io.Pipe()
		defer rest.Close()
		go func() { to.CloseWithError(upload.WriteBytes(to)) }()
		request.Body, request.GetBody, request.ContentLength = io.NopCloser(io.MultiReader(request.Body, rest)), nil, -1
		request.Header.Set(jsonSizeHeader, strconv.Itoa(len(body)))
	}
	defer c.http.CloseIdleConnections() // or a dial that waits for the daemon would outlast ctx
	request.Header.Set(sessionHeader, url.PathEscape(c.session))
	response, err := c.http.Do(request)
	if err != nil {
		return unreachable(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		failure := &api.Error{Status: response.StatusCode}
		if json.NewDecoder(response.Body).Decode(failure) != nil {
			failure.Message = fmt.Sprintf("the daemon does not know %s %s; if botmux was upgraded, run `botmux restart`", method, path)
		}
		return failure
	}
	if download, is := out.(io.Writer); is {
		_, err := io.Copy(download, response.Body)
		return err
	}
	if err := json.NewDecoder(response.Body).Decode(out); err != nil {
		return unreachable(ctx, err)
	}
	return nil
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
	return fmt.Errorf("%w: %w", api.ErrInterrupted, err)
}
