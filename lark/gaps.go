package lark

import (
	"context"
	"slices"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// Gaps is what is left to do for an app in the developer console, as far as the API tells.
type Gaps struct {
	Scopes        []Need
	Subscriptions []Need // events and the callback that would not come over the long connection
	Unsure        bool   // the API did not list both the events and the callbacks
	Unpublished   bool
	InReview      bool // a version waits for an admin, and may be what closes the gaps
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
	gaps := Gaps{Scopes: unmet(NeededScopes(), granted), Unpublished: app.Published != nil && *app.Published == "", InReview: app.InReview != ""}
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
