package sim

import (
	"slices"
	"strconv"
	"time"
)

const (
	tenantKey = "sim"

	eventMessage    = "im.message.receive_v1"
	eventRecalled   = "im.message.recalled_v1"
	eventBotAdded   = "im.chat.member.bot.added_v1"
	eventBotRemoved = "im.chat.member.bot.deleted_v1"
)

// Emit pushes an event of any type to app.
func (s *Server) Emit(app *App, eventType string, event map[string]any) {
	defer s.edit()()
	s.attempt(s.newPush(app, eventType, s.now().UnixMilli(), event))
}

func (s *Server) announce(app *App, eventType string, event object) {
	if slices.Contains(app.events, eventType) {
		s.attempt(s.newPush(app, eventType, s.now().UnixMilli(), event))
	}
}

// hears reports whether app's scopes let m through. A missing scope is silence, not an error.
func (a *App) hears(m *Message) bool {
	mentioned := slices.Contains(m.Mentions, a.Account)
	switch {
	case m.Sender == a.Account:
		return false
	case m.Chat.mode == Direct:
		return a.has(ScopeDMs)
	case m.Sender.IsBot():
		return a.has(ScopeGroupBots) || mentioned && a.has(ScopeBotMentions)
	default:
		return a.has(ScopeGroupAll) || a.has(ScopeGroupAllRead) || mentioned && a.has(ScopeMentions)
	}
}

func (s *Server) announceMessage(m *Message) {
	for _, bot := range m.Chat.bots() {
		if app := s.apps[bot.AppID]; app.hears(m) {
			s.announce(app, eventMessage, object{
				"sender":  object{"sender_id": m.Sender.ids(app), "sender_type": m.Sender.kind(), "tenant_key": tenantKey},
				"message": eventShape(app, m),
			})
		}
	}
}

// eventShape is a message as events carry it, which is not as calls return it.
func eventShape(app *App, m *Message) object {
	shape := m.commonShape()
	shape["chat_type"], shape["message_type"], shape["content"] = "group", m.Type, m.lossyContent()
	if m.Chat.mode == Direct {
		shape["chat_type"] = "p2p"
	}
	if m.noThreadID {
		delete(shape, "thread_id")
	}
	for i, a := range m.Mentions {
		shape["mentions"] = append(field[[]object](shape, "mentions"),
			object{"key": placeholder(i), "id": a.ids(app), "mentioned_type": a.kind(), "name": a.Name})
	}
	return shape
}

func (m *Message) commonShape() object {
	shape := object{"message_id": m.ID, "chat_id": m.Chat.ID, "create_time": millis(m.Created), "update_time": millis(m.Updated)}
	setIf(shape, "root_id", m.RootID)
	setIf(shape, "parent_id", m.ParentID)
	setIf(shape, "thread_id", m.ThreadID)
	return shape
}

func (s *Server) announceRecall(m *Message) {
	for _, bot := range m.Chat.bots() {
		s.announce(s.apps[bot.AppID], eventRecalled, object{
			"message_id": m.ID, "chat_id": m.Chat.ID, "recall_time": millis(s.now()), "recall_type": "message_owner",
		})
	}
}

func (s *Server) announceMembership(eventType string, chat *Chat, member, by *Account) {
	if app := s.apps[member.AppID]; app != nil && app.has(ScopeBotAccess) {
		s.announce(app, eventType, object{"chat_id": chat.ID, "name": chat.Name, "operator_id": by.ids(app), "external": false})
	}
}

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }
