package lark

import (
	"context"
	"slices"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// Need is a scope, an event or a callback that botmux asks of an app.
type Need struct {
	Name      string
	For       string   // what does not work without it
	Essential bool     // the bot is of no use without it
	Or        []string // broader scopes that include it
}

// NeededScopes lists every scope that botmux uses.
func NeededScopes() []Need {
	message, chat := []string{"im:message"}, []string{"im:chat", "im:chat:readonly"}
	const groupRead = "im:message.group_msg:readonly"
	contacts := []string{"contact:contact:readonly_as_app", "contact:contact:access_as_app", "contact:contact:readonly"}
	return []Need{
		{Name: "im:message.p2p_msg:readonly", For: "direct messages", Essential: true, Or: []string{"im:message.p2p_msg"}},
		{Name: "im:message.group_at_msg:readonly", For: "mentions in groups", Essential: true, Or: []string{"im:message.group_at_msg", "im:message.group_msg", groupRead}},
		{Name: "im:message:send_as_bot", For: "answers", Essential: true, Or: message},
		{Name: "im:message:update", For: "live cards", Or: message},
		{Name: "im:message:readonly", For: "attachments, forwards and quotes", Or: message},
		{Name: "im:resource", For: "sending images and files"},
		{Name: "im:message.group_msg", For: "follow-ups without a mention, history and messages missed while offline", Or: []string{groupRead}},
		{Name: "im:message.group_at_msg.include_bot:readonly", For: "hand-offs from other bots"},
		{Name: "im:chat:read", For: "telling topic groups from ordinary ones", Or: chat},
		{Name: "im:chat:create", For: "/group and /relay --create", Or: []string{"im:chat"}},
		{Name: "im:chat.members:bot_access", For: "noticing that the bot joined or left a group", Or: chat},
		{Name: "im:chat.members:read", For: "listing the bots in a group", Or: chat},
		{Name: "contact:user.id:readonly", For: "e-mail addresses and mobile numbers in allowedUsers"},
		{Name: "contact:contact.base:readonly", For: "people's names, and union_ids in allowedUsers", Or: contacts},
		{Name: "contact:user.base:readonly", For: "people's names", Or: contacts},
		{Name: "application:application:self_manage", For: "checking this list"},
	}
}

// NeededEvents lists the events that the app must subscribe to, besides the callback [ClickEvent].
func NeededEvents() []Need {
	return []Need{
		{Name: messageEvent, For: "hearing any message", Essential: true},
		{Name: recallEvent, For: "not running a recalled message"},
		{Name: joinedEvent, For: "noticing that the bot joined a group"},
		{Name: leftEvent, For: "noticing that the bot left a group"},
	}
}

// Names lists needs as the developer console calls them.
func Names(needs []Need) []string {
	names := make([]string, len(needs))
	for i, need := range needs {
		names[i] = need.Name
	}
	return names
}

func unmet(needs []Need, had []string) []Need {
	return slices.DeleteFunc(needs, func(need Need) bool {
		return slices.ContainsFunc(had, func(name string) bool { return name == need.Name || slices.Contains(need.Or, name) })
	})
}

// Gaps is what is left to do for an app in the developer console, as far as the API tells.
type Gaps struct {
	Scopes        []Need
	Subscriptions []Need // events and the callback that would not come over the long connection
	Unsure        bool   // the API did not list both the events and the callbacks
	Unpublished   bool
	InReview      bool // a version waits for an admin, and may be what closes the gaps

	granted []string
}

// ForListeners lists the scopes that are missing for hearing, without a mention, people's or other bots' messages in a group.
// Only a bot with a message listener needs the latter, so it is not among the NeededScopes.
func (g Gaps) ForListeners(people, bots bool) []Need {
	var needs []Need
	if people {
		needs = append(needs, Need{Name: "im:message.group_msg", Or: []string{"im:message.group_msg:readonly"}})
	}
	if bots {
		needs = append(needs, Need{Name: "im:message.group_msg.include_bot:read"})
	}
	return unmet(needs, g.granted)
}

// Publication says what keeps the app's settings from being in force, or "" if nothing does.
func (g Gaps) Publication() string {
	switch {
	case g.InReview && (g.Unpublished || len(g.Scopes)+len(g.Subscriptions) > 0):
		return "a version waits for an admin's approval, and its changes are not in force"
	case g.Unpublished:
		return "no version is published, so nothing is in force"
	}
	return ""
}

// Gaps compares the app's published version with what botmux needs.
func (c *Client) Gaps(ctx context.Context) (Gaps, error) {
	found, err := call[struct {
		App struct {
			Scopes []struct {
				Name   string   `json:"scope"`
				Tokens []string `json:"token_types"`
			} `json:"scopes"`
			Published *string `json:"online_version_id"`
			InReview  string  `json:"unaudit_version_id"`
			Callbacks *struct {
				Way   string   `json:"callback_type"`
				Names []string `json:"subscribed_callbacks"`
			} `json:"callback_info"`
		} `json:"app"`
	}](ctx, c, request{api: "GET /application/v6/applications/:id", params: byID(c.config.AppID), query: inChinese()})
	if err != nil {
		return Gaps{}, err
	}
	app := found.App
	var granted, events []string
	for _, scope := range app.Scopes {
		if len(scope.Tokens) == 0 || slices.Contains(scope.Tokens, "tenant") { // a user's scope does nothing for a bot
			granted = append(granted, scope.Name)
		}
	}
	gaps := Gaps{Scopes: unmet(NeededScopes(), granted), Unpublished: app.Published != nil && *app.Published == "", InReview: app.InReview != "", granted: granted}
	if app.Published != nil && !gaps.Unpublished {
		events = c.publishedEvents(ctx, *app.Published)
	}
	if events != nil {
		gaps.Subscriptions = unmet(NeededEvents(), events)
	}
	if callbacks := app.Callbacks; callbacks != nil {
		if callbacks.Way == "webhook" {
			callbacks.Names = nil
		}
		gaps.Subscriptions = append(gaps.Subscriptions, unmet([]Need{{Name: ClickEvent, For: "buttons on cards", Essential: true}}, callbacks.Names)...)
	}
	gaps.Unsure = events == nil || app.Callbacks == nil
	return gaps, nil
}

// publishedEvents returns nil if Feishu does not tell, which must not hide the other gaps.
func (c *Client) publishedEvents(ctx context.Context, version string) []string {
	found, err := call[struct {
		Version struct {
			Events []struct {
				Type string `json:"event_type"`
			} `json:"event_infos"`
		} `json:"app_version"`
	}](ctx, c, request{
		api:    "GET /application/v6/applications/:id/app_versions/:version",
		params: larkcore.PathParams{"id": c.config.AppID, "version": version}, query: inChinese(),
	})
	if err != nil || found.Version.Events == nil {
		return nil
	}
	events := []string{}
	for _, event := range found.Version.Events {
		events = append(events, event.Type)
	}
	return events
}

func inChinese() larkcore.QueryParams { return larkcore.QueryParams{"lang": {"zh_cn"}} }

// ConsolePage is a page about the app in the developer console.
func (c *Client) ConsolePage(page string) string {
	return c.config.BaseURL + "/app/" + c.config.AppID + "/" + page
}
