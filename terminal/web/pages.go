package web

import (
	"net/http"
	"net/url"

	"botmux/assets/texts"
	"botmux/store"
)

// A Page is a session's page other than its terminal. It has links of its own, which follow the
// terminal's rules and open nothing else. A texts.Text that it returns is shown as a refusal.
type Page func(w http.ResponseWriter, r *http.Request, v Visitor) error

// A Visitor has come to a Page with a link that works.
type Visitor struct {
	Session  string
	State    State
	Part     string // what follows the page's name in the path
	Operator string // empty unless they may write
}

var pageLinkIsVoid = texts.Text{
	Zh: "这个链接无效、已过期，或已在另一个浏览器里用过。请回到话题里的卡片重新获取。",
	En: "This link is not valid, has expired, or has been used in another browser. Get a new one from the card in the topic.",
}

// reword keeps a Page's refusal from naming the terminal's buttons.
func (p pass) reword(reason texts.Text) texts.Text {
	if p.page != "" && (reason == texts.LinkInvalid || reason == texts.LinkSpent || reason == texts.LinkExpired) {
		return pageLinkIsVoid
	}
	return reason
}

// AddPage serves page under Path, the session's id and name. Its part "access" is taken, and works as the terminal's.
func (t *Terminals) AddPage(name string, page Page) { t.pages.Store(name, page) }

// PageLink is ReadLink for a Page. The query is the page's own.
func (t *Terminals) PageLink(id, name string, query url.Values) string {
	return t.pageURL(id, name, query) + "&" + readParam + "=" + t.readSecret(id, name)
}

// PageWriteLink is WriteLink for a Page. The browser that uses it may also write through that page's read-only links.
func (t *Terminals) PageWriteLink(id, name string, query url.Values, operator string) (string, error) {
	secret, err := t.grant(id, name, operator)
	return t.pageURL(id, name, query) + "&" + writeParam + "=" + secret, err
}

func (t *Terminals) pageURL(id, name string, query url.Values) string {
	return t.URL() + Path + id + "/" + name + "/?" + query.Encode()
}

func (t *Terminals) serveOtherPage(w http.ResponseWriter, r *http.Request, v visit) error {
	page, found := t.pages.Load(v.pass.page)
	visitor := Visitor{Session: v.pass.session, State: v.state, Part: r.PathValue("part")}
	if visitor.Operator = t.operatorOf(r, v.pass); visitor.Operator != "" && v.access == mayRead {
		v.access = mayWrite
	}
	switch {
	case visitor.Part == "access" && r.Method == http.MethodPost:
		return t.serveClaim(w, r, v)
	case visitor.Part == "access":
		return t.serveAccess(w, r, v)
	case !found || v.access == mayClaim && visitor.Part != "":
		return texts.LinkInvalid
	}
	return page.(Page)(w, r, visitor)
}

// operatorOf returns the operator whose write link for this page the browser has used, if that still holds.
func (t *Terminals) operatorOf(r *http.Request, p pass) (operator string) {
	_ = t.DB.View(func(tx *store.Tx) error {
		return grants.Each(tx, store.Key(p.session, ""), func(key string, g grant) error {
			cookie, err := r.Cookie(pass{write: store.SplitKey(key)[1]}.cookieName())
			if err == nil && g.Page == p.page && g.Browser == digest(cookie.Value) && t.Now().Before(g.Expires) {
				operator = g.Operator
			}
			return nil
		})
	})
	if operator == "" || !t.Sessions.MayOperate(p.session, operator) {
		return ""
	}
	return operator
}
