package sim_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	lark "github.com/larksuite/oapi-sdk-go/v3"
	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
	"github.com/larksuite/oapi-sdk-go/v3/ws"

	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
)

type object = map[string]any

// world is a tenant with a person, a topic group, and a bot on the real SDK.
type world struct {
	*simtest.Feishu
	ann  *sim.Account
	bot  *bot
	chat *sim.Chat
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	f := simtest.Start(t)
	w := world{Feishu: f, ann: f.AddUser("Ann"), bot: newBot(t, f, "Claude")}
	w.chat = f.AddChat("Dev", sim.TopicGroup, w.ann, w.bot)
	return w
}

type bot struct {
	*sim.App
	t        *testing.T
	f        *simtest.Feishu
	client   *lark.Client
	options  []larkcore.RequestOptionFunc
	received chan *larkim.P2MessageReceiveV1
	others   chan string

	onMessage func() error
	onClick   func(*callback.CardActionTriggerRequest) *callback.CardActionTriggerResponse
}

func newBot(t *testing.T, f *simtest.Feishu, name string) *bot {
	t.Helper()
	app := f.AddApp(name)
	return &bot{
		App: app, t: t, f: f, received: make(chan *larkim.P2MessageReceiveV1, 100), others: make(chan string, 100),
		client:    lark.NewClient(app.AppID, app.Secret, lark.WithOpenBaseUrl(f.URL), lark.WithLogger(silent{})),
		onMessage: func() error { return nil },
	}
}

// renewed makes the bot's calls use a fresh token in place of the SDK's cached one.
func (b *bot) renewed() *bot {
	b.t.Helper()
	b.options = []larkcore.RequestOptionFunc{larkcore.WithTenantAccessToken(b.token(b.Secret).TenantAccessToken)}
	b.client = lark.NewClient(b.AppID, b.Secret, lark.WithOpenBaseUrl(b.f.URL), lark.WithLogger(silent{}), lark.WithEnableTokenCache(false))
	return b
}

func (b *bot) token(secret string) *larkcore.TenantAccessTokenResp {
	b.t.Helper()
	token, err := b.client.GetTenantAccessTokenBySelfBuiltApp(b.t.Context(), &larkcore.SelfBuiltTenantAccessTokenReq{AppID: b.AppID, AppSecret: secret})
	must(b.t, err)
	return token
}

type silent struct{}

func (silent) Debug(context.Context, ...any) {}
func (silent) Info(context.Context, ...any)  {}
func (silent) Warn(context.Context, ...any)  {}
func (silent) Error(context.Context, ...any) {}

func (b *bot) socket(secret string) *ws.Client {
	handlers := dispatcher.NewEventDispatcher("", "").
		OnP2MessageReceiveV1(func(_ context.Context, e *larkim.P2MessageReceiveV1) error {
			err := b.onMessage()
			b.received <- e
			return err
		}).
		OnP2MessageRecalledV1(func(_ context.Context, e *larkim.P2MessageRecalledV1) error {
			b.others <- "recalled " + *e.Event.MessageId
			return nil
		}).
		OnP2ChatMemberBotAddedV1(func(_ context.Context, e *larkim.P2ChatMemberBotAddedV1) error {
			b.others <- "added to " + *e.Event.ChatId
			return nil
		}).
		OnP2CardActionTrigger(func(_ context.Context, e *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
			return b.onClick(e.Event), nil
		})
	return ws.NewClient(b.AppID, secret, ws.WithDomain(b.f.URL), ws.WithEventHandler(handlers), ws.WithLogger(silent{}))
}

func (b *bot) connect() {
	b.t.Helper()
	go func() { _ = b.socket(b.Secret).Start(b.t.Context()) }()
	b.f.WaitOnline(b.App)
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func (b *bot) next() *larkim.EventMessage {
	b.t.Helper()
	return next(b.t, b.received).Event.Message
}

// response is any call's answer.
type response struct {
	Code   int
	Msg    string
	Data   json.RawMessage
	status int
	header http.Header
}

func (b *bot) try(method, path string, body any) (response, error) {
	raw, err := b.client.Do(b.t.Context(), &larkcore.ApiReq{
		HttpMethod: method, ApiPath: "/open-apis" + path, Body: body,
		SupportedAccessTokenTypes: []larkcore.AccessTokenType{larkcore.AccessTokenTypeTenant},
	}, b.options...)
	if err != nil {
		return response{}, err
	}
	r := response{status: raw.StatusCode, header: raw.Header}
	return r, json.Unmarshal(raw.RawBody, &r)
}

func (b *bot) call(method, path string, body any) response {
	b.t.Helper()
	r, err := b.try(method, path, body)
	if err != nil {
		b.t.Fatal(err)
	}
	return r
}

func (b *bot) send(chat *sim.Chat, msgType string, content any) response {
	b.t.Helper()
	return b.call("POST", "/im/v1/messages?receive_id_type=chat_id",
		object{"receive_id": chat.ID, "msg_type": msgType, "content": toJSON(b.t, content)})
}

func (b *bot) say(chat *sim.Chat, text string) response {
	b.t.Helper()
	return b.send(chat, "text", object{"text": text})
}

func (b *bot) patch(id string, card any) response {
	b.t.Helper()
	return b.call("PATCH", "/im/v1/messages/"+id, object{"content": toJSON(b.t, card)})
}

// sent returns the message that a successful send made.
func (b *bot) sent(r response) sim.Message {
	b.t.Helper()
	m, ok := b.f.Message(*data[larkim.Message](b.t, r).MessageId)
	if !ok {
		b.t.Fatalf("no message in %s", r.Data)
	}
	return m
}

func data[T any](t *testing.T, r response) T {
	t.Helper()
	var value T
	if r.Code != 0 {
		t.Fatalf("refused: %d %s", r.Code, r.Msg)
	}
	must(t, json.Unmarshal(r.Data, &value))
	return value
}

func toJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func str(p *string) string { return larkcore.StringValue(p) }
