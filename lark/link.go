package lark

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/larksuite/oapi-sdk-go/v3/ws"

	"botmux/session/backoff"
)

const (
	firstRedial = 200 * time.Millisecond
	lastRedial  = time.Minute
	// steadyLink is how long a connection must last for the back-off to start afresh.
	steadyLink = 30 * time.Second
)

// Listen holds the app's long connection until ctx ends, and dials again after
// every failure, whatever its cause. It returns once no method of h is running.
// An app must have only one connection: Feishu shares its events out among them.
func (c *Client) Listen(ctx context.Context, h Handler) error {
	ctx = context.WithValue(ctx, listenerKey{}, listener{h, c.config.Log})
	// The SDK's own retry is off: it first waits for up to half a minute, and gives up for good on some errors.
	unused := ws.NewClient(c.config.AppID, c.config.Secret,
		ws.WithDomain(c.config.BaseURL), ws.WithAutoReconnect(false), ws.WithOnReady(func() { h.Link(nil) }),
		ws.WithEventHandler(events), ws.WithLogger(sdkLog{c.config.Log}))
	pauses := backoff.Pauses{First: firstRedial, Longest: lastRedial, Jitter: true}
	for {
		dialled := time.Now()
		// A ws.Client serves one connection, and each NewClient leaves a goroutine behind for good.
		err := copyOf(unused).Start(ctx)
		if ctx.Err() != nil {
			return nil
		}
		h.Link(c.linkError(err))
		if time.Since(dialled) > steadyLink {
			pauses.Reset()
		}
		if !backoff.Sleep(ctx, pauses.Next()) {
			return nil
		}
	}
}

func copyOf[T any](original *T) *T {
	duplicate := *original
	return &duplicate
}

func (c *Client) linkError(err error) *Error {
	failure := &Error{API: "long connection", Kind: Transient}
	if refusal, ok := errors.AsType[*ws.ClientError](err); ok {
		failure.Code, failure.Msg = refusal.Code, c.redact(refusal.Msg, "")
		failure.Kind = cmp.Or(kindOfCode(refusal.Code, refusal.Msg), Refused)
	} else {
		failure.cause = cmp.Or(err, errors.New("closed"))
	}
	return failure
}
