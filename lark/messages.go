package lark

import (
	"context"
	"strconv"
	"strings"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// Outgoing is a message to send.
type Outgoing struct {
	Type    string `json:"msg_type"` // text, post, interactive, image or file
	Content string `json:"content"`  // JSON that fits Type
	// UUID makes a repeat within an hour return the first message. At most 50 characters.
	UUID string `json:"uuid,omitempty"`
}

// Send posts to a chat (oc_) or a person (ou_, on_ or an e-mail address). In a topic group it opens a topic.
func (c *Client) Send(ctx context.Context, to string, out Outgoing) (Message, error) {
	sent, err := call[restMessage](ctx, c, request{
		api:   "POST /im/v1/messages",
		query: larkcore.QueryParams{"receive_id_type": {idType(to)}},
		body: struct {
			To string `json:"receive_id"`
			Outgoing
		}{to, out},
	})
	return sent.message(), err
}

func idType(id string) string {
	switch {
	case strings.Contains(id, "@"):
		return "email"
	case strings.HasPrefix(id, "oc_"):
		return "chat_id"
	case strings.HasPrefix(id, "on_"):
		return "union_id"
	}
	return "open_id"
}

// Reply answers a message: in its thread, which is opened if need be, or else as a quote.
func (c *Client) Reply(ctx context.Context, to string, inThread bool, out Outgoing) (Message, error) {
	sent, err := call[restMessage](ctx, c, request{
		api: "POST /im/v1/messages/:id/reply", params: byID(to),
		body: struct {
			InThread bool `json:"reply_in_thread"`
			Outgoing
		}{inThread, out},
	})
	return sent.message(), err
}

// Patch replaces the whole of a card that this app sent. It notifies nobody.
func (c *Client) Patch(ctx context.Context, id, card string) error {
	return c.do(ctx, request{api: "PATCH /im/v1/messages/:id", params: byID(id), body: map[string]string{"content": card}}, nil)
}

// Delete recalls a message that this app sent.
func (c *Client) Delete(ctx context.Context, id string) error {
	return c.do(ctx, request{api: "DELETE /im/v1/messages/:id", params: byID(id)}, nil)
}

// Get returns a message as this app sees it, with its sender's name.
func (c *Client) Get(ctx context.Context, id string) (Message, error) {
	family, err := c.withForwarded(ctx, id, false)
	if err != nil {
		return Message{}, err
	}
	return family[0], nil
}

// withForwarded returns a message first and then, for a merged forward, all the messages inside it.
func (c *Client) withForwarded(ctx context.Context, id string, originalCards bool) ([]Message, error) {
	req := request{api: "GET /im/v1/messages/:id", params: byID(id), query: larkcore.QueryParams{"with_sender_name": {"true"}}}
	if originalCards {
		req.query.Set("card_msg_content_type", "user_card_content")
	}
	found, err := call[page[restMessage]](ctx, c, req)
	if err != nil {
		return nil, err
	}
	family := messagesOf(found.Items)
	for i, m := range family {
		if m.ID == id {
			family[0], family[i] = m, family[0]
			return family, nil
		}
	}
	return nil, &Error{API: req.api, Kind: TargetGone, Msg: "no such message"}
}

// MaxPage is the most messages that one call of List returns.
const MaxPage = 50

// Query selects a page of a conversation.
type Query struct {
	// In is a chat (oc_) or a thread (omt_). A chat may leave out the replies in its threads.
	In          string
	NewestFirst bool
	// Since and Until have a resolution of one second, and are ignored for a thread.
	Since, Until time.Time
	Size         int    // MaxPage if 0
	Page         string // the next page, as the last call returned it
	WholeCards   bool   // cards as they were sent, and not Feishu's summary of them
}

// List returns one page of messages, and the token of the next if there is one.
func (c *Client) List(ctx context.Context, q Query) (messages []Message, next string, err error) {
	query := larkcore.QueryParams{"container_id_type": {"thread"}, "container_id": {q.In}, "page_size": {strconv.Itoa(MaxPage)}, "with_sender_name": {"true"}}
	if !strings.HasPrefix(q.In, "omt_") {
		query.Set("container_id_type", "chat")
		for name, bound := range map[string]time.Time{"start_time": q.Since, "end_time": q.Until} {
			if !bound.IsZero() {
				query.Set(name, strconv.FormatInt(bound.Unix(), 10))
			}
		}
	}
	if q.NewestFirst {
		query.Set("sort_type", "ByCreateTimeDesc")
	}
	if q.WholeCards {
		query.Set("card_msg_content_type", "user_card_content")
	}
	if q.Size > 0 && q.Size < MaxPage {
		query.Set("page_size", strconv.Itoa(q.Size))
	}
	if q.Page != "" {
		query.Set("page_token", q.Page)
	}
	found, err := call[page[restMessage]](ctx, c, request{api: "GET /im/v1/messages", query: query})
	return messagesOf(found.Items), found.next(), err
}

type page[T any] struct {
	Items   []T    `json:"items"`
	HasMore bool   `json:"has_more"`
	Token   string `json:"page_token"`
}

func (p page[T]) next() string {
	if p.HasMore {
		return p.Token
	}
	return ""
}

// maxPages stops a list that never ends from spending the quota.
const maxPages = 50

func allPages[T any](ctx context.Context, c *Client, req request) ([]T, error) {
	req.query = larkcore.QueryParams{"page_size": {"100"}}
	var all []T
	for range maxPages {
		found, err := call[page[T]](ctx, c, req)
		if err != nil {
			return nil, err
		}
		all = append(all, found.Items...)
		if found.next() == "" {
			break
		}
		req.query.Set("page_token", found.next())
	}
	return all, nil
}
