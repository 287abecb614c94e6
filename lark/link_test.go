package lark_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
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
func (*recorder) Edited(string) error           { return nil }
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
	w.Emit(w.app, "something.new_v9", map[string]any{})
	w.WaitAcked()
	if sent := w.Say(w.ann, w.chat, "@Claude hello"); next(t, r.messages).ID != sent.ID {
		t.Error("an odd event was passed on")
	}
}

func TestEachConnectThatSucceedsStartsTheDelayAfresh(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := listen(t, w.client)
	// Were the delay to double, these would take five minutes.
	for drops, began := 0, time.Now(); drops < 14; drops++ {
		r.awaitUp(t)
		if w.Disconnect(w.app); time.Since(began) > time.Minute {
			t.Fatalf("%d reconnects took a minute", drops)
		}
	}
}

func TestABurstOfSplitEventsArrivesWholeAndInOrder(t *testing.T) {
	const burst = 90
	w := newWorld(t)
	w.Configure(func(rules *sim.Rules) { rules.SplitBytes = 100 })
	r := listen(t, w.client)
	r.awaitUp(t)
	var sent []string
	for range burst {
		sent = append(sent, w.Say(w.ann, w.chat, "@Claude hello").ID)
	}
	w.WaitAcked()
	var handled []string
	for range burst {
		handled = append(handled, next(t, r.messages).ID)
	}
	if !slices.Equal(handled, sent) {
		t.Errorf("sent %v, got %v", sent, handled)
	}
}

func TestAFailedDialDoesNotShowTheTicket(t *testing.T) {
	cutting := httptest.NewUnstartedServer(nil)
	w := newWorld(t, func(c *lark.Config) { c.BaseURL = "http://" + cutting.Listener.Addr().String() })
	cutting.Config.Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("ticket") {
			panic(http.ErrAbortHandler)
		}
		w.ServeHTTP(out, r)
	})
	cutting.Start()
	t.Cleanup(cutting.Close)
	if down := next(t, listen(t, w.client).links); lark.KindOf(down) != lark.Transient || strings.Contains(down.Error(), "ticket") {
		t.Errorf("the link reported %v", down)
	}
}
