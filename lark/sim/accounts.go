package sim

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Account is a person or a bot.
type Account struct {
	Name    string
	UnionID string
	Email   string // a person's only
	Mobile  string // a person's only: a Chinese number, without +86
	AppID   string // a bot's only
}

// Member is an [*Account] or an [*App].
type Member interface{ account() *Account }

func (a *Account) account() *Account { return a }

// IsBot reports whether the account belongs to an app.
func (a *Account) IsBot() bool { return a.AppID != "" }

// OpenID is the account's id as app sees it. Every app sees another.
func (a *Account) OpenID(app *App) string {
	sum := sha256.Sum256([]byte(app.AppID + a.UnionID))
	return "ou_" + hex.EncodeToString(sum[:16])
}

func (a *Account) ids(app *App) object {
	return object{"open_id": a.OpenID(app), "union_id": a.UnionID}
}

func (a *Account) kind() string {
	if a.IsBot() {
		return "bot"
	}
	return "user"
}

// App is a custom app with a bot.
type App struct {
	*Account
	Secret string

	scopes     []string
	userScopes []string // for calls in a person's name, and so of no use to the bot
	events     []string
	callbacks  []string
	inReview   bool
	ticket     string
	token      *token
	conns      []*connection
}

// The tenant scopes that the simulator checks.
const (
	ScopeDMs          = "im:message.p2p_msg:readonly"
	ScopeMentions     = "im:message.group_at_msg:readonly"
	ScopeBotMentions  = "im:message.group_at_msg.include_bot:readonly"
	ScopeGroupAll     = "im:message.group_msg"
	ScopeGroupAllRead = "im:message.group_msg:readonly" // receives what ScopeGroupAll does
	ScopeGroupBots    = "im:message.group_msg.include_bot:read"
	ScopeSend         = "im:message:send_as_bot"
	ScopeUpdate       = "im:message:update"
	ScopeRead         = "im:message:readonly"
	ScopeResources    = "im:resource"
	ScopeReactions    = "im:message.reactions:write_only"
	ScopeChatRead     = "im:chat:read"
	ScopeChatCreate   = "im:chat:create"
	ScopeChatDelete   = "im:chat:delete"
	ScopeAsOwner      = "im:chat:operate_as_owner"
	ScopeBotAccess    = "im:chat.members:bot_access"
	ScopeMembersRead  = "im:chat.members:read"
	ScopeMembersWrite = "im:chat.members:write_only"
	ScopeUserIDs      = "contact:user.id:readonly"
	ScopeUserNames    = "contact:user.base:readonly"
	ScopeContacts     = "contact:contact.base:readonly"
	ScopeSelfManage   = "application:application:self_manage"
)

// AddUser adds a person, whose address is the name in lower case at example.com.
// At any other domain it stands for a company mailbox, which cannot be looked up.
func (s *Server) AddUser(name string) *Account {
	defer s.edit()()
	email := strings.ToLower(strings.ReplaceAll(name, " ", ".")) + "@example.com"
	user := &Account{Name: name, UnionID: s.nextID("on_"), Email: email, Mobile: strconv.Itoa(13800000000 + len(s.accounts))}
	s.accounts = append(s.accounts, user)
	return user
}

// AddApp adds a fully set up app: it has every event, and every scope but [ScopeGroupBots].
func (s *Server) AddApp(name string) *App {
	defer s.edit()()
	app := s.addTemplateApp(name)
	app.scopes = append(app.scopes, ScopeGroupAll, ScopeMembersRead, ScopeMembersWrite, ScopeUserIDs, ScopeUserNames, ScopeContacts, ScopeChatDelete, ScopeAsOwner)
	app.events = append(app.events, eventRecalled)
	return app
}

// addTemplateApp adds an app as the QR registration's template makes it.
func (s *Server) addTemplateApp(name string) *App {
	app := &App{
		Account: &Account{Name: name, UnionID: s.nextID("on_"), AppID: s.nextID("cli_")},
		Secret:  newID("") + newID(""),
		ticket:  newID(""),
		scopes: []string{
			ScopeDMs, ScopeMentions, ScopeBotMentions, ScopeSend, ScopeUpdate, ScopeRead, ScopeResources,
			ScopeReactions, ScopeChatRead, ScopeChatCreate, ScopeBotAccess, ScopeSelfManage,
		},
		events:    []string{eventMessage, eventBotAdded, eventBotRemoved},
		callbacks: []string{"card.action.trigger"},
	}
	s.apps[app.AppID] = app
	s.accounts = append(s.accounts, app.Account)
	return app
}

// Grant gives app more scopes.
func (s *Server) Grant(app *App, scopes ...string) {
	defer s.edit()()
	app.scopes = union(app.scopes, scopes)
}

// GrantToUsers gives app scopes that hold only for calls in a person's name.
func (s *Server) GrantToUsers(app *App, scopes ...string) {
	defer s.edit()()
	app.userScopes = union(app.userScopes, scopes)
}

// Revoke takes scopes from app.
func (s *Server) Revoke(app *App, scopes ...string) {
	defer s.edit()()
	app.scopes = slices.DeleteFunc(app.scopes, func(scope string) bool { return slices.Contains(scopes, scope) })
}

// Unsubscribe takes events and callbacks from app. A click is delivered all the same.
func (s *Server) Unsubscribe(app *App, names ...string) {
	defer s.edit()()
	named := func(name string) bool { return slices.Contains(names, name) }
	app.events, app.callbacks = slices.DeleteFunc(app.events, named), slices.DeleteFunc(app.callbacks, named)
}

// HoldForReview has app report that its only version still waits for an admin.
func (s *Server) HoldForReview(app *App) {
	defer s.edit()()
	app.inReview = true
}

func (a *App) has(scope string) bool { return slices.Contains(a.scopes, scope) }

func (a *App) need(scope string) *Error {
	if scope == "" || a.has(scope) {
		return nil
	}
	return refuse(99991672, "Access denied. One of the following scopes is required: [%s].", scope)
}

// lookUp finds the account that app knows by id. An empty idType means open_id.
func (s *Server) lookUp(app *App, idType, id string) (*Account, *Error) {
	var key func(*Account) string
	switch idType {
	case "", "open_id":
		key = func(a *Account) string { return a.OpenID(app) }
	case "union_id":
		key = func(a *Account) string { return a.UnionID }
	case "email":
		key = func(a *Account) string { return a.Email }
	case "app_id":
		key = func(a *Account) string { return a.AppID }
	default:
		return nil, refuse(codeInvalidField, "field validation failed: id type %q", idType)
	}
	for _, a := range s.accounts {
		if id != "" && key(a) == id {
			return a, nil
		}
	}
	for _, other := range s.apps {
		if other != app && slices.ContainsFunc(s.accounts, func(a *Account) bool { return a.OpenID(other) == id }) {
			return nil, refuse(99992361, "open_id cross app")
		}
	}
	return nil, refuse(99992351, "The request you send is not a valid {%s} or not exists: %s", idType, id)
}

func union[T comparable](have, more []T) []T {
	for _, item := range more {
		if !slices.Contains(have, item) {
			have = append(have, item)
		}
	}
	return have
}
