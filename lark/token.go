package lark

import (
	"context"
	"errors"
	"time"
)

// tokenMargin is how long before its end a token is replaced.
const tokenMargin = 5 * time.Minute

type tokenCache struct {
	turn    chan struct{} // a lock that a context can give up on
	value   string
	renewAt time.Time
}

func newTokenCache() tokenCache { return tokenCache{turn: make(chan struct{}, 1)} }

// get returns a token other than refused. Callers that arrive together share one fetch.
func (t *tokenCache) get(ctx context.Context, refused string, fetch func(context.Context) (string, time.Duration, error)) (string, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return "", &Error{API: tokenAPI, Kind: Transient, cause: ctx.Err()}
	}
	if t.value != refused && time.Now().Before(t.renewAt) {
		return t.value, nil
	}
	value, life, err := fetch(ctx)
	if err != nil {
		return "", err
	}
	// Round drops the monotonic reading, which stands still while a laptop sleeps.
	t.value, t.renewAt = value, time.Now().Round(0).Add(life-tokenMargin)
	return value, nil
}

const tokenAPI = "POST /auth/v3/tenant_access_token/internal"

func (c *Client) fetchToken(ctx context.Context) (string, time.Duration, error) {
	var answer struct {
		Token  string `json:"tenant_access_token"`
		Expire int    `json:"expire"`
	}
	body := map[string]string{"app_id": c.config.AppID, "app_secret": c.config.Secret}
	err := c.attempt(ctx, request{api: tokenAPI, body: body}, "", &answer)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Refused {
		failure.Kind = BadToken // or the caller would take its own request for refused, and give it up
	}
	return answer.Token, time.Duration(answer.Expire) * time.Second, err
}
