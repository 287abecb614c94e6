package outbox

import (
	"cmp"

	"botmux/lark/card"
	"botmux/store"
)

// Place is where one bot posts: a topic, a chat, or a person's DM.
type Place struct {
	App    string `json:"app"`
	Chat   string `json:"chat,omitempty"`
	Root   string `json:"root,omitempty"`   // the topic's opener; empty for the chat itself
	Thread string `json:"thread,omitempty"` // the topic's omt_ id, if known
	User   string `json:"user,omitempty"`   // instead of Chat, for a DM
}

// Anchor names the conversation: its opener, else its chat, else its person.
func (p Place) Anchor() string { return cmp.Or(p.Root, p.Chat, p.User) }

// lane names the queue that keeps the place's messages in order.
func (p Place) lane() string { return store.Key(p.App, p.Anchor()) }

// Message is one message: a Card, a File, or else Text.
type Message struct {
	Card *card.Card `json:"card,omitempty"`
	File string     `json:"file,omitempty"` // an uploaded key
	// Text is shown as it is. Beside a Card, it is what is sent if the card is refused.
	Text string `json:"text,omitempty"`
	// Mentions are added to Text, in place of their @Name if it has one.
	Mentions []card.Person `json:"mentions,omitempty"`
	// MustMention makes a refused mention an error. Otherwise the message goes without it.
	MustMention bool `json:"mustMention,omitempty"`
	// Quote is a message in the same place. In a chat it is quoted; in a topic it is
	// only a second way in, should the opener be recalled.
	Quote string `json:"quote,omitempty"`
	// UUID, if set, makes a repeat within the hour harmless. At most 50 characters.
	UUID string `json:"uuid,omitempty"`
}

// Text is a message that shows text as it is.
func Text(text string) Message { return Message{Text: text} }

// Card is a card that never changes. For one that does, see [Outbox.SetCard].
func Card(c card.Card) Message { return Message{Card: &c} }

// Markdown is a reply as one or more cards.
func Markdown(reply card.Reply) []Message {
	var messages []Message
	for _, page := range reply.Pages() {
		messages = append(messages, Message{Card: &page.Card, Text: page.Text, Mentions: page.Mentions})
	}
	return messages
}

// Receipt names a message that was delivered.
type Receipt struct {
	MessageID string
	ChatID    string
	ThreadID  string // empty outside a topic
	Quoted    string // the message that it quotes, if any
}
