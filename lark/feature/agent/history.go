package agent

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/lark"
	"botmux/lark/api"
)

// maxHistory is the most messages that one call returns.
const maxHistory = 1000

// maxPages bounds the calls spent on a chat in which most messages are left out.
const maxPages = 2 * maxHistory / lark.MaxPage

// HistoryRequest is `botmux history`.
type HistoryRequest struct {
	api.Caller
	Limit int    `json:"limit"`
	Scope string `json:"scope"` // session, thread, chat or ambient
}

// History is what `botmux history` prints.
type History struct {
	SessionID     string    `json:"sessionId"`
	ChatID        string    `json:"chatId"`
	Scope         string    `json:"scope"`
	SessionScope  string    `json:"sessionScope"`
	RootMessageID string    `json:"rootMessageId,omitempty"`
	Ambient       *Ambient  `json:"ambient,omitempty"`
	Messages      []Message `json:"messages"`
	Total         int       `json:"total"`
}

// Ambient says how the chat around a topic was chosen.
type Ambient struct {
	Source      string `json:"source"`
	Before      string `json:"beforeCreateTime"`
	ExcludeRoot string `json:"excludeRootMessageId"`
}

// Message is a chat message, flattened to text.
type Message struct {
	ID         string `json:"messageId"`
	RootID     string `json:"rootId"`
	SenderID   string `json:"senderId"`
	SenderType string `json:"senderType"`
	Type       string `json:"msgType"`
	Content    string `json:"content"`
	Created    string `json:"createTime"`
}

func describe(m lark.Message, body lark.Body) Message {
	senderType := "user"
	if m.Sender.Bot {
		senderType = "app"
	}
	return Message{m.ID, m.Root, m.Sender.ID, senderType, m.Type, body.Text, strconv.FormatInt(m.Created.UnixMilli(), 10)}
}

// history returns the newest messages of the caller's conversation, oldest first.
func (c *commands) history(ctx context.Context, r HistoryRequest) (History, error) {
	if r.Limit < 1 || r.Limit > maxHistory {
		return History{}, fmt.Errorf("--limit must be from 1 to %d", maxHistory)
	}
	s, err := c.find(ctx, r.Caller)
	if err != nil {
		return History{}, err
	}
	h := History{SessionID: s.info.ID, ChatID: s.place.Chat, Scope: r.Scope, SessionScope: "chat", RootMessageID: s.place.Root, Messages: []Message{}}
	if s.place.Root != "" {
		h.SessionScope = "thread"
	}
	if h.Scope == "" || h.Scope == "session" {
		h.Scope = h.SessionScope
	}
	if s.confined && s.place.Root != "" && (h.Scope == "chat" || h.Scope == "ambient") {
		return History{}, outOfReach("--scope " + h.Scope)
	}
	messages, err := s.newest(ctx, &h, r.Limit)
	if err != nil {
		return History{}, err
	}
	for _, m := range slices.Backward(messages) {
		body := m.Body(s.bot.Lang)
		if m.Type != "interactive" { // the list has given us whole cards
			body, _ = s.client.Read(ctx, m, s.bot.Lang) // what cannot be read is a placeholder
		}
		h.Messages = append(h.Messages, describe(m, body))
	}
	h.Total = len(h.Messages)
	return h, nil
}

// newest returns up to limit messages in h's scope, newest first.
func (s chatSession) newest(ctx context.Context, h *History, limit int) ([]lark.Message, error) {
	query, all := lark.Query{In: s.place.Chat, NewestFirst: true, WholeCards: true}, func(lark.Message) bool { return true }
	switch {
	case h.Scope == "chat" && s.confined:
		return s.list(ctx, query, limit, s.holds)
	case h.Scope == "chat":
		return s.list(ctx, query, limit, all)
	case h.Scope != "thread" && h.Scope != "ambient":
		return nil, fmt.Errorf("--scope %q is not one of session, thread, chat and ambient", h.Scope)
	case s.place.Root == "":
		return nil, fmt.Errorf("--scope %s needs a topic, and this session is in the chat itself; use --scope chat", h.Scope)
	case h.Scope == "thread" && s.place.Thread != "":
		query.In = s.place.Thread
		return s.list(ctx, query, limit, all)
	}
	opener, err := s.client.Get(ctx, s.place.Root)
	switch {
	case err != nil:
		return nil, err
	case h.Scope == "ambient":
		h.Ambient = &Ambient{"chat", strconv.FormatInt(opener.Created.UnixMilli(), 10), opener.ID}
		query.Until = opener.Created.Add(time.Second) // Feishu counts in whole seconds
		return s.list(ctx, query, limit, func(m lark.Message) bool {
			return !m.Created.After(opener.Created) && m.ID != opener.ID && m.Root != opener.ID
		})
	case opener.Thread == "": // nobody has replied yet
		return []lark.Message{opener}, nil
	}
	query.In = opener.Thread
	return s.list(ctx, query, limit, all)
}

func (s chatSession) list(ctx context.Context, query lark.Query, limit int, keep func(lark.Message) bool) (found []lark.Message, err error) {
	for range maxPages {
		page, next, err := s.client.List(ctx, query)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(page, func(m lark.Message) bool { return !keep(m) })...)
		if query.Page = next; next == "" || len(found) >= limit {
			break
		}
	}
	return found[:min(limit, len(found))], nil
}

// QuotedRequest is `botmux quoted`.
type QuotedRequest struct {
	api.Caller
	MessageID string `json:"messageId"`
}

// Quoted is what `botmux quoted` prints.
type Quoted struct {
	Message
	Resources []lark.Resource `json:"resources"`
	// Saved has the path of each resource, after --download.
	Saved []string `json:"saved,omitempty"`
}

// quoted returns one message, without downloading its resources.
func (c *commands) quoted(ctx context.Context, r QuotedRequest) (Quoted, error) {
	_, quoted, err := c.read(ctx, r)
	return quoted, err
}

func (c *commands) read(ctx context.Context, r QuotedRequest) (s chatSession, quoted Quoted, err error) {
	if !strings.HasPrefix(r.MessageID, "om_") {
		return s, quoted, fmt.Errorf("%q is not a message id (om_…)", r.MessageID)
	}
	if s, err = c.find(ctx, r.Caller); err != nil {
		return s, quoted, err
	}
	m, err := s.get(ctx, r.MessageID)
	if err != nil {
		return s, quoted, err
	}
	body, _ := s.client.Read(ctx, m, s.bot.Lang) // what cannot be read is a placeholder
	return s, Quoted{Message: describe(m, body), Resources: append([]lark.Resource{}, body.Resources...)}, nil
}
