// Package dashboard serves the daemon's API on the web port, behind a token,
// with the pages that use it.
package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"

	"botmux/control"
	"botmux/control/webauth"
	"botmux/store/audit"
	"botmux/store/config"
)

// Config is what a Dashboard works with.
type Config struct {
	API       *control.Mux
	TokenFile string
	BaseURL   func() string // of the web port, as a browser reaches it
}

// Dashboard holds the token. It has none, and admits nobody, until a link is first asked for.
type Dashboard struct {
	Config

	mu      sync.Mutex
	token   string
	revoked chan struct{} // closed when the token is replaced
}

// New returns the dashboard, and adds the route of its link to the API.
func New(config Config) (*Dashboard, error) {
	token, err := os.ReadFile(config.TokenFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the dashboard's token: %w", err)
	}
	d := &Dashboard{Config: config, token: strings.TrimSpace(string(token)), revoked: make(chan struct{})}
	config.API.Add(control.GetDashboardLink.Handler(d.link))
	return d, nil
}

// Handler is everything on the web port but the terminals.
func (d *Dashboard) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /__health", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintln(w, `{"ok":true}`)
	})
	guarded := webauth.Gate{
		Page: "dashboard", Routes: d.API, Base: d.BaseURL, Secure: strings.HasPrefix(d.BaseURL(), "https:"),
		Secret: func() string { token, _ := d.current(); return token },
	}
	mux.Handle("/", d.untilRevoked(guarded.Handler()))
	return mux
}

// untilRevoked ends a request, such as a stream of events, when the token is replaced.
func (d *Dashboard) untilRevoked(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(control.As(r.Context(), audit.Actor{Way: audit.Dashboard}))
		defer cancel()
		_, revoked := d.current()
		go func() {
			select {
			case <-revoked:
				cancel()
			case <-ctx.Done():
			}
		}()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (d *Dashboard) current() (token string, revoked <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.token, d.revoked
}

func (d *Dashboard) link(_ context.Context, r control.DashboardRequest) (control.Link, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.token == "" || r.Rotate {
		token := rand.Text()
		if err := config.WriteFile(d.TokenFile, []byte(token+"\n"), 0o600); err != nil {
			return control.Link{}, fmt.Errorf("store the dashboard's token: %w", err)
		}
		close(d.revoked)
		d.token, d.revoked = token, make(chan struct{})
	}
	return control.Link{Link: webauth.Link(d.BaseURL(), d.token)}, nil
}
