package lark_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"botmux/lark"
	"botmux/lark/sim"
)

type recorder struct {
	links    chan error
	messages chan lark.Message
	refusals chan error // each is returned for one message
}

func (r *recorder) Message(m lark.Message) error {
	select {
	case err := <-r.refusals:
		return err
	default:
		r.messages <- m
		return nil
	}
}

func (*recorder) Recalled(string) error         { return nil }
func (*recorder) Membership(string, bool) error { return nil }
func (*recorder) Click(lark.Click) lark.Toast   { return lark.Toast{} }
func (r *recorder) Link(down error)             { r.links <- down }

func listen(t *testing.T, client *lark.Client) *recorder {
	t.Helper()
	r := &recorder{make(chan error, 100), make(chan lark.Message, 100), make(chan error, 1)}
	stopped := make(chan error, 1)
	go func() { stopped <- client.Listen(t.Context(), r) }()
	t.Cleanup(func() {
		if err := next(t, stopped); err != nil {
			t.Error(err)
		}
	})
	return r
}

func next[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(time.Minute):
		t.Fatal("waited a minute in vain")
	}
	return value
}

func (r *recorder) awaitUp(t *testing.T) {
	t.Helper()
	for next(t, r.links) != nil {
		continue
	}
}

func TestTheLinkOutlastsEveryKindOfFailure(t *testing.T) {
	w := newWorld(t)
	lift := w.Inject(sim.Fault{API: sim.Connect, Status: 503})
	r := listen(t, w.client)
	if down := next(t, r.links); lark.KindOf(down) != lark.Transient {
		t.Fatalf("with the service down at the start, the link reported %v", down)
	}
	lift()
	r.awaitUp(t)

	w.Configure(func(rules *sim.Rules) { rules.Refuse = 403 }) // which ends the SDK's own retries
	w.Disconnect(w.app)
	for lark.KindOf(next(t, r.links)) != lark.Refused {
		continue
	}
	w.Configure(func(rules *sim.Rules) { rules.Refuse = 0 })
	r.awaitUp(t)
	w.WaitOnline(w.app)
	if sent := w.Say(w.ann, w.chat, "@Claude still there?"); next(t, r.messages).ID != sent.ID {
		t.Error("another message arrived")
	}
}

func TestASilentLinkIsReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Configure(func(rules *sim.Rules) { rules.PingInterval = 1 })
	r := listen(t, w.client)
	r.awaitUp(t)
	w.Configure(func(rules *sim.Rules) { rules.HalfOpen = true })
	if next(t, r.links) == nil {
		t.Fatal("the link was not reported down")
	}
	w.Configure(func(rules *sim.Rules) { rules.HalfOpen = false })
	r.awaitUp(t)
}

func TestAWrongSecretIsReportedAsThat(t *testing.T) {
	w := newWorld(t, func(c *lark.Config) { c.Secret = "wrong" })
	if down := next(t, listen(t, w.client).links); lark.KindOf(down) != lark.BadCredentials {
		t.Errorf("the link reported %v", down)
	}
}

func TestAMessageIsAcknowledgedOnlyOnceItIsTaken(t *testing.T) {
	w := newWorld(t)
	r := listen(t, w.client)
	w.WaitOnline(w.app)
	r.refusals <- errors.New("disk full")
	sent := w.Say(w.ann, w.chat, "@Claude hello")
	for deadline := time.Now().Add(time.Minute); w.Unacked() > 0 && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		w.Redeliver()
	}
	got := next(t, r.messages)
	if len(r.refusals) > 0 || got.ID != sent.ID || got.Sender.ID != w.ann.OpenID(w.app) || !got.Body("").Names(w.app.OpenID(w.app)) {
		t.Errorf("got %+v", got)
	}
	w.WaitAcked()
}

func TestOddEventsAreSkipped(t *testing.T) {
	w := newWorld(t)
	r := listen(t, w.client)
	w.WaitOnline(w.app)
	w.Emit(w.app, "im.message.receive_v1", map[string]any{"message": map[string]any{"message_id": "om_1", "chat_id": w.chat.ID, "content": "{}"}})
	w.Emit(w.app, "im.message.receive_v1", map[string]any{"message": "not an object"})
	w.Emit(w.app, "im.message.reaction.created_v1", map[string]any{})
	w.WaitAcked()
	w.Emit(w.app, "something.new_v9", map[string]any{})
	if sent := w.Say(w.ann, w.chat, "@Claude hello"); next(t, r.messages).ID != sent.ID {
		t.Error("an odd event was passed on")
	}
}

func TestCallsAndTheLinkGoThroughTheProxyOfTheEnvironment(t *testing.T) {
	const childVariable = "BOTMUX_TEST_PROXIED"
	if os.Getenv(childVariable) == "" { // Go reads the proxy variables once per process
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{childVariable + "=1"}
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	// Loopback is never proxied, and 0.0.0.0 is the same machine under another name.
	w := newWorld(t, func(c *lark.Config) { c.BaseURL = strings.Replace(c.BaseURL, "127.0.0.1", "0.0.0.0", 1) })
	asked := make(chan string, 100)
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.URL.Path
		if r.Method == http.MethodConnect {
			out.WriteHeader(http.StatusBadGateway)
			return
		}
		w.ServeHTTP(out, r)
	}))
	t.Cleanup(proxy.Close)
	t.Setenv("HTTP_PROXY", proxy.URL)

	if _, err := w.client.Self(t.Context()); err != nil || len(asked) != 2 {
		t.Fatalf("%d requests were proxied: %v", len(asked), err)
	}
	listen(t, w.client)
	for range 3 { // the token, the call, the socket's address
		next(t, asked)
	}
	if request := next(t, asked); request != "CONNECT " {
		t.Errorf("the proxy was asked %q, and not for the socket", request)
	}
}
