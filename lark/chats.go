package lark

import (
	"context"
	"strconv"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// Chat is a group or a DM.
type Chat struct {
	ID     string
	Name   string
	Direct bool
	Topics bool // every post opens a topic; an admin can change this at any time
	Users  int  // 0 if unknown
	Bots   int
}

// Person is a user or a bot. Its ID is an open_id, which is valid for one app only.
type Person struct {
	ID      string `json:"id"`
	UnionID string `json:"unionId,omitempty"` // the same for all of one developer's apps
	Name    string `json:"name,omitempty"`
	Bot     bool   `json:"bot,omitempty"`
}

// Chat describes a chat that the bot is in.
func (c *Client) Chat(ctx context.Context, id string) (Chat, error) {
	info, err := call[struct {
		Name        string `json:"name"`
		Mode        string `json:"chat_mode"`
		MessageType string `json:"group_message_type"`
		Users       string `json:"user_count"`
		Bots        string `json:"bot_count"`
	}](ctx, c, request{api: "GET /im/v1/chats/:id", params: byID(id)})
	users, _ := strconv.Atoi(info.Users)
	bots, _ := strconv.Atoi(info.Bots)
	return Chat{
		ID: id, Name: info.Name, Users: users, Bots: bots,
		Direct: info.Mode == "p2p", Topics: info.Mode == "topic" || info.MessageType == "thread",
	}, err
}

// Chats lists the groups that the bot is in, with ID and Name only.
func (c *Client) Chats(ctx context.Context) ([]Chat, error) {
	items, err := allPages[struct {
		ID   string `json:"chat_id"`
		Name string `json:"name"`
	}](ctx, c, request{api: "GET /im/v1/chats"})
	chats := make([]Chat, len(items))
	for i, item := range items {
		chats[i] = Chat{ID: item.ID, Name: item.Name}
	}
	return chats, err
}

// Members lists the people in a group, without its bots.
func (c *Client) Members(ctx context.Context, chat string) ([]Person, error) {
	items, err := allPages[struct {
		ID   string `json:"member_id"`
		Name string `json:"name"`
	}](ctx, c, request{api: "GET /im/v1/chats/:id/members", params: byID(chat)})
	members := make([]Person, len(items))
	for i, item := range items {
		members[i] = Person{ID: item.ID, Name: item.Name}
	}
	return members, err
}

// Bots lists the bots in a group, with the ids by which this app mentions them.
func (c *Client) Bots(ctx context.Context, chat string) ([]Person, error) {
	found, err := call[page[struct {
		ID   string `json:"bot_id"`
		Name string `json:"bot_name"`
	}]](ctx, c, request{api: "GET /im/v1/chats/:id/members/bots", params: byID(chat)})
	bots := make([]Person, len(found.Items))
	for i, item := range found.Items {
		bots[i] = Person{ID: item.ID, Name: item.Name, Bot: true}
	}
	return bots, err
}

// NewChat is a group to create. The creating bot is always a member.
type NewChat struct {
	Name  string   `json:"name"`
	Owner string   `json:"owner_id,omitempty"`     // an open_id
	Users []string `json:"user_id_list,omitempty"` // open_ids, at most 50
	Bots  []string `json:"bot_id_list,omitempty"`  // app ids, at most 5
	UUID  string   `json:"-"`                      // makes a repeat within 10 hours return the same group
}

// CreateChat creates an ordinary group and returns its id.
func (c *Client) CreateChat(ctx context.Context, chat NewChat) (string, error) {
	query := larkcore.QueryParams{}
	if chat.UUID != "" {
		query.Set("uuid", chat.UUID)
	}
	created, err := call[struct {
		ID string `json:"chat_id"`
	}](ctx, c, request{api: "POST /im/v1/chats", query: query, body: chat})
	return created.ID, err
}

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
