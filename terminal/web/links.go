package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/store"
)

const (
	// WriteLinkLife is how long a write link waits to be used.
	WriteLinkLife = 10 * time.Minute
	// browserLife is how long the browser that used one stays let in.
	browserLife = 30 * 24 * time.Hour
)

// The query parameters that carry a link's secret.
const (
	readParam  = "view"
	writeParam = "token"
)

const (
	keys   = store.Bucket[string]("terminal-keys")
	grants = store.Bucket[grant]("terminal-grants") // by session and the digest of the link's secret
)

// A grant is one write link. Only digests are kept, so the database opens no terminal for writing.
type grant struct {
	Operator string    `json:"operator"`
	Page     string    `json:"page,omitempty"` // what it opens, if not the terminal
	Expires  time.Time `json:"expires"`
	Browser  string    `json:"browser,omitempty"` // the digest of the cookie; empty until the link is used
}

// loadKey returns the key from which every read-only link is derived, so that none needs a record.
func loadKey(db *store.DB) (string, error) {
	key, found, err := keys.Load(db, readParam)
	if err != nil || found {
		return key, err
	}
	key = rand.Text()
	return key, keys.Save(db, readParam, key)
}

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (t *Terminals) readSecret(id, page string) string {
	mac := hmac.New(sha256.New, []byte(t.key+page))
	mac.Write([]byte(id))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// ReadLink returns a session's read-only link. It may be called inside a transaction.
func (t *Terminals) ReadLink(id string) string {
	return t.URL() + Path + id + "?" + readParam + "=" + t.readSecret(id, "")
}

// WriteLink makes a link with which one browser may type into the session, for as long as operator has the right.
func (t *Terminals) WriteLink(id, operator string) (string, error) {
	secret, err := t.grant(id, "", operator)
	return t.URL() + Path + id + "?" + writeParam + "=" + secret, err
}

func (t *Terminals) grant(id, page, operator string) (secret string, err error) {
	secret = rand.Text()
	return secret, grants.Save(t.DB, store.Key(id, digest(secret)), grant{Operator: operator, Page: page, Expires: t.Now().Add(WriteLinkLife)})
}

// Revoke drops a session's write links. Reopening a session calls it, so that those which ended with the close do not revive.
func Revoke(tx *store.Tx, id string) error {
	return grants.DeleteFunc(tx, store.Key(id, ""), func(string, grant) bool { return true })
}

// Prune drops write links a day after they expired. Until then they say why they fail.
func Prune(tx *store.Tx, now time.Time) error {
	return grants.DeleteFunc(tx, "", func(_ string, g grant) bool { return now.Sub(g.Expires) > 24*time.Hour })
}

// A pass is the secrets that a request carries.
type pass struct {
	session string
	page    string // empty for the terminal
	read    string
	write   string // a digest
	browser string // a digest
}

func passOf(r *http.Request) pass {
	p := pass{session: r.PathValue("id"), page: r.PathValue("page"), read: r.URL.Query().Get(readParam)}
	if secret := r.URL.Query().Get(writeParam); secret != "" {
		p.write = digest(secret)
		if cookie, err := r.Cookie(p.cookieName()); err == nil {
			p.browser = digest(cookie.Value)
		}
	}
	return p
}

func (p pass) cookieName() string { return "botmux_terminal_" + p.write[:8] }
func (p pass) grantKey() string   { return store.Key(p.session, p.write) }

// access is what a pass is good for.
type access string

const (
	mayRead  access = "read"
	mayClaim access = "claim" // an unused write link, which shows nothing yet
	mayWrite access = "write"
)

// admit decides what a pass allows at this moment. A refusal is a texts.Text.
func (t *Terminals) admit(p pass) (access, State, error) {
	if p.write == "" {
		if !hmac.Equal([]byte(p.read), []byte(t.readSecret(p.session, p.page))) {
			return "", State{}, texts.LinkInvalid
		}
		state, err := t.Sessions.State(p.session)
		return mayRead, state, err
	}
	g, found, err := grants.Load(t.DB, p.grantKey())
	switch {
	case err != nil:
		return "", State{}, err
	case !found || g.Page != p.page:
		return "", State{}, texts.LinkInvalid
	case g.Browser != "" && g.Browser != p.browser:
		return "", State{}, texts.LinkSpent
	case t.Now().After(g.Expires):
		return "", State{}, texts.LinkExpired
	}
	state, err := t.Sessions.State(p.session)
	switch {
	case err != nil:
		return "", State{}, err
	case !t.Sessions.MayOperate(p.session, g.Operator):
		return "", State{}, texts.LinkRevoked
	case g.Browser == "":
		return mayClaim, state, nil
	}
	return mayWrite, state, nil
}

// claim spends a write link, and returns the cookie that takes its place.
func (t *Terminals) claim(p pass) (*http.Cookie, error) {
	// With no Path it is sent to this session's routes alone, under any prefix of a proxy.
	cookie := &http.Cookie{
		Name: p.cookieName(), Value: rand.Text(), MaxAge: int(browserLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(t.URL(), "https:"),
	}
	return cookie, t.DB.Update(func(tx *store.Tx) error {
		g, found, err := grants.Get(tx, p.grantKey())
		if err != nil {
			return err
		}
		if !found || g.Browser != "" {
			return texts.LinkSpent
		}
		g.Browser, g.Expires = digest(cookie.Value), t.Now().Add(browserLife)
		return grants.Put(tx, p.grantKey(), g)
	})
}
