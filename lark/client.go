// Package lark speaks to Feishu and Lark: one [Client] per app makes its calls
// and holds its long connection, and [Message] is what either of them delivers.
package lark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	"golang.org/x/time/rate"
)

const (
	callTimeout     = 15 * time.Second
	transferTimeout = 5 * time.Minute
	idleTimeout     = 90 * time.Second
	idleConnections = 4

	// Each API allows an app 50 calls a second and 1,000 a minute. A bucket of
	// this size and rate stays under both in every window.
	apiBurst = 32
	apiRate  = 16
)

// Config says which app a Client is, and where.
type Config struct {
	AppID   string
	Secret  string
	BaseURL string // such as https://open.feishu.cn; there is no default
	Log     *slog.Logger
	// OnCall, if set, hears of every request that was made. It must not block.
	OnCall func(Call)
}

// Call is one request and how it ended.
type Call struct {
	API     string // method and path pattern
	Metered bool   // counts against the tenant's monthly quota
	Err     *Error // nil if it succeeded
}

// Client is one app. It is safe for concurrent use. Its calls keep to the app's
// rate limits, have a deadline, fail with an *[Error], and are repeated only
// when the token was refused: any other retry is the caller's to decide.
type Client struct {
	config Config
	http   *http.Client
	token  tokenCache

	mu       sync.Mutex
	limiters map[string]*rate.Limiter
}

// NewClient returns a Client without touching the network.
func NewClient(config Config) *Client {
	config.BaseURL = strings.TrimRight(config.BaseURL, "/")
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Client{config: config, http: newHTTPClient(), token: newTokenCache(), limiters: map[string]*rate.Limiter{}}
}

func newHTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: idleTimeout,
		// Without pings, every call would go on using a connection that died in a laptop's sleep.
		HTTP2: &http.HTTP2Config{SendPingTimeout: callTimeout, PingTimeout: callTimeout / 3},
	}}
}

// AppID is the app's cli_ id.
func (c *Client) AppID() string { return c.config.AppID }

type request struct {
	api    string // "GET /im/v1/chats/:id"
	params larkcore.PathParams
	query  larkcore.QueryParams
	body   any
	sink   io.Writer // receives a download
}

func byID(id string) larkcore.PathParams { return larkcore.PathParams{"id": id} }

// call makes a request whose answer is wrapped in "data", as nearly all are.
func call[T any](ctx context.Context, c *Client, req request) (T, error) {
	var answer struct {
		Data T `json:"data"`
	}
	err := c.do(ctx, req, &answer)
	return answer.Data, err
}

func (c *Client) do(ctx context.Context, req request, answer any) error {
	var refused string
	for {
		token, err := c.token.get(ctx, refused, c.fetchToken)
		if err != nil {
			return err
		}
		// Wait for the rate limit after the token, or all the calls that waited for a token would leave at once.
		if err := c.limiter(req.api).Wait(ctx); err != nil {
			return &Error{API: req.api, Kind: Transient, cause: err}
		}
		err = c.attempt(ctx, req, token, answer)
		if KindOf(err) != BadToken || refused != "" {
			return err
		}
		refused = token
	}
}

func (c *Client) limiter(api string) *rate.Limiter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limiters[api] == nil {
		c.limiters[api] = rate.NewLimiter(apiRate, apiBurst)
	}
	return c.limiters[api]
}

func (c *Client) attempt(ctx context.Context, req request, token string, answer any) error {
	failure := c.exchange(ctx, req, token, answer)
	if failure != nil {
		failure.API, failure.Msg = req.api, c.redact(failure.Msg, token)
		c.config.Log.Debug("Feishu call failed", "error", failure)
	}
	if c.config.OnCall != nil {
		free := strings.Contains(req.api, " /auth/") || strings.Contains(req.api, " /contact/")
		answered := failure == nil || failure.Status != 0
		c.config.OnCall(Call{API: req.api, Metered: answered && !free, Err: failure})
	}
	if failure != nil {
		return failure
	}
	return nil
}

func (c *Client) exchange(ctx context.Context, req request, token string, answer any) *Error {
	timeout := callTimeout
	if _, upload := req.body.(*larkcore.Formdata); upload || req.sink != nil {
		timeout = transferTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	method, path, _ := strings.Cut(req.api, " ")
	transport := &streamer{client: c.http, sink: req.sink}
	// The SDK's token cache stays off: it is shared by the whole process and never drops a refused token.
	sdk := &larkcore.Config{
		BaseUrl: c.config.BaseURL, AppId: c.config.AppID, AppSecret: c.config.Secret,
		HttpClient: transport, Logger: sdkLog{}, Serializable: compactJSON{},
	}
	resp, err := larkcore.Request(ctx, &larkcore.ApiReq{
		HttpMethod: method, ApiPath: "/open-apis" + path, PathParams: req.params, QueryParams: req.query, Body: req.body,
		SupportedAccessTokenTypes: []larkcore.AccessTokenType{larkcore.AccessTokenTypeTenant},
	}, sdk, larkcore.WithTenantAccessToken(token))
	switch {
	case errors.Is(err, errDownloadTooLarge):
		return &Error{Kind: TooLarge, Status: http.StatusOK, cause: err}
	case err != nil:
		return &Error{Kind: Transient, cause: cmp.Or(ctx.Err(), err)}
	case transport.streamed:
		return nil
	}
	return decodeAnswer(resp, answer)
}

// redact guards against a service or proxy that echoes the request in its error.
func (c *Client) redact(text, token string) string {
	for _, secret := range []string{c.config.Secret, token} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

// compactJSON leaves <, > and & as they are: escaped, each would take six bytes of a message's size limit.
type compactJSON struct{}

func (compactJSON) Serialize(body any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(body)
	return out.Bytes(), err
}

func (compactJSON) Deserialize(data []byte, into any) error { return json.Unmarshal(data, into) }

// sdkLog silences the SDK, which prints whole payloads.
type sdkLog struct{}

func (sdkLog) Debug(context.Context, ...any) {}
func (sdkLog) Info(context.Context, ...any)  {}
func (sdkLog) Warn(context.Context, ...any)  {}
func (sdkLog) Error(context.Context, ...any) {}
