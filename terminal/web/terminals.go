// Package web shows panes in a browser, to those who hold a link.
package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"botmux/assets"
	"botmux/assets/texts"
	"botmux/store"
	"botmux/terminal"
)

// Path is where the Handler's routes start.
const Path = "/s/"

// MaxViewers is how many sockets one session takes at a time.
const MaxViewers = 32

// xterm.js colours its cells with inline styles.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Sessions is what the terminals need to know of the sessions.
type Sessions interface {
	// State fails with texts.LinkClosed for a session that is closed or unknown.
	State(id string) (State, error)
	// MayOperate reports whether operator has the right to type, now.
	MayOperate(id, operator string) bool
	// Watch returns the pane in which the CLI runs, and keeps it running until release.
	Watch(ctx context.Context, id string) (pane terminal.Pane, release func(), err error)
	// Wake starts the CLI if it was suspended.
	Wake(ctx context.Context, id string) error
}

// State is what a page says about its session.
type State struct {
	Title  string     `json:"title"`
	CLI    string     `json:"cli"`
	Status string     `json:"status"`
	Lang   texts.Lang `json:"lang"`
}

// Config is all that Terminals depend on.
type Config struct {
	DB       *store.DB
	Sessions Sessions
	URL      func() string // how links start: see Port.URL
	Now      func() time.Time
	Log      *slog.Logger
}

// Terminals makes links and serves them.
type Terminals struct {
	Config
	key string

	mu      sync.Mutex
	viewers map[string]int // by session
	pages   sync.Map       // of Page, by name
}

// New loads the key of the read-only links, making one at the first start.
func New(config Config) (*Terminals, error) {
	key, err := loadKey(config.DB)
	return &Terminals{Config: config, key: key, viewers: map[string]int{}}, err
}

// Handler serves everything under Path.
func (t *Terminals) Handler() http.Handler {
	mux := http.NewServeMux()
	files := http.StripPrefix(Path+"assets", http.FileServerFS(assets.Pages))
	mux.Handle(Path+"{id}/{page}/{part...}", t.guard(t.serveOtherPage))
	mux.Handle("GET "+Path+"{id}", t.guard(servePage))
	mux.Handle("GET "+Path+"{id}/access", t.guard(t.serveAccess))
	mux.Handle("POST "+Path+"{id}/access", t.guard(t.serveClaim))
	mux.Handle("GET "+Path+"{id}/socket", t.guard(t.serveSocket))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin") // the address holds a secret
		w.Header().Set("Cache-Control", "no-store")
		if strings.HasPrefix(r.URL.Path, Path+"assets/") {
			files.ServeHTTP(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

// A visit is a request that has been let in.
type visit struct {
	pass   pass
	access access
	state  State
}

func (t *Terminals) guard(serve func(http.ResponseWriter, *http.Request, visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := visit{pass: passOf(r)}
		err := t.checkOrigin(r)
		if err == nil {
			v.access, v.state, err = t.admit(v.pass)
		}
		if err == nil {
			err = serve(w, r, v)
		}
		if reason, refused := errors.AsType[texts.Text](err); refused {
			refuse(w, v.pass.reword(reason))
		} else if err != nil {
			t.Log.Error("the web terminal failed", "session", v.pass.session, "error", err)
			http.Error(w, "botmux failed: see its log", http.StatusInternalServerError)
		}
	})
}

// checkOrigin turns other sites' scripts away. A proxy may have rewritten Host, so the address in links counts too.
func (t *Terminals) checkOrigin(r *http.Request) error {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	from, fromErr := url.Parse(origin)
	ours, oursErr := url.Parse(t.URL())
	if fromErr == nil && oursErr == nil && (strings.EqualFold(from.Host, r.Host) || strings.EqualFold(from.Host, ours.Host)) {
		return nil
	}
	return texts.LinkOtherOrigin
}

func refuse(w http.ResponseWriter, reason texts.Text) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusForbidden)
	_, _ = fmt.Fprintf(w, assets.TerminalRefusal, html.EscapeString(reason.Zh), html.EscapeString(reason.En))
}

func servePage(w http.ResponseWriter, r *http.Request, _ visit) error {
	http.ServeFileFS(w, r, assets.Pages, "terminal/index.html")
	return nil
}

// serveAccess tells the page what to do next, since a browser cannot see why a socket was refused.
func (t *Terminals) serveAccess(w http.ResponseWriter, _ *http.Request, v visit) error {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct { // fails only when the browser has gone
		Access access `json:"access"`
		State  State  `json:"state"`
	}{v.access, v.state})
	return nil
}

// serveClaim is a POST that a person's click sends, so no link preview spends a link.
func (t *Terminals) serveClaim(w http.ResponseWriter, r *http.Request, v visit) error {
	if v.access == mayClaim {
		cookie, err := t.claim(v.pass)
		if err != nil {
			return err
		}
		http.SetCookie(w, cookie)
		v.access = mayWrite
	}
	return t.serveAccess(w, r, v)
}

// seat counts a viewer in, unless the session has too many.
func (t *Terminals) seat(id string) (leave func(), ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.viewers[id] >= MaxViewers {
		return nil, false
	}
	t.viewers[id]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.viewers[id]--; t.viewers[id] == 0 {
			delete(t.viewers, id)
		}
	}, true
}
