package lark_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/lark"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
)

type world struct {
	*simtest.Feishu
	app    *sim.App
	ann    *sim.Account
	chat   *sim.Chat
	client *lark.Client
}

func newWorld(t *testing.T, tweaks ...func(*lark.Config)) world {
	t.Helper()
	w := world{Feishu: simtest.Start(t)}
	w.app, w.ann = w.AddApp("Claude"), w.AddUser("Ann")
	w.chat = w.AddChat("Dev", sim.Group, w.ann, w.app)
	config := lark.Config{AppID: w.app.AppID, Secret: w.app.Secret, BaseURL: w.URL}
	for _, tweak := range tweaks {
		tweak(&config)
	}
	w.client = lark.NewClient(config)
	return w
}

func hello() lark.Outgoing { return lark.Outgoing{Type: "text", Content: `{"text":"hello"}`} }

func TestCallsShareOneToken(t *testing.T) {
	w := newWorld(t)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if _, err := w.client.Self(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if n := len(w.Calls(sim.Token)); n != 1 {
		t.Errorf("fetched %d tokens, want 1", n)
	}
}

func TestARefusedTokenIsReplacedAndTheCallRepeatedWhole(t *testing.T) {
	w := newWorld(t)
	if _, err := w.client.Self(t.Context()); err != nil {
		t.Fatal(err)
	}
	w.RevokeTokens(w.app)
	key, err := w.client.UploadFile(t.Context(), "报告 v2.pdf", strings.NewReader("the report"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.client.Send(t.Context(), w.chat.ID, lark.Outgoing{Type: "file", Content: fmt.Sprintf(`{"file_key":%q}`, key)}); err != nil {
		t.Fatal(err)
	}
	if file := w.Wait(sim.OfType("file")).Resources[0]; file.Name != "报告 v2.pdf" || string(file.Data) != "the report" {
		t.Errorf("uploaded %q with %q", file.Name, file.Data)
	}
}

func TestATokenThatIsAlwaysRefusedIsTriedTwice(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
		w := newWorld(t)
		w.Inject(sim.Fault{API: sim.Send, Code: 99991663, Msg: "invalid token", Status: status})
		_, err := w.client.Send(t.Context(), w.chat.ID, hello())
		if sends, tokens := len(w.Calls(sim.Send)), len(w.Calls(sim.Token)); lark.KindOf(err) != lark.BadToken || sends != 2 || tokens != 2 {
			t.Errorf("HTTP %d: %v after %d sends with %d tokens", status, err, sends, tokens)
		}
	}
}

func TestFailuresAreSortedByWhatCanBeDone(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		fault sim.Fault
		want  lark.Kind
	}{
		{sim.Fault{Code: 230020, Status: 400}, lark.RateLimited},
		{sim.Fault{Code: 99991403, Status: 429}, lark.QuotaSpent},
		{sim.Fault{Code: 99991672, Status: 400}, lark.NoPermission},
		{sim.Fault{Code: 230011, Status: 200}, lark.TargetGone},
		{sim.Fault{Code: 230028, Status: 400}, lark.Audited},
		{sim.Fault{Code: 230099, Msg: "ext=ErrCode: 11310; ErrMsg: card action is lock"}, lark.CardLocked},
		{sim.Fault{Code: 230099, Msg: "ext=ErrCode: 11310; ErrMsg: card table number over limit;"}, lark.TooLarge},
		{sim.Fault{Code: 230099, Msg: "ext=ErrCode: 200570; ErrMsg: invalid image key"}, lark.BadContent},
		{sim.Fault{Code: 7, Status: 400}, lark.Refused},
		{sim.Fault{Code: 7, Status: 500}, lark.Transient},
		{sim.Fault{Status: 502}, lark.Transient},
		{sim.Fault{Status: 504}, lark.Transient},
		{sim.Fault{LoseResponse: true}, lark.Transient},
	} {
		c.fault.API = sim.Send
		lift := w.Inject(c.fault)
		_, err := w.client.Send(t.Context(), w.chat.ID, hello())
		lift()
		failure, _ := errors.AsType[*lark.Error](err)
		if lark.KindOf(err) != c.want || c.fault.Code != 0 && (failure.Code != c.fault.Code || failure.LogID == "") {
			t.Errorf("%+v gave %q (%v), want %q with the code and a log id", c.fault, lark.KindOf(err), err, c.want)
		}
	}
}

func TestSecretsStayOutOfErrorsAndLogs(t *testing.T) {
	var log bytes.Buffer
	w := newWorld(t, func(c *lark.Config) {
		c.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	w.Inject(sim.Fault{API: sim.Token, Times: 1, Code: 10014, Msg: "no such secret: " + w.app.Secret})
	_, err := w.client.Self(t.Context())
	if lark.KindOf(err) != lark.BadCredentials || !strings.Contains(log.String(), "10014") {
		t.Fatalf("got %v, and logged %q", err, log.String())
	}
	w.Inject(sim.Fault{API: sim.BotInfo, Status: 500})
	_, second := w.client.Self(t.Context())
	if all := fmt.Sprintf("%+v %+v %s", err, second, &log); strings.Contains(all, w.app.Secret) || strings.Contains(all, "Bearer") {
		t.Errorf("a secret leaked: %s", all)
	}
}

func TestMeteredCallsMatchWhatFeishuCharges(t *testing.T) {
	metered := 0
	w := newWorld(t, func(c *lark.Config) {
		c.OnCall = func(call lark.Call) {
			if call.Metered {
				metered++
			}
		}
	})
	_, sendErr := w.client.Send(t.Context(), w.chat.ID, hello())
	_, chatErr := w.client.Chat(t.Context(), w.chat.ID)
	ids, idsErr := w.client.OpenIDs(t.Context(), []string{"ANN@example.com", "nobody@example.com"})
	if err := errors.Join(sendErr, chatErr, idsErr); err != nil {
		t.Fatal(err)
	}
	if metered != 2 || w.QuotaUsed() != 2 {
		t.Errorf("counted %d calls, Feishu %d, want 2", metered, w.QuotaUsed())
	}
	if len(ids) != 1 || ids["ann@example.com"] != w.ann.OpenID(w.app) {
		t.Errorf("resolved %v", ids)
	}
}

func TestABurstOfCallsKeepsToTheRateLimit(t *testing.T) {
	w := newWorld(t)
	w.Configure(func(r *sim.Rules) { r.RateLimits = true })
	var calls sync.WaitGroup
	for range 55 {
		calls.Go(func() {
			if _, _, err := w.client.List(t.Context(), lark.Query{In: w.chat.ID}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
}

func TestListPagesThroughAChat(t *testing.T) {
	w := newWorld(t)
	w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Text("too old"), At: time.Now().Add(-time.Hour)})
	for i := range 5 {
		w.Say(w.ann, w.chat, fmt.Sprint(i))
	}
	var got []string
	for query := (lark.Query{In: w.chat.ID, NewestFirst: true, Size: 2, Since: time.Now().Add(-30 * time.Minute)}); ; {
		page, next, err := w.client.List(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range page {
			got = append(got, m.Body("").Text)
		}
		if query.Page = next; next == "" {
			break
		}
	}
	if want := []string{"4", "3", "2", "1", "0"}; !slices.Equal(got, want) {
		t.Errorf("listed %v, want %v", got, want)
	}
}

func TestDownloadsAreStreamedAndBounded(t *testing.T) {
	w := newWorld(t)
	looksLikeAnError, huge := sim.NewFile("a.json", []byte(`{"code":1}`)), sim.NewFile("huge.bin", nil)
	huge.Size = lark.MaxDownload + 1
	m := w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Captioned("files", looksLikeAnError, huge)})

	var got bytes.Buffer
	if err := w.client.Download(t.Context(), m.ID, lark.Resource{Type: lark.File, Key: looksLikeAnError.Key}, &got); err != nil || got.String() != `{"code":1}` {
		t.Errorf("downloaded %q, %v", &got, err)
	}
	if err := w.client.Download(t.Context(), m.ID, lark.Resource{Type: lark.File, Key: huge.Key}, io.Discard); lark.KindOf(err) != lark.TooLarge {
		t.Errorf("a file over the limit gave %v", err)
	}
	got.Reset()
	if err := w.client.Download(t.Context(), m.ID, lark.Resource{Type: lark.File, Key: "file_other"}, &got); err == nil || got.Len() > 0 {
		t.Errorf("a wrong key gave %q, %v", &got, err)
	}
}

func TestMissingScopesAreNamed(t *testing.T) {
	w := newWorld(t)
	w.Revoke(w.app, sim.ScopeGroupAll)
	gaps, err := w.client.Gaps(t.Context())
	if err != nil || len(gaps.Scopes) != 1 || gaps.Scopes[0].Name != sim.ScopeGroupAll || len(gaps.Subscriptions) > 0 || gaps.Unsure {
		t.Errorf("got %+v, %v", gaps, err)
	}
}

func TestEventsThatCannotBeReadAreNotCalledMissing(t *testing.T) {
	w := newWorld(t)
	w.Inject(sim.Fault{API: sim.AppVersion, Code: 210508, Msg: "insufficient permission level"})
	if gaps, err := w.client.Gaps(t.Context()); err != nil || len(gaps.Subscriptions) > 0 || !gaps.Unsure {
		t.Errorf("got %+v, %v", gaps, err)
	}
}
