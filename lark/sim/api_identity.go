package sim

import (
	"cmp"
	"strings"
	"time"
)

const (
	tokenLifetime      = 2 * time.Hour
	tokenRenewal       = 30 * time.Minute
	codeBadCredentials = 10014
)

type token struct {
	value   string
	app     *App
	expires time.Time
}

// RevokeTokens makes every token that app holds invalid.
func (s *Server) RevokeTokens(app *App) {
	defer s.edit()()
	for _, t := range s.tokens {
		if t.app == app {
			t.expires = time.Time{}
		}
	}
}

func (s *Server) issueToken(r *request) (any, *Error) {
	app := r.app
	if app == nil || app.Secret != r.text("app_secret") {
		return nil, refuse(codeBadCredentials, "app secret invalid")
	}
	if app.token == nil || app.token.expires.Sub(s.now()) < tokenRenewal {
		app.token = &token{value: newID("t-"), app: app, expires: s.now().Add(tokenLifetime)}
		s.tokens[app.token.value] = app.token
	}
	left := app.token.expires.Sub(s.now()).Round(time.Second)
	return bare{"code": 0, "msg": "ok", "tenant_access_token": app.token.value, "expire": left.Seconds()}, nil
}

func (r *request) bearer() string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// caller is the app that r claims to come from, or nil.
func (s *Server) caller(r *request) *App {
	if t := s.tokens[r.bearer()]; t != nil {
		return t.app
	}
	return s.apps[cmp.Or(r.text("app_id"), r.text("AppID"))]
}

func (s *Server) checkToken(r *request) *Error {
	switch t := s.tokens[r.bearer()]; {
	case r.bearer() == "":
		return refuse(99991661, "Missing access token for authorization.")
	case t == nil || !s.now().Before(t.expires):
		return refuse(99991663, "Invalid access token for authorization.")
	}
	return nil
}

func (s *Server) botInfo(r *request) (any, *Error) {
	return bare{"code": 0, "msg": "ok", "bot": object{"open_id": r.app.OpenID(r.app), "app_name": r.app.Name, "activate_status": 2}}, nil
}

const onlyVersion = "oav_1"

func (r *request) aboutOwnApp() *Error {
	if id := r.PathValue("id"); id != r.app.AppID && id != "me" {
		return refuse(210508, "insufficient permission level")
	}
	if r.query("lang") == "" {
		return refuse(codeInvalidField, "field validation failed: lang is required")
	}
	return nil
}

func (s *Server) appVersion(r *request) (any, *Error) {
	if err := r.aboutOwnApp(); err != nil {
		return nil, err
	}
	if r.PathValue("version") != onlyVersion {
		return nil, refuse(codeInvalidField, "field validation failed: no such version")
	}
	events := []object{}
	for _, event := range r.app.events {
		events = append(events, object{"event_type": event})
	}
	return object{"app_version": object{"version_id": onlyVersion, "event_infos": events}}, nil
}

func (s *Server) appInfo(r *request) (any, *Error) {
	if err := r.aboutOwnApp(); err != nil {
		return nil, err
	}
	published, inReview := onlyVersion, ""
	if r.app.inReview {
		published, inReview = "", onlyVersion
	}
	scopes := []object{}
	for _, scope := range r.app.scopes {
		scopes = append(scopes, object{"scope": scope, "token_types": []string{"tenant"}})
	}
	for _, scope := range r.app.userScopes {
		scopes = append(scopes, object{"scope": scope, "token_types": []string{"user"}})
	}
	return object{"app": object{
		"app_id": r.app.AppID, "app_name": r.app.Name, "scopes": scopes, "online_version_id": published, "unaudit_version_id": inReview,
		"callback_info": object{"callback_type": "websocket", "subscribed_callbacks": r.app.callbacks},
	}}, nil
}

// idAs is a's id of the type that r's query parameter asks for.
func (r *request) idAs(param string, a *Account) string {
	if r.query(param) == "union_id" {
		return a.UnionID
	}
	return a.OpenID(r.app)
}

func (s *Server) userIDs(r *request) (any, *Error) {
	emails, mobiles := r.texts("emails"), r.texts("mobiles")
	if max(len(emails), len(mobiles)) > 50 {
		return nil, refuse(codeInvalidField, "field validation failed: at most 50 emails and 50 mobiles")
	}
	users := []object{}
	for _, email := range emails {
		user := object{"email": email}
		if a, err := s.lookUp(r.app, "email", email); err == nil {
			user["user_id"] = r.idAs("user_id_type", a)
		}
		users = append(users, user)
	}
	for _, mobile := range mobiles {
		user := object{"mobile": mobile}
		for _, a := range s.accounts {
			if !a.IsBot() && a.Mobile == strings.TrimPrefix(mobile, "+86") {
				user = object{"mobile": s.rules.MobilePrefix + a.Mobile, "user_id": r.idAs("user_id_type", a)}
			}
		}
		users = append(users, user)
	}
	return object{"user_list": users}, nil
}

func (s *Server) getUser(r *request) (any, *Error) {
	a, err := s.lookUp(r.app, r.query("user_id_type"), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if a.IsBot() {
		return nil, refuse(41050, "no user authority error")
	}
	user := a.ids(r.app)
	if r.app.has(ScopeUserNames) {
		user["name"] = a.Name
	}
	return object{"user": user}, nil
}
