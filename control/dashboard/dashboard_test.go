package dashboard_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"botmux/control"
	"botmux/control/dashboard"
	"botmux/lark/api"
)

// site is a dashboard behind a path prefix, and its API as the control socket serves it.
type site struct {
	t         *testing.T
	url       string
	api       *control.Mux
	tokenFile string
}

func serve(t *testing.T, tokenFile string) *site {
	t.Helper()
	s := &site{t: t, api: control.NewMux(slog.New(slog.DiscardHandler)), tokenFile: tokenFile}
	s.api.Handle(control.WatchEvents, func(w http.ResponseWriter, r *http.Request) error {
		control.StreamEvents(&api.Events{}, w, r)
		return nil
	})
	d, err := dashboard.New(dashboard.Config{API: s.api, TokenFile: tokenFile, BaseURL: func() string { return s.url }})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/botmux", d.Handler()))
	t.Cleanup(server.Close)
	s.url = server.URL + "/botmux"
	return s
}

func newSite(t *testing.T) *site { return serve(t, filepath.Join(t.TempDir(), "token")) }

func (s *site) token(request string) string {
	s.api.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, "/api/dashboard/link", strings.NewReader(request)))
	token, err := os.ReadFile(s.tokenFile)
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(string(token))
}

func (s *site) request(client *http.Client, route string, header ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	if header != nil {
		request.Header.Set(header[0], header[1])
	}
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func (s *site) expect(status int, client *http.Client, route string, header ...string) {
	s.t.Helper()
	if got := s.request(client, route, header...).StatusCode; got != status {
		s.t.Errorf("%s %v: %d, want %d", route, header, got, status)
	}
}

func TestALinkIsTradedForACookieAndLeavesTheAddress(t *testing.T) {
	s := newSite(t)
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	page := s.request(browser, "GET /?t="+s.token(""))
	if page.StatusCode != http.StatusOK || page.Request.URL.String() != s.url+"/" {
		t.Errorf("ended with %d at %s", page.StatusCode, page.Request.URL)
	}
	if cookie := page.Request.Response.Cookies()[0]; !cookie.HttpOnly {
		t.Errorf("scripts can read %v", cookie)
	}
	s.expect(http.StatusOK, browser, "POST /api/dashboard/link")
	s.expect(http.StatusForbidden, browser, "POST /api/dashboard/link", "Origin", "http://127.0.0.1:1")
}

func TestNobodyGetsInBeforeThereIsAToken(t *testing.T) {
	s := newSite(t)
	s.expect(http.StatusUnauthorized, http.DefaultClient, "GET /?t=")
	s.expect(http.StatusUnauthorized, http.DefaultClient, "POST /api/dashboard/link", "Authorization", "Bearer ")
	s.expect(http.StatusOK, http.DefaultClient, "GET /__health")
	s.expect(http.StatusOK, http.DefaultClient, "GET /assets/ui/theme.css")
}

func TestTheTokenOutlivesARestartButNotARotation(t *testing.T) {
	first := newSite(t)
	old := first.token("")
	if info, err := os.Stat(first.tokenFile); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
	s := serve(t, first.tokenFile)
	stream := s.request(http.DefaultClient, control.WatchEvents, "Authorization", "Bearer "+old)
	fresh := s.token(`{"rotate":true}`)
	if events, _ := io.ReadAll(stream.Body); !strings.HasPrefix(string(events), "event: ready\n") { // it returns only once the stream is cut
		t.Errorf("the stream held %q", events)
	}
	s.expect(http.StatusUnauthorized, http.DefaultClient, "GET /", "Authorization", "Bearer "+old)
	s.expect(http.StatusOK, http.DefaultClient, "GET /", "Authorization", "Bearer "+fresh)
}

func TestOnlyItsOwnPageMayOpenTheSocket(t *testing.T) {
	s := newSite(t)
	bearer, socketURL := "Bearer "+s.token(""), s.url+"/events"
	own := strings.TrimSuffix(s.url, "/botmux")
	s.url = "https://proxy.example/botmux"
	for origin, admitted := range map[string]bool{own: true, "https://proxy.example": true, "https://proxy.exam": false, "http://127.0.0.1:1": false, "null": false} {
		socket, _, err := websocket.Dial(t.Context(), socketURL, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {bearer}, "Origin": {origin}}})
		if (err == nil) != admitted {
			t.Errorf("from %s: %v", origin, err)
		}
		if err == nil {
			if _, first, err := socket.Read(t.Context()); !strings.Contains(string(first), `"event":"ready"`) {
				t.Errorf("it began with %s, %v", first, err)
			}
			_ = socket.CloseNow()
		}
	}
}
