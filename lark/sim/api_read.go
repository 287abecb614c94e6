package sim

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// restShape is a message as calls return it, which is not as events carry it.
func (r *request) restShape(m *Message) object {
	sender := object{"id": r.idAs("user_id_type", m.Sender), "id_type": cmp.Or(r.query("user_id_type"), "open_id"), "sender_type": "user"}
	if m.Sender.IsBot() {
		sender = object{"id": m.Sender.AppID, "id_type": "app_id", "sender_type": "app"}
	}
	if r.query("with_sender_name") == "true" {
		sender["sender_name"] = m.Sender.Name
	}
	content := m.lossyContent()
	switch {
	case m.Recalled:
		content = "This message was recalled"
	case r.query("card_msg_content_type") == "user_card_content":
		content = m.Content
	}
	shape := m.commonShape()
	shape["msg_type"], shape["sender"], shape["body"] = m.Type, sender, object{"content": content}
	shape["deleted"], shape["updated"] = m.Recalled, m.Edits > 0
	for i, a := range m.Mentions {
		shape["mentions"] = append(field[[]object](shape, "mentions"),
			object{"key": placeholder(i), "id": a.OpenID(r.app), "id_type": "open_id", "name": a.Name})
	}
	return shape
}

// lossyContent is the content, but of a 2.0 card only its title and a notice.
func (m *Message) lossyContent() string {
	var card object
	if m.Type != "interactive" || json.Unmarshal([]byte(m.Content), &card) != nil || card["schema"] != "2.0" {
		return m.Content
	}
	return encode(object{
		"title":    field[string](card, "header", "title", "content"),
		"elements": [][]object{{{"tag": "text", "text": "请升级至最新版本客户端，以查看内容"}}},
	})
}

func (s *Server) getMessage(r *request) (any, *Error) {
	m, err := s.visibleMessage(r)
	if err != nil {
		return nil, err
	}
	return object{"items": r.appendForwarded([]object{r.restShape(m)}, m)}, nil
}

func (r *request) appendForwarded(items []object, upper *Message) []object {
	for _, m := range upper.Forwarded {
		shape := r.restShape(&m)
		shape["upper_message_id"] = upper.ID
		items = r.appendForwarded(append(items, shape), &m)
	}
	return items
}

func (s *Server) listMessages(r *request) (any, *Error) {
	messages, err := s.container(r)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(messages, func(a, b *Message) int { return a.Created.Compare(b.Created) })
	switch order := r.query("sort_type"); order {
	case "", "ByCreateTimeAsc":
	case "ByCreateTimeDesc":
		slices.Reverse(messages)
	default:
		return nil, refuse(codeInvalidField, "field validation failed: sort_type %q", order)
	}
	return page(r, messages, 50, r.restShape)
}

// container returns the messages that r lists. A thread ignores the times.
func (s *Server) container(r *request) ([]*Message, *Error) {
	switch id := r.query("container_id"); r.query("container_id_type") {
	case "thread":
		thread := s.threads[id]
		if thread == nil {
			return nil, refuse(codeBadContent, "invalid container_id %q", id)
		}
		return slices.Clone(thread), thread[0].Chat.admitReader(r.app)
	case "chat":
		chat, err := s.chat(id)
		if err != nil {
			return nil, err
		}
		start, startErr := r.seconds("start_time", 0)
		end, endErr := r.seconds("end_time", math.MaxInt64)
		return slices.DeleteFunc(slices.Clone(chat.messages), func(m *Message) bool {
			hiddenReply := chat.mode != TopicGroup && m.ThreadID != "" && s.threads[m.ThreadID][0] != m
			return hiddenReply || m.Created.Unix() < start || m.Created.Unix() > end
		}), cmp.Or(chat.admitReader(r.app), startErr, endErr)
	}
	return nil, refuse(codeInvalidField, "field validation failed: container_id_type")
}

func (c *Chat) admitReader(app *App) *Error {
	if c.mode != Direct && !app.has(ScopeGroupAll) && !app.has(ScopeGroupAllRead) {
		return refuse(230027, "Lack of necessary permissions, ext=need scope: %s", ScopeGroupAll)
	}
	return c.admit(app)
}

func (r *request) seconds(param string, absent int64) (int64, *Error) {
	if r.query(param) == "" {
		return absent, nil
	}
	seconds, err := strconv.ParseInt(r.query(param), 10, 64)
	if err != nil || seconds < 0 || seconds > 1e11 {
		return 0, refuse(codeBadContent, "%s must be in seconds", param)
	}
	return seconds, nil
}
