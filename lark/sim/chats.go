package sim

import "slices"

// Mode is a kind of chat.
type Mode string

// The kinds of chat.
const (
	TopicGroup  Mode = "topic"  // created as a topic group
	ThreadGroup Mode = "thread" // an ordinary group that shows its messages as topics
	Group       Mode = "group"
	Direct      Mode = "p2p"
)

func (m Mode) hasTopics() bool { return m == TopicGroup || m == ThreadGroup }

// Chat is a group or a DM.
type Chat struct {
	ID   string
	Name string // empty for a DM

	mode     Mode
	owner    *Account
	creator  *App // nil if a person made it
	members  []*Account
	messages []*Message
}

// ChatState is what can change about a chat.
type ChatState struct {
	*Chat
	Mode    Mode
	Owner   *Account
	Members []*Account
}

// AddChat adds a group, without any event. The first member owns it.
func (s *Server) AddChat(name string, mode Mode, members ...Member) *Chat {
	defer s.edit()()
	chat := s.addChat(name, mode, members[0].account())
	for _, member := range members[1:] {
		chat.members = append(chat.members, member.account())
	}
	return chat
}

func (s *Server) addChat(name string, mode Mode, owner *Account) *Chat {
	chat := &Chat{ID: s.nextID("oc_"), Name: name, mode: mode, owner: owner, members: []*Account{owner}}
	s.chats = append(s.chats, chat)
	return chat
}

// DM returns the chat between a person and a bot.
func (s *Server) DM(user *Account, app *App) *Chat {
	defer s.edit()()
	return s.dm(user, app)
}

func (s *Server) dm(user *Account, app *App) *Chat {
	for _, chat := range s.chats {
		if chat.mode == Direct && chat.has(user) && chat.has(app.Account) {
			return chat
		}
	}
	chat := s.addChat("", Direct, user)
	chat.members = append(chat.members, app.Account)
	return chat
}

// Chats lists all chats, oldest first, with those that bots created.
func (s *Server) Chats() []ChatState {
	defer s.view()()
	states := make([]ChatState, len(s.chats))
	for i, chat := range s.chats {
		states[i] = ChatState{Chat: chat, Mode: chat.mode, Owner: chat.owner, Members: slices.Clone(chat.members)}
	}
	return states
}

// SetMode changes a group's mode, as an admin can at any time and without an event.
func (s *Server) SetMode(chat *Chat, mode Mode) {
	defer s.edit()()
	chat.mode = mode
}

// Join has by add a member to chat. A bot is told.
func (s *Server) Join(chat *Chat, member, by Member) {
	defer s.edit()()
	s.join(chat, member.account(), by.account())
}

func (s *Server) join(chat *Chat, member, by *Account) {
	if !chat.has(member) {
		chat.members = append(chat.members, member)
		s.announceMembership(eventBotAdded, chat, member, by)
	}
}

// Leave has by remove a member from chat. A bot is told.
func (s *Server) Leave(chat *Chat, member, by Member) {
	defer s.edit()()
	s.leave(chat, member.account(), by.account())
}

func (s *Server) leave(chat *Chat, member, by *Account) {
	chat.members = slices.DeleteFunc(chat.members, func(a *Account) bool { return a == member })
	s.announceMembership(eventBotRemoved, chat, member, by)
}

func (c *Chat) has(a *Account) bool { return slices.Contains(c.members, a) }

func (c *Chat) people() []*Account {
	return slices.DeleteFunc(slices.Clone(c.members), (*Account).IsBot)
}

func (c *Chat) bots() []*Account {
	return slices.DeleteFunc(slices.Clone(c.members), func(a *Account) bool { return !a.IsBot() })
}

func (s *Server) chat(id string) (*Chat, *Error) {
	for _, chat := range s.chats {
		if chat.ID == id {
			return chat, nil
		}
	}
	return nil, refuse(codeBadContent, "invalid chat id %q", id)
}

// chatOf returns the chat if app's bot is in it.
func (s *Server) chatOf(app *App, id string) (*Chat, *Error) {
	chat, err := s.chat(id)
	if err != nil {
		return nil, err
	}
	return chat, chat.admit(app)
}

func (c *Chat) admit(app *App) *Error {
	if len(c.members) == 0 {
		return refuse(232009, "Your request specifies a chat which has already been dissolved.")
	}
	if !c.has(app.Account) {
		return refuse(codeNotInChat, "Bot/User can NOT be out of the chat.")
	}
	return nil
}
