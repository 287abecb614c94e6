package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Message is a copy of a message as it stood at one moment.
type Message struct {
	ID                         string
	Chat                       *Chat
	RootID, ParentID, ThreadID string
	Sender                     *Account
	Body

	Created, Updated time.Time
	Edits            int // successful updates
	Revision         int // rises, across all messages, with each change
	Recalled         bool
	UUID             string

	noThreadID bool
}

// Body is what a message says.
type Body struct {
	Type      string // text, post, interactive, image, file, ...
	Content   string // as the platform stores it, with placeholders for mentions
	Text      string // as a person reads it: mentions as @Name, Markdown as its source, all of a card
	Card      *Card  // nil unless a bot sent a card
	Mentions  []*Account
	Resources []*Resource
	Forwarded []Message
}

// Topic is the id of the message that opened m's topic; m's own outside any.
func (m Message) Topic() string {
	if m.ThreadID != "" && m.RootID != "" {
		return m.RootID
	}
	return m.ID
}

func (m Message) String() string {
	return fmt.Sprintf("%s (topic %s) %s, %s: %.300q", m.ID, m.Topic(), m.Sender.Name, m.Type, m.Text)
}

// Draft is a message that a person, or a bot that is not under test, is about to send.
type Draft struct {
	From    Member
	Chat    *Chat  // may be nil with ReplyTo
	ReplyTo string // a message id
	// InThread replies in a thread instead of quoting; without ReplyTo it posts a thread.
	InThread bool
	Content  Content

	At         time.Time // its create_time; now if zero
	Hold       bool      // push no event: it is missed, unless [Server.Push] follows
	NoThreadID bool      // leave thread_id out of the event, as happens to openers
}

// Post sends a draft, and pushes its event to each bot that may see it.
func (s *Server) Post(d Draft) (Message, error) {
	defer s.edit()()
	m := &Message{Chat: d.Chat, Sender: d.From.account(), Body: d.Content(s), Created: d.At, noThreadID: d.NoThreadID}
	var target *Message
	if d.ReplyTo != "" {
		if target = s.byID[d.ReplyTo]; target == nil {
			return Message{}, fmt.Errorf("there is no message %q to reply to", d.ReplyTo)
		}
		m.Chat = target.Chat
	}
	if m.Chat == nil || !m.Chat.has(m.Sender) {
		return Message{}, fmt.Errorf("%s is not in that chat", m.Sender.Name)
	}
	s.place(m, target, d.InThread)
	if !d.Hold {
		s.announceMessage(m)
	}
	return *m, nil
}

// place gives m its ids and stores it, as an answer to target if there is one.
func (s *Server) place(m, target *Message, inThread bool) {
	m.ID = s.nextID("om_")
	if m.Created.IsZero() {
		m.Created = s.nextCreateTime(m.Chat)
	}
	m.Updated = m.Created
	switch {
	case target == nil:
		if inThread || m.Chat.mode.hasTopics() {
			m.ThreadID = s.nextID("omt_")
		}
	case target.ThreadID != "" || inThread || m.Chat.mode.hasTopics():
		if target.ThreadID == "" {
			target.ThreadID = s.nextID("omt_")
			s.threads[target.ThreadID] = []*Message{target}
			s.touch(target)
		}
		opener := s.threads[target.ThreadID][0]
		m.ThreadID, m.RootID, m.ParentID = target.ThreadID, opener.ID, opener.ID
	default:
		m.RootID, m.ParentID = cmp.Or(target.RootID, target.ID), target.ID
	}
	if m.ThreadID != "" {
		s.threads[m.ThreadID] = append(s.threads[m.ThreadID], m)
	}
	m.Chat.messages = append(m.Chat.messages, m)
	s.messages = append(s.messages, m)
	s.byID[m.ID] = m
	s.touch(m)
}

// nextCreateTime keeps a chat's times distinct, so that they give its order.
func (s *Server) nextCreateTime(chat *Chat) time.Time {
	now := s.now().Truncate(time.Millisecond)
	if n := len(chat.messages); n > 0 && !now.After(chat.messages[n-1].Created) {
		return chat.messages[n-1].Created.Add(time.Millisecond)
	}
	return now
}

func (s *Server) touch(m *Message) {
	s.revision++
	m.Revision = s.revision
}

func (s *Server) rewrite(m *Message, body Body) {
	m.Body, m.Updated = body, s.now()
	m.Edits++
	s.touch(m)
}

// Push sends m's event now, under a new event id: late for a held message, a duplicate for another.
func (s *Server) Push(m Message) {
	defer s.edit()()
	s.announceMessage(&m)
}

// Edit changes what a person's text or post says. As on Feishu, no event tells of it: only a call shows it.
func (s *Server) Edit(id string, content Content) error {
	defer s.edit()()
	m := s.byID[id]
	if m == nil || m.Recalled || m.Type != "text" && m.Type != "post" {
		return errors.New("there is no such message to edit")
	}
	s.rewrite(m, content(s))
	return nil
}

// Recall takes a message back.
func (s *Server) Recall(id string) error {
	defer s.edit()()
	m := s.byID[id]
	if m == nil || m.Recalled {
		return errors.New("there is no such message to recall")
	}
	s.recall(m)
	return nil
}

func (s *Server) recall(m *Message) {
	m.Recalled = true
	s.touch(m)
	s.announceRecall(m)
}

// Message returns the message as it stands now.
func (s *Server) Message(id string) (Message, bool) {
	defer s.view()()
	if m := s.byID[id]; m != nil {
		return *m, true
	}
	return Message{}, false
}

// Messages lists those that pass every filter, oldest first. A filter must not call the server.
func (s *Server) Messages(filters ...Filter) []Message {
	defer s.view()()
	var found []Message
	for _, m := range s.messages {
		if !slices.ContainsFunc(filters, func(pass Filter) bool { return !pass(*m) }) {
			found = append(found, *m)
		}
	}
	return found
}
