package lark

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"time"
)

// Message is a chat message, from an event or from a call. Its JSON form is stored in the inbox.
type Message struct {
	ID      string    `json:"id"`
	Chat    string    `json:"chat"`
	Direct  bool      `json:"direct,omitempty"` // in a DM; only events say so
	Root    string    `json:"root,omitempty"`   // a topic's opener, or the top of a chain of quotes
	Parent  string    `json:"parent,omitempty"`
	Thread  string    `json:"thread,omitempty"`
	Upper   string    `json:"upper,omitempty"` // the merged forward that holds it
	Created time.Time `json:"created"`
	// Arrived orders the messages that were created in the same millisecond.
	Arrived time.Time `json:"arrived,omitzero"`
	// Sender has no name in an event. From a call, a bot's ID is its cli_ app id.
	Sender    Person    `json:"sender"`
	SenderBot string    `json:"senderBot,omitempty"` // such a bot's open_id, if the call gives that too
	Type      string    `json:"type"`
	Content   string    `json:"content"` // usually JSON; see Body
	Mentions  []Mention `json:"mentions,omitempty"`
	Deleted   bool      `json:"deleted,omitempty"`
	Edited    bool      `json:"edited,omitempty"` // only calls say so
}

// Mention is somebody whom a message names.
type Mention struct {
	Key string `json:"key"` // the placeholder in the content
	Person
}

// Topic returns the id of the opener if the message is a reply inside a topic.
// A Root without a Thread is only a quote.
func (m Message) Topic() string {
	if m.Thread == "" {
		return ""
	}
	return m.Root
}

// Quoted returns the id of the message that this one quotes, if any.
func (m Message) Quoted() string {
	if m.Parent == m.Topic() {
		return ""
	}
	return m.Parent
}

// wireMessage is what the two shapes of a message share.
type wireMessage struct {
	ID      string `json:"message_id"`
	Chat    string `json:"chat_id"`
	Root    string `json:"root_id"`
	Parent  string `json:"parent_id"`
	Thread  string `json:"thread_id"`
	Created string `json:"create_time"`
}

func (w wireMessage) message() Message {
	m := Message{ID: w.ID, Chat: w.Chat, Root: w.Root, Parent: w.Parent, Thread: w.Thread}
	const year9999 = 253402300799999 // a later time could not be stored
	if ms, err := strconv.ParseInt(w.Created, 10, 64); err == nil && ms > 0 && ms < year9999 {
		m.Created = time.UnixMilli(ms).UTC()
	}
	return m
}

func isBot(senderType string) bool { return senderType == "app" || senderType == "bot" }

type restMessage struct {
	wireMessage
	Type    string `json:"msg_type"`
	Upper   string `json:"upper_message_id"`
	Deleted bool   `json:"deleted"`
	Updated bool   `json:"updated"`
	Sender  struct {
		ID   string `json:"id"`
		Type string `json:"sender_type"`
		Name string `json:"sender_name"`
		Bot  string `json:"open_bot_id"`
	} `json:"sender"`
	Body struct {
		Content string `json:"content"`
	} `json:"body"`
	Mentions []struct {
		Key    string `json:"key"`
		ID     string `json:"id"`
		IDType string `json:"id_type"`
		Name   string `json:"name"`
	} `json:"mentions"`
}

func (r restMessage) message() Message {
	m := r.wireMessage.message()
	m.Type, m.Content, m.Upper, m.Deleted, m.Edited = r.Type, r.Body.Content, r.Upper, r.Deleted, r.Updated
	m.Sender, m.SenderBot = Person{ID: r.Sender.ID, Name: r.Sender.Name, Bot: isBot(r.Sender.Type)}, r.Sender.Bot
	for _, at := range r.Mentions {
		m.Mentions = append(m.Mentions, Mention{at.Key, Person{ID: at.ID, Name: at.Name, Bot: at.IDType == "app_id"}})
	}
	return m
}

func messagesOf(items []restMessage) []Message {
	messages := make([]Message, len(items))
	for i, item := range items {
		messages[i] = item.message()
	}
	return messages
}

type eventID struct {
	Open  string `json:"open_id"`
	Union string `json:"union_id"`
	App   string `json:"app_id"`
}

func (id eventID) person(name, kind string) Person {
	return Person{ID: cmp.Or(id.Open, id.App), UnionID: id.Union, Name: name, Bot: isBot(kind)}
}

func parseMessageEvent(payload []byte) (Message, error) {
	var wire struct {
		Event struct {
			Sender struct {
				ID   eventID `json:"sender_id"`
				Type string  `json:"sender_type"`
			} `json:"sender"`
			Message struct {
				wireMessage
				ChatType string `json:"chat_type"`
				Type     string `json:"message_type"`
				Content  string `json:"content"`
				Mentions []struct {
					Key  string  `json:"key"`
					ID   eventID `json:"id"`
					Type string  `json:"mentioned_type"`
					Name string  `json:"name"`
				} `json:"mentions"`
			} `json:"message"`
		} `json:"event"`
	}
	if err := json.Unmarshal(payload, &wire); err != nil {
		return Message{}, err
	}
	sender, event := wire.Event.Sender, wire.Event.Message
	m := event.message()
	m.Direct, m.Type, m.Content = event.ChatType == "p2p", event.Type, event.Content
	m.Sender = sender.ID.person("", sender.Type)
	for _, at := range event.Mentions {
		m.Mentions = append(m.Mentions, Mention{at.Key, at.ID.person(at.Name, at.Type)})
	}
	if m.ID == "" || m.Chat == "" || m.Sender.ID == "" || m.Content == "" {
		return Message{}, errors.New("the message lacks its id, chat, sender or content")
	}
	return m, nil
}
