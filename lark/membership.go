package lark

import (
	"context"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// AddBot brings another app's bot into a group.
func (c *Client) AddBot(ctx context.Context, chat, app string) error {
	return c.changeBots(ctx, "POST /im/v1/chats/:id/members", chat, app)
}

// Leave takes this bot out of a group.
func (c *Client) Leave(ctx context.Context, chat string) error {
	return c.changeBots(ctx, "DELETE /im/v1/chats/:id/members", chat, c.AppID())
}

func (c *Client) changeBots(ctx context.Context, api, chat, app string) error {
	_, err := call[struct{}](ctx, c, request{
		api: api, params: byID(chat), query: larkcore.QueryParams{"member_id_type": {"app_id"}},
		body: map[string][]string{"id_list": {app}},
	})
	return err
}

// Disband ends a group that this bot owns or, with the scope im:chat:operate_as_owner, created.
func (c *Client) Disband(ctx context.Context, chat string) error {
	_, err := call[struct{}](ctx, c, request{api: "DELETE /im/v1/chats/:id", params: byID(chat)})
	return err
}
