package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// ReplyMode says which session gets the messages of an ordinary group, and where it answers.
type ReplyMode string

// The reply modes.
const (
	ReplyChatTopic ReplyMode = "chat-topic" // the group has one session, and each topic another
	ReplyNewTopic  ReplyMode = "new-topic"  // each message opens a topic, with a session of its own
	ReplyChat      ReplyMode = "chat"       // one session, which answers where it was asked
	ReplyShared    ReplyMode = "shared"     // one session, which answers each message in a topic
)

// Folds reports whether what is said in a topic goes to the session of the whole group.
func (m ReplyMode) Folds() bool { return m == ReplyChat || m == ReplyShared }

// Names lists all that the mode may be called, its own name first.
func (m ReplyMode) Names() []string {
	return map[ReplyMode][]string{
		ReplyChatTopic: {"chat-topic", "chattopic", "chat_topic"},
		ReplyNewTopic:  {"new-topic", "newtopic", "new_topic", "thread"},
		ReplyChat:      {"chat"},
		ReplyShared:    {"shared", "topic", "share", "alias", "topic-alias", "topic_alias"},
	}[m]
}

// ReplyModes lists the modes, the default first.
func ReplyModes() []ReplyMode {
	return []ReplyMode{ReplyChatTopic, ReplyNewTopic, ReplyChat, ReplyShared}
}

// ReplyModeIn returns the mode that bots.json gives a chat. In a DM that is ReplyChat or ReplyNewTopic.
func (b Bot) ReplyModeIn(chat string, direct bool) ReplyMode {
	switch {
	case !direct:
		return cmp.Or(b.ChatReplyModes[chat], b.ReplyMode, ReplyChatTopic)
	case b.P2PMode == P2PChat:
		return ReplyChat
	}
	return ReplyNewTopic
}

func (e *entry) replyModes() {
	b := &e.bot
	b.ReplyMode = e.replyMode("regularGroupReplyMode", b.ReplyMode)
	for _, chat := range slices.Sorted(maps.Keys(b.ChatReplyModes)) {
		if b.ChatReplyModes[chat] = e.replyMode("chatReplyModes", b.ChatReplyModes[chat]); !strings.HasPrefix(chat, "oc_") {
			e.refuse("chatReplyModes", `%q in "chatReplyModes" is not a chat's id, which begins with oc_`, chat)
		}
	}
}

func (e *entry) replyMode(key string, typed ReplyMode) ReplyMode {
	name := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Pd, r) {
			return '-'
		}
		return unicode.ToLower(r)
	}, width.Fold.String(string(typed)))
	for _, mode := range ReplyModes() {
		if slices.Contains(mode.Names(), name) {
			return mode
		}
	}
	if name != "" {
		e.refuse(key, "%q in %q must be one of: chat-topic, new-topic, chat, shared", typed, key)
	}
	return ""
}
