package web_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"botmux/assets/texts"
	"botmux/store"
	"botmux/store/storetest"
	"botmux/terminal"
	"botmux/terminal/panetest"
	"botmux/terminal/web"
)

func TestMain(m *testing.M) {
	panetest.Dispatch()
	goleak.VerifyTestMain(m)
}

var must = panetest.Must

// site serves the panes of a back end, each as a session with the pane's id.
type site struct {
	*web.Terminals
	db              *store.DB
	backend         terminal.Backend
	closed, demoted atomic.Bool
	elapsed         atomic.Int64
	watching        atomic.Int64
}

func newSite(t *testing.T, backend terminal.Backend) *site {
	s := &site{db: storetest.Open(t), backend: backend}
	server := httptest.NewUnstartedServer(nil)
	var err error
	s.Terminals, err = web.New(web.Config{
		DB: s.db, Sessions: s, URL: func() string { return server.URL }, Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return time.Now().Add(time.Duration(s.elapsed.Load())) },
	})
	must(t, err)
	server.Config.Handler = s.Handler()
	server.Start()
	t.Cleanup(func() {
		server.Close()
		s.awaitViewers(t, 0)
	})
	return s
}

func (s *site) State(id string) (web.State, error) {
	if s.closed.Load() {
		return web.State{}, texts.LinkClosed
	}
	return web.State{Title: id, Status: "ready"}, nil
}

func (s *site) MayOperate(_, operator string) bool { return operator == "alice" && !s.demoted.Load() }
func (s *site) Wake(context.Context, string) error { return nil }

func (s *site) Watch(ctx context.Context, id string) (terminal.Pane, func(), error) {
	pane, err := s.backend.Find(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	s.watching.Add(1)
	return pane, func() { s.watching.Add(-1) }, nil
}

func (s *site) awaitViewers(t *testing.T, n int64) {
	t.Helper()
	panetest.Eventually(t, func() string {
		if s.watching.Load() != n {
			return "the number of viewers that hold the pane is wrong"
		}
		return ""
	})
}

func (s *site) writeLink(t *testing.T, id string) string {
	link, err := s.WriteLink(id, "alice")
	must(t, err)
	return link
}

// writer returns a socket of a browser that has used a new write link.
func (s *site) writer(t *testing.T, id string) *socket {
	b, link := newBrowser(t), s.writeLink(t, id)
	b.expect(http.MethodPost, route(link, "access"), http.StatusOK, `"write"`)
	return b.open(link)
}

type browser struct {
	t      *testing.T
	client *http.Client
	header http.Header
}

func newBrowser(t *testing.T) browser {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return browser{t, &http.Client{Jar: jar}, http.Header{}}
}

func route(link, name string) string { return strings.Replace(link, "?", "/"+name+"?", 1) }

func (b browser) call(method, url string) (*http.Response, string) {
	request, err := http.NewRequestWithContext(b.t.Context(), method, url, nil)
	must(b.t, err)
	request.Header = b.header.Clone()
	response, err := b.client.Do(request)
	must(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(b.t, err)
	return response, string(body)
}

func (b browser) expect(method, url string, status int, words string) {
	b.t.Helper()
	if response, body := b.call(method, url); response.StatusCode != status || !strings.Contains(body, words) {
		b.t.Errorf("%s %s: %s, want %d with %q in:\n%s", method, url, response.Status, status, words, body)
	}
}

func (b browser) dial(link string) (*websocket.Conn, *http.Response, error) {
	return websocket.Dial(b.t.Context(), route(link, "socket"), &websocket.DialOptions{HTTPClient: b.client, HTTPHeader: b.header})
}

func (b browser) expectNoSocket(link string) {
	b.t.Helper()
	if _, response, err := b.dial(link); err == nil || response.StatusCode != http.StatusForbidden {
		b.t.Errorf("the socket of %s was not refused: %v", link, err)
	}
}

// expectRefused tries every route of a link.
func (b browser) expectRefused(link string, reason texts.Text) {
	b.t.Helper()
	b.expect(http.MethodGet, link, http.StatusForbidden, reason.Zh)
	b.expect(http.MethodGet, route(link, "access"), http.StatusForbidden, reason.Zh)
	b.expect(http.MethodPost, route(link, "access"), http.StatusForbidden, reason.Zh)
	b.expectNoSocket(link)
}

type socket struct {
	t    *testing.T
	conn *websocket.Conn
	size struct{ Cols, Rows int }
}

func (b browser) open(link string) *socket {
	b.t.Helper()
	conn, _, err := b.dial(link)
	must(b.t, err)
	conn.SetReadLimit(-1)
	b.t.Cleanup(func() { _ = conn.CloseNow() })
	return &socket{t: b.t, conn: conn}
}

func (s *socket) read() ([]byte, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	kind, data, err := s.conn.Read(ctx)
	must(s.t, ctx.Err())
	if kind == websocket.MessageText {
		must(s.t, json.Unmarshal(data, &struct{ Screen any }{&s.size}))
	}
	return data, err
}

// await reads until words arrive, and returns the messages that hold them.
func (s *socket) await(words string) string {
	s.t.Helper()
	for seen := ""; ; seen = seen[max(0, len(seen)-len(words)):] {
		data, err := s.read()
		must(s.t, err)
		if seen += string(data); strings.Contains(seen, words) {
			return seen
		}
	}
}

func (s *socket) awaitClose() {
	for err := error(nil); err == nil; {
		_, err = s.read()
	}
}

func (s *socket) press(keys string) {
	must(s.t, s.conn.Write(s.t.Context(), websocket.MessageBinary, []byte(keys)))
}

func (s *socket) scrollback() string {
	must(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, []byte("scrollback")))
	return s.await(`{"scrollback"`)
}
