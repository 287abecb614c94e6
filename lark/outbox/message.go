package outbox

import (
	"cmp"
	"strings"

	"botmux/lark/card"
	"botmux/session/supervise"
	"botmux/store"
)

// Place is where one bot posts: a topic, a chat, or a person's DM.
type Place struct {
	App    string `json:"app"`
	Chat   string `json:"chat,omitempty"`
	Root   string `json:"root,omitempty"`   // the topic's opener; empty for the chat itself
	Thread string `json:"thread,omitempty"` // the topic's omt_ id, if known
	User   string `json:"user,omitempty"`   // instead of Chat, for a DM
	// In, instead of Root, is the opener of a topic that belongs to the chat's own conversation.
	// Messages go into that topic or, if it is gone, into the chat.
	In string `json:"in,omitempty"`
}

// Anchor names the conversation: its opener, else its chat, else its person.
func (p Place) Anchor() string { return cmp.Or(p.Root, p.Chat, p.User) }

// Shown returns the place as its readers see it: the topic that it is In, if any.
func (p Place) Shown() Place {
	p.Root, p.In = cmp.Or(p.Root, p.In), ""
	return p
}

// lane names the queue that keeps the place's messages in order.
func (p Place) lane() string { return store.Key(p.App, p.Shown().Anchor()) }

// Message is one message: a Card, a File, or else Text.
type Message struct {
	Card *card.Card `json:"card,omitempty"`
	File string     `json:"file,omitempty"` // an uploaded key
	// Text is shown as it is. Beside a Card, it is what is sent if the card is refused.
	Text string `json:"text,omitempty"`
	// Rest marks Text as the end of a reply that is too long for cards. It goes as a file.
	Rest bool `json:"rest,omitempty"`
	// Mentions are added to Text, in place of their @Name if it has one.
	Mentions []card.Person `json:"mentions,omitempty"`
	// MustMention makes a refused mention an error. Otherwise the message goes without it.
	MustMention bool `json:"mustMention,omitempty"`
	// Quote is a message in the same place. In a chat it is quoted; in a topic it is
	// only a second way in, should the opener be recalled.
	Quote string `json:"quote,omitempty"`
	// UUID, if set, makes a repeat within the hour harmless. At most 50 characters.
	UUID string `json:"uuid,omitempty"`
	// Tag, if set, has the message listed in [Outbox.Lost] should its topic be gone.
	Tag string `json:"tag,omitempty"`
}

// Text is a message that shows text as it is.
func Text(text string) Message { return Message{Text: text} }

// Card is a card that never changes. For one that does, see [Outbox.SetCard].
func Card(c card.Card) Message { return Message{Card: &c} }

// maxCards is the most cards that one text becomes.
const maxCards = 10

// Markdown is a reply as one to ten cards, and one file for whatever they cannot hold.
func Markdown(reply card.Reply) (messages []Message) {
	whole := reply.Markdown
	var pages []card.Page
	err := supervise.Guard(func() error {
		if len(whole) > maxCards*card.MaxSize {
			reply.Markdown = wholeLines(whole, maxCards*card.MaxSize)
		}
		for pages = reply.Pages(); len(pages) > maxCards && reply.Markdown != ""; pages = reply.Pages() {
			fits := 0
			for _, page := range pages[:maxCards] {
				fits += len(page.Text)
			}
			reply.Markdown = wholeLines(reply.Markdown, min(fits, len(reply.Markdown)*49/50))
		}
		return nil
	})
	if err != nil { // the Markdown parser panicked, so it goes as plain text
		return []Message{{Text: whole, Mentions: reply.Embeds.People}}
	}
	for _, page := range pages {
		messages = append(messages, Message{Card: &page.Card, Text: page.Text, Mentions: page.Mentions})
	}
	if rest := whole[len(reply.Markdown):]; strings.TrimSpace(rest) != "" {
		messages = append(messages, Message{Text: rest, Rest: true})
	}
	return messages
}

// wholeLines returns at most size bytes from the start of text, and ends at a line's end if one is near.
func wholeLines(text string, size int) string {
	head := card.Head(text, size)
	if end := strings.LastIndexByte(head, '\n') + 1; end > len(head)-card.MaxSize/4 && end > 0 {
		return head[:end]
	}
	return head
}

// Receipt names a message that was delivered.
type Receipt struct {
	MessageID string
	ChatID    string
	ThreadID  string // empty outside a topic
	Quoted    string // the message that it quotes, if any
}
