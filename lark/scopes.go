package lark

import (
	"context"
	"slices"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// Scope is a permission that botmux asks of an app.
type Scope struct {
	Name      string
	For       string   // what does not work without it
	Essential bool     // the bot is of no use without it
	Or        []string // broader scopes that include it
}

// NeededScopes lists every scope that botmux uses.
func NeededScopes() []Scope {
	message, chat := []string{"im:message"}, []string{"im:chat", "im:chat:readonly"}
	return []Scope{
		{Name: "im:message.p2p_msg:readonly", For: "direct messages", Essential: true, Or: []string{"im:message.p2p_msg"}},
		{Name: "im:message.group_at_msg:readonly", For: "mentions in groups", Essential: true, Or: []string{"im:message.group_at_msg", "im:message.group_msg"}},
		{Name: "im:message:send_as_bot", For: "answers", Essential: true, Or: message},
		{Name: "im:message:update", For: "live cards", Or: message},
		{Name: "im:message:readonly", For: "attachments, forwards and quotes", Or: message},
		{Name: "im:resource", For: "sending images and files"},
		{Name: "im:message.group_msg", For: "follow-ups without a mention, history and messages missed while offline"},
		{Name: "im:message.group_at_msg.include_bot:readonly", For: "hand-offs from other bots"},
		{Name: "im:chat:read", For: "telling topic groups from ordinary ones", Or: chat},
		{Name: "im:chat:create", For: "/group and /relay --create", Or: []string{"im:chat"}},
		{Name: "im:chat.members:bot_access", For: "noticing that the bot joined or left a group", Or: chat},
		{Name: "im:chat.members:read", For: "listing the bots in a group", Or: chat},
		{Name: "contact:user.id:readonly", For: "e-mail addresses in allowedUsers"},
		{Name: "contact:user.base:readonly", For: "people's names"},
		{Name: "application:application:self_manage", For: "checking this list"},
	}
}

// NeededEvents lists the events that the app must subscribe to, besides the callback [ClickEvent].
func NeededEvents() []string {
	return []string{messageEvent, recallEvent, joinedEvent, leftEvent}
}

// MissingScopes returns those of NeededScopes that the app's published version lacks.
func (c *Client) MissingScopes(ctx context.Context) ([]Scope, error) {
	found, err := call[struct {
		App struct {
			Scopes []struct {
				Name string `json:"scope"`
			} `json:"scopes"`
		} `json:"app"`
	}](ctx, c, request{api: "GET /application/v6/applications/:id", params: byID(c.config.AppID), query: larkcore.QueryParams{"lang": {"zh_cn"}}})
	if err != nil {
		return nil, err
	}
	missing := NeededScopes()
	for _, granted := range found.App.Scopes {
		missing = slices.DeleteFunc(missing, func(s Scope) bool { return s.Name == granted.Name || slices.Contains(s.Or, granted.Name) })
	}
	return missing, nil
}

// ScopesURL is the page of the developer console on which scopes are granted.
func (c *Client) ScopesURL() string { return c.config.BaseURL + "/app/" + c.config.AppID + "/auth" }
