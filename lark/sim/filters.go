package sim

import (
	"slices"
	"strings"
)

// Filter picks messages.
type Filter func(Message) bool

// From picks a member's messages.
func From(member Member) Filter {
	return func(m Message) bool { return m.Sender == member.account() }
}

// FromBot picks any bot's messages.
func FromBot(m Message) bool { return m.Sender.IsBot() }

// In picks a chat's messages.
func In(chat *Chat) Filter {
	return func(m Message) bool { return m.Chat == chat }
}

// Under picks the replies in the topic that other opened or belongs to.
func Under(other Message) Filter {
	return func(m Message) bool { return m.Topic() == other.Topic() && m.ID != other.Topic() }
}

// Is picks the current state of other.
func Is(other Message) Filter {
	return func(m Message) bool { return m.ID == other.ID }
}

// After picks messages created later than other.
func After(other Message) Filter {
	return func(m Message) bool { return m.Created.After(other.Created) }
}

// Containing picks messages whose readable text, a card's included, holds text.
func Containing(text string) Filter {
	return func(m Message) bool { return strings.Contains(m.Text, text) }
}

// OfType picks messages by msg_type.
func OfType(msgType string) Filter {
	return func(m Message) bool { return m.Type == msgType }
}

// Mentioning picks messages that mention member.
func Mentioning(member Member) Filter {
	return func(m Message) bool { return slices.Contains(m.Mentions, member.account()) }
}

// Titled picks cards whose title holds text.
func Titled(text string) Filter {
	return func(m Message) bool { return m.Card != nil && strings.Contains(m.Card.Title, text) }
}

// WithButton picks cards that have a button whose label holds label.
func WithButton(label string) Filter {
	return func(m Message) bool {
		_, ok := m.Card.Button(label)
		return ok
	}
}

// Not picks what filter leaves.
func Not(filter Filter) Filter {
	return func(m Message) bool { return !filter(m) }
}
