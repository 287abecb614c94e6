package alerts

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// Settings are the feature's fields of bots.json.
type Settings struct {
	Listeners map[string]Listener `json:"messageListeners"` // by chat id
}

// A Listener gives a topic and a turn to each matching message in a group. Its fields are those of botmux for Node, and the last three ours.
type Listener struct {
	Enabled       *bool         `json:"enabled"` // on unless false
	Prompt        string        `json:"prompt"`
	Name          string        `json:"name"`
	CardTitle     string        `json:"replyCardTitle"`
	Dir           string        `json:"workingDir"`
	SenderPolicy  SenderPolicy  `json:"senderPolicy"`
	MessagePolicy MessagePolicy `json:"messagePolicy"`
	ContentPolicy ContentPolicy `json:"contentPolicy"`
	// ReplyPolicy is only read: the answer is always in the message's own topic.
	ReplyPolicy struct {
		Mode        string `json:"mode"`
		SessionMode string `json:"sessionMode"`
	} `json:"replyPolicy"`

	Mention        []string `json:"mention"`
	Investigations int      `json:"investigations"`
	PollSeconds    int      `json:"pollSeconds"` // for messages of which Feishu sends no event; 0 is never
}

// SenderPolicy says whose messages count. A type is "user" or "bot".
type SenderPolicy struct {
	Mode         string            `json:"mode" oneof:"all_except_excluded include_only"`
	IncludeTypes []string          `json:"includeSenderTypes"`
	ExcludeTypes []string          `json:"excludeSenderTypes"`
	Include      []string          `json:"includeSenderOpenIds"`
	Exclude      []string          `json:"excludeSenderOpenIds"`
	ExcludeKinds map[string]string `json:"excludeSenderKinds"` // the type of each id in Exclude
	ExcludeSelf  bool              `json:"excludeSelf"`        // only read: a bot never hears itself
}

// MessagePolicy says which types of message count. By default: text, post and interactive, which is a card.
type MessagePolicy struct {
	Types []string `json:"includeMsgTypes"`
	Scope string   `json:"scope" oneof:"top_level"`
}

// ContentPolicy says which words a message must have.
type ContentPolicy struct {
	Keywords []string `json:"includeKeywords"`
	Mode     string   `json:"matchMode" oneof:"any all"`
}

const minPoll = 5

func (l Listener) on() bool { return l.Enabled == nil || *l.Enabled }

// Check implements config.Checker.
func (s Settings) Check(refuse func(key, format string, args ...any)) {
	const key = "messageListeners"
	for _, chat := range slices.Sorted(maps.Keys(s.Listeners)) {
		l := s.Listeners[chat]
		senders := l.SenderPolicy
		switch {
		case !l.on():
		case !isChatID(chat):
			refuse(key, `%q in %q is not a chat's id, which begins with oc_`, chat, key)
		case l.Prompt == "" || len(l.Prompt) > maxPrompt:
			refuse(key, `the listener of %s needs a "prompt" of up to 32 KB, which says what to do with each message`, chat)
		case slices.ContainsFunc(slices.Concat(senders.IncludeTypes, senders.ExcludeTypes), func(t string) bool { return senderType(t) == "" }):
			refuse(key, `in the listener of %s, a sender's type must be "user" or "bot"`, chat)
		case l.PollSeconds > 0 && l.PollSeconds < minPoll:
			refuse(key, `in the listener of %s, "pollSeconds" must be %d or more`, chat, minPoll)
		}
	}
}

func senderType(typed string) string {
	return map[string]string{"user": "user", "bot": "bot", "app": "bot"}[strings.ToLower(typed)]
}

func (p SenderPolicy) admitsType(kind string) bool {
	is := func(typed string) bool { return senderType(typed) == kind }
	return (len(p.IncludeTypes) == 0 || slices.ContainsFunc(p.IncludeTypes, is)) && !slices.ContainsFunc(p.ExcludeTypes, is)
}

func (p SenderPolicy) admits(m lark.Message, colleague bool) bool {
	kind := "user"
	if m.Sender.Bot {
		kind = "bot"
	}
	names := func(id string) bool { return id == m.Sender.ID || id == m.SenderBot || id == m.Sender.UnionID }
	switch excluded := config.SplitIDs(p.Exclude...); {
	case !p.admitsType(kind), slices.ContainsFunc(excluded, names):
		return false
	case p.Mode == "include_only":
		return slices.ContainsFunc(config.SplitIDs(p.Include...), names)
	case strings.HasPrefix(m.Sender.ID, "cli_") && m.SenderBot == "":
		// A listed message may name a bot only by its app, and then it could be any bot that is excluded.
		return !colleague && !slices.ContainsFunc(excluded, func(id string) bool { return card.IsOpenID(id) && p.ExcludeKinds[id] != "user" })
	}
	return !colleague // our other bots' answers and live cards are no alerts
}

func (l Listener) matches(m lark.Message, body lark.Body, colleague bool) bool {
	types := config.SplitIDs(l.MessagePolicy.Types...)
	if len(types) == 0 {
		types = []string{"text", "post", "interactive"}
	}
	forAnotherBot := !m.Sender.Bot && slices.ContainsFunc(body.Mentions, func(p lark.Person) bool { return p.Bot })
	text, hits, keywords := strings.ToLower(body.Text), 0, l.ContentPolicy.Keywords
	for _, keyword := range keywords {
		if strings.Contains(text, strings.ToLower(keyword)) {
			hits++
		}
	}
	return l.on() && !forAnotherBot && l.SenderPolicy.admits(m, colleague) &&
		slices.ContainsFunc(types, func(t string) bool { return strings.EqualFold(t, m.Type) }) &&
		(hits == len(keywords) || hits > 0 && l.ContentPolicy.Mode != "all")
}

// overhear takes a message that the listener of its group wants. The message itself opens the topic.
func (a *alerts) overhear(bot config.Bot, m lark.Message, colleague bool) func(*store.Tx) error {
	l, listens := config.Of[Settings](bot).Listeners[m.Chat]
	if !listens {
		return nil
	}
	body := m.Body(bot.Lang)
	if !l.matches(m, body, colleague) {
		return nil
	}
	source := card.Line(cmp.Or(l.Name, listenerName.In(bot.Lang)), maxName)
	in := arrival{
		job: job{
			Source: source, Place: outbox.Place{App: bot.AppID, Chat: m.Chat, Root: m.ID, Thread: m.Thread}, Guest: true,
			Dir: workdir.OfBot(bot, l.Dir), Prompt: l.Prompt, Mention: l.Mention, Heading: l.CardTitle,
			Summary: summary{Title: cmp.Or(topic.Title(firstLine(body.Text)), source)}, Kind: m.Type, Message: &m,
		},
		Keys: map[string]time.Duration{digest(bot.AppID, m.ID): keepKeys}, Limit: cmp.Or(l.Investigations, perSource),
	}
	return func(tx *store.Tx) error {
		if seenKeys.Has(tx, digest(bot.AppID, m.ID)) { // by its event, and by a poll
			return nil
		}
		_, err := a.admit(tx, in, time.Now())
		return err
	}
}
