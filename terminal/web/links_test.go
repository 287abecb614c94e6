package web_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"botmux/assets/texts"
	"botmux/store"
	"botmux/terminal/panetest"
	"botmux/terminal/pty"
	"botmux/terminal/web"
)

func TestLinkOpensOnlyItsOwnSession(t *testing.T) {
	s, b := newSite(t, &pty.Backend{}), newBrowser(t)
	read, write := s.ReadLink("a"), s.writeLink(t, "a")
	page, _, _ := strings.Cut(read, "?")
	for _, link := range []string{
		page + "?", page + "?view=", page + "?view=guess", page + "?token=guess",
		strings.Replace(read, "/s/a", "/s/b", 1), strings.Replace(write, "/s/a", "/s/b", 1),
		strings.Replace(read, "view=", "token=", 1), strings.Replace(write, "token=", "view=", 1),
	} {
		b.expectRefused(link, texts.LinkInvalid)
	}
	b.expect(http.MethodPost, route(read, "access"), http.StatusOK, `"read"`)
	response, body := b.call(http.MethodGet, read)
	if policy := response.Header.Get("Content-Security-Policy"); !strings.Contains(body, "main.js") || !strings.Contains(policy, "script-src 'self';") {
		t.Errorf("policy %q, page %s", policy, body)
	}
}

func TestReadLinkSurvivesARestartButNotAnotherHome(t *testing.T) {
	s := newSite(t, &pty.Backend{})
	restarted, err := web.New(s.Config)
	must(t, err)
	_, secret, _ := strings.Cut(s.ReadLink("a"), "?")
	if restarted.ReadLink("a") != s.ReadLink("a") || strings.HasSuffix(newSite(t, nil).ReadLink("a"), secret) {
		t.Error("the secret does not follow the database")
	}
}

func TestWriteLinkIsSpentByOneBrowserAndNotByAPreview(t *testing.T) {
	s := newSite(t, &pty.Backend{})
	link, preview := s.writeLink(t, "a"), newBrowser(t)
	preview.expect(http.MethodGet, link, http.StatusOK, "main.js")
	preview.expect(http.MethodGet, route(link, "access"), http.StatusOK, `"claim"`)
	preview.expectNoSocket(link)

	var owner browser
	var owners atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			b := newBrowser(t)
			if response, _ := b.call(http.MethodPost, route(link, "access")); response.StatusCode == http.StatusOK && owners.Add(1) == 1 {
				owner = b
			}
		})
	}
	if racing.Wait(); owners.Load() != 1 {
		t.Fatalf("%d browsers got in", owners.Load())
	}
	preview.expectRefused(link, texts.LinkSpent)
	s.elapsed.Store(int64(48 * time.Hour))
	must(t, s.db.Update(func(tx *store.Tx) error { return web.Prune(tx, s.Now()) }))
	owner.expect(http.MethodGet, route(link, "access"), http.StatusOK, `"write"`)
	owner.expect(http.MethodGet, route(s.ReadLink("a"), "access"), http.StatusOK, `"read"`)
}

func TestUnusedWriteLinkExpiresAndIsPruned(t *testing.T) {
	s, b := newSite(t, &pty.Backend{}), newBrowser(t)
	link := s.writeLink(t, "a")
	s.elapsed.Store(int64(9 * time.Minute))
	b.expect(http.MethodGet, link, http.StatusOK, "main.js")
	s.elapsed.Store(int64(10 * time.Minute))
	b.expectRefused(link, texts.LinkExpired)
	must(t, s.db.Update(func(tx *store.Tx) error { return web.Prune(tx, time.Now().Add(25*time.Hour)) }))
	b.expectRefused(link, texts.LinkInvalid)
}

func TestOtherOriginsAreRefused(t *testing.T) {
	s, b := newSite(t, &pty.Backend{}), newBrowser(t)
	link := s.writeLink(t, "a")
	for _, origin := range []string{"https://example.com", "null", "http://127.0.0.1", s.URL()[:len(s.URL())-1], "http:/"} {
		b.header.Set("Origin", origin)
		b.expectRefused(link, texts.LinkOtherOrigin)
		b.expectNoSocket(s.ReadLink("a"))
	}
	b.header.Set("Origin", s.URL())
	b.expect(http.MethodPost, route(link, "access"), http.StatusOK, `"write"`)
}

func TestLosingTheRightOrTheSessionEndsOpenSockets(t *testing.T) {
	s := newSite(t, &pty.Backend{})
	pane, recorder := panetest.Record(t, s.backend, "a")
	typing, idle, reader := s.writer(t, "a"), s.writer(t, "a"), newBrowser(t).open(s.ReadLink("a"))
	typing.await("recording")
	s.demoted.Store(true)
	_ = typing.conn.Write(t.Context(), websocket.MessageBinary, []byte("late")) // it may be closed already
	typing.awaitClose()
	idle.awaitClose()
	newBrowser(t).expectRefused(s.writeLink(t, "a"), texts.LinkRevoked)
	must(t, pane.Type(t.Context(), "fin"))
	recorder.Expect(t, "fin")

	reader.await("recording")
	s.closed.Store(true)
	reader.awaitClose()
	newBrowser(t).expectRefused(s.ReadLink("a"), texts.LinkClosed)
}
