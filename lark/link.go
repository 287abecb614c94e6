package lark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/coder/websocket"
	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	"github.com/larksuite/oapi-sdk-go/v3/ws"
	"golang.org/x/time/rate"

	"botmux/session/backoff"
)

const (
	firstRedial = 200 * time.Millisecond
	lastRedial  = time.Minute
	// A connection that is cut again and again is dialled this often at once, and then at this pace.
	dialBurst = 30
	dialEvery = 5 * time.Second
)

// Listen holds the app's long connection until ctx ends, and dials again after
// every failure, whatever its cause. It returns once no method of h is running.
// An app must have only one connection: Feishu shares its events out among them.
//
// The frames and the dispatcher are the SDK's, but not its ws.Client. That has a proxy rule of its own, loses
// the order of events, and either waits up to half a minute to redial or leaks a goroutine for each connection.
func (c *Client) Listen(ctx context.Context, h Handler) error {
	ctx = context.WithValue(ctx, listenerKey{}, listener{h, c.config.Log})
	pauses := backoff.Pauses{First: firstRedial, Longest: lastRedial, Jitter: true}
	dials := rate.NewLimiter(rate.Every(dialEvery), dialBurst)
	for {
		s, down := c.dial(ctx)
		if down == nil {
			pauses.Reset()
			down = &Error{Kind: Transient, cause: s.serve(ctx, func() { h.Link(nil) })}
		}
		if ctx.Err() != nil {
			return nil
		}
		down.API, down.Msg = "long connection", c.redact(down.Msg, "")
		h.Link(down)
		if !backoff.Sleep(ctx, max(pauses.Next(), dials.Reserve().Delay())) {
			return nil
		}
	}
}

// dial connects through the HTTP client that makes the calls, and so through the same proxy.
func (c *Client) dial(ctx context.Context) (*socket, *Error) {
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	endpoint, failure := c.endpoint(ctx)
	if failure != nil {
		return nil, failure
	}
	address, err := url.Parse(endpoint.Url)
	if err != nil {
		return nil, &Error{Kind: Transient, cause: errors.New("Feishu gave an address that is no URL")}
	}
	conn, resp, err := websocket.Dial(ctx, endpoint.Url, &websocket.DialOptions{HTTPClient: c.http}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return nil, handshakeError(resp, err)
	}
	service, _ := strconv.ParseInt(address.Query().Get(ws.ServiceID), 10, 32)
	return newSocket(conn, int32(service), endpoint.ClientConfig, c.config.Log), nil
}

// endpoint asks where to dial. An address serves once.
func (c *Client) endpoint(ctx context.Context) (*ws.Endpoint, *Error) {
	login, _ := json.Marshal(ws.BootstrapRequest{AppID: c.config.AppID, AppSecret: c.config.Secret}) // strings always encode
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.BaseURL+ws.GenEndpointUri, bytes.NewReader(login))
	if err != nil {
		return nil, &Error{Kind: Refused, cause: err}
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Locale": {"zh"}, "User-Agent": {larkcore.UserAgent("")}}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, &Error{Kind: Transient, cause: err}
	}
	defer resp.Body.Close()
	var answer ws.EndpointResp
	switch err := json.NewDecoder(resp.Body).Decode(&answer); {
	case err != nil || answer.Code == ws.OK && answer.Data == nil:
		return nil, &Error{Kind: Transient, cause: fmt.Errorf("an answer that is not Feishu's, with HTTP status %d", resp.StatusCode)}
	case answer.Code == ws.OK:
		return answer.Data, nil
	case answer.Code == ws.SystemBusy, answer.Code == ws.InternalError, resp.StatusCode != http.StatusOK:
		return nil, &Error{Kind: Transient, Code: answer.Code, Msg: answer.Msg}
	}
	return nil, &Error{Kind: cmp.Or(kindOfCode(answer.Code, answer.Msg), Refused), Code: answer.Code, Msg: answer.Msg}
}

func handshakeError(resp *http.Response, err error) *Error {
	if resp == nil || resp.StatusCode == http.StatusSwitchingProtocols {
		if withAddress, ok := errors.AsType[*url.Error](err); ok {
			err = withAddress.Err // the address holds a secret
		}
		return &Error{Kind: Transient, cause: err}
	}
	status, _ := strconv.Atoi(resp.Header.Get(ws.HeaderHandshakeStatus))
	failure := &Error{Kind: Transient, Code: cmp.Or(status, resp.StatusCode), Msg: cmp.Or(resp.Header.Get(ws.HeaderHandshakeMsg), resp.Status)}
	if failure.Code == ws.Forbidden || resp.Header.Get(ws.HeaderHandshakeAuthErrCode) == strconv.Itoa(ws.ExceedConnLimit) {
		failure.Kind = Refused
	}
	return failure
}
