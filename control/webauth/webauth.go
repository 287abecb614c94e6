// Package webauth keeps pages and their API behind a secret. A link carries the
// secret once; a browser then holds it as a cookie, a script as a bearer token.
package webauth

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"

	"botmux/assets"
)

const (
	contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
	cookieSeconds = 30 * 24 * 60 * 60
	refusal       = "请使用 botmux 打印的完整链接。\nOpen the whole link that botmux printed, with its secret."
)

// Link is the address at which a browser gets in. base has no trailing slash.
func Link(base, secret string) string { return base + "/?t=" + secret }

// Gate serves one of the pages in package assets, and its routes.
type Gate struct {
	Page   string        // its folder
	Secret func() string // asked at every request, so that it can be replaced
	Secure bool          // the browser comes through TLS
	Base   func() string // if set, its address for a browser, which a proxy may hide
	Routes http.Handler
}

// Handler serves the static files to anyone, and all else to those who have the secret.
func (g Gate) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{page}/{file}", http.StripPrefix("/assets", http.FileServerFS(assets.Pages)))
	mux.HandleFunc("GET /{$}", g.enter)
	mux.Handle("/", g.guard(g.Routes))
	// Another port of the same host is the same site, so SameSite alone would let its pages post here.
	protected := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		protected.ServeHTTP(w, r)
	})
}

// enter trades a link's secret for a cookie, and takes it out of the address.
func (g Gate) enter(w http.ResponseWriter, r *http.Request) {
	secret := g.Secret()
	if !same(r.URL.Query().Get("t"), secret) {
		g.guard(http.HandlerFunc(g.index)).ServeHTTP(w, r)
		return
	}
	// With no Path and a relative Location, both follow a proxy's path prefix.
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(secret), Value: secret, MaxAge: cookieSeconds,
		HttpOnly: true, Secure: g.Secure, SameSite: http.SameSiteLaxMode,
	})
	w.Header().Set("Location", "./")
	w.WriteHeader(http.StatusSeeOther)
}

func (g Gate) index(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, assets.Pages, g.Page+"/index.html")
}

func (g Gate) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !g.admits(r):
			g.refuse(w, r)
		case r.Header.Get("Upgrade") != "" && !g.ownOrigin(r):
			http.Error(w, "only botmux's own page may open this socket", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// refuse tells a person, on a page in their language, how to get a link that works.
func (g Gate) refuse(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/" || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, refusal, http.StatusUnauthorized)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = fmt.Fprintf(w, assets.Refusal, g.Page)
}

// ownOrigin is the check of a WebSocket, which CrossOriginProtection lets pass as a GET.
func (g Gate) ownOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	return origin == "" || host == r.Host || g.Base != nil && strings.HasPrefix(strings.ToLower(g.Base())+"/", origin+"/")
}

// admits reports whether r carries the current secret.
func (g Gate) admits(r *http.Request) bool {
	secret := g.Secret()
	if cookie, err := r.Cookie(cookieName(secret)); err == nil && same(cookie.Value, secret) {
		return true
	}
	bearer, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return ok && same(bearer, secret)
}

// cookieName differs by secret, because a host's ports share their cookies.
func cookieName(secret string) string {
	return fmt.Sprintf("botmux_%.4x", sha256.Sum256([]byte(secret)))
}

func same(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
