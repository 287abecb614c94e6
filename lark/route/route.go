// Package route decides, without any I/O, what a bot does about a message or a
// click: whether it is addressed, where the session lives, and whether the
// sender may. Nothing else in botmux compares a sender with a right.
package route

import (
	"cmp"
	"slices"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/store/config"
)

// Event is a message, or a click if Button is set. A click has only the Sender, Chat and Direct of Message.
type Event struct {
	lark.Message
	Body   lark.Body
	Button string
}

// Facts is what the bot knows when an Event arrives.
type Facts struct {
	Bot    config.Bot
	Self   lark.Person
	Rules  map[string]Rule // commands by each of their names, and buttons
	Access Access
	// Colleague means that the sender is another bot of this installation.
	Colleague bool
	// Concerned is whose turn, question or topic the command or button is about.
	Concerned string
	// Topic is the anchor of the topic that a reply is in, and Ours whether the bot has worked there.
	Topic string
	Ours  bool
	// Apart means that the topic has, or has had, a session of its own with the bot. It then keeps one in every reply mode.
	Apart bool
	// Chosen is the chat's reply mode if an operator has set one, and ChatSession whether the whole chat has an open session.
	Chosen      config.ReplyMode
	ChatSession bool
	// Chat is nil until the decision asks for it, and zero if Feishu could not say.
	// Fresh means that it did not come from a cache.
	Chat  *lark.Chat
	Fresh bool
}

// Rule is what routing needs to know of a command or a button.
type Rule struct {
	Name      string
	Right     Right
	Multiline bool // its argument may have several lines
	Mentioned bool // in a group it needs an @, whatever the bot's mention mode
	Quiet     bool // a sender without the right gets no answer
	Halts     bool // it stops or closes a session, and so is never meant for a new one

	passes bool // it is the CLI's command
}

// Verdict is what to do about an Event.
type Verdict string

// The verdicts.
const (
	Ignore   Verdict = "ignore"
	LookUp   Verdict = "look up"  // decide again with Facts.Chat, which may be cached
	Recheck  Verdict = "recheck"  // decide again with a Fresh Facts.Chat
	Stranger Verdict = "stranger" // ignore it, and log who it was
	Request  Verdict = "request"  // ask the owner whether the sender may talk
	Refuse   Verdict = "refuse"   // tell the sender Why
	Run      Verdict = "run"      // the command or button named Rule
	Pass     Verdict = "pass"     // type Text into the CLI as it is
	Prompt   Verdict = "prompt"
)

// Decision is a Verdict and what it needs.
type Decision struct {
	Verdict Verdict
	// Anchor is the opener of the message's topic or, for a session of the whole chat, the chat.
	Anchor string
	// In is the opener of the topic in which the session of the whole chat is to answer, if it is to do so in one.
	In   string
	Rule string
	Text string // the prompt, or a command's argument
	Why  texts.Text
}

// Decide is the one way from an Event to an action.
func Decide(e Event, f Facts) Decision {
	if e.Button != "" {
		return f.authorize(e, f.Rules[e.Button], Decision{Verdict: Run, Rule: e.Button})
	}
	if e.Deleted || e.Type == "system" || e.Sender.ID == "" || f.isSelf(e.Sender) {
		return Decision{Verdict: Ignore}
	}
	mentioned := slices.ContainsFunc(e.Body.Mentions, f.isSelf)
	said := parse(e, f)
	// Whoever has sent their last message may still stop its turn.
	if !f.MayTalk(e.Message) && (said.rule.Right != Concerned || !f.Admits(e.Message)) {
		return f.turnAway(e, said, mentioned)
	}
	if verdict := f.addressed(e); !mentioned && verdict != Prompt {
		return Decision{Verdict: verdict}
	}
	decision := said.Decision
	var needs Verdict
	if decision.Anchor, decision.In, needs = f.place(e, said); needs != "" {
		return Decision{Verdict: needs}
	}
	isCommand := decision.Verdict == Run || decision.Verdict == Pass
	switch {
	case f.Bot.RestrictGrantCommands && f.Metered(e.Message) && !f.Access.Oncall && (isCommand || said.opensTopic):
		return Decision{Verdict: Refuse, Anchor: decision.Anchor, In: decision.In, Why: texts.NoCommandsForGrantees}
	case !isCommand:
		return decision
	case said.rule.Mentioned && !mentioned && !e.Direct:
		return Decision{Verdict: Refuse, Anchor: decision.Anchor, In: decision.In, Why: texts.NeedsMention.With(said.rule.Name)}
	}
	return f.authorize(e, said.rule, decision)
}

func (f Facts) isSelf(who lark.Person) bool { return who.ID == f.Self.ID || who.ID == f.Bot.AppID }

func (f Facts) authorize(e Event, rule Rule, allowed Decision) Decision {
	if f.may(e, rule.Right) {
		return allowed
	}
	return Decision{Verdict: Refuse, Anchor: allowed.Anchor, In: allowed.In, Rule: allowed.Rule, Why: f.whyNot(rule.Right)}
}

// turnAway is for a sender who may not talk. Only an @ in a group reaches the owner.
func (f Facts) turnAway(e Event, said parsed, mentioned bool) Decision {
	switch {
	case !mentioned && !e.Direct:
		return Decision{Verdict: Ignore}
	case e.Direct || said.rule.Quiet || f.Access.Owner == "":
		return Decision{Verdict: Stranger}
	}
	f.Chat, f.Fresh = cmp.Or(f.Chat, &lark.Chat{}), true // no need to ask what kind of group it is: the card suits either
	anchor, in, _ := f.place(e, parsed{})
	return Decision{Verdict: Request, Anchor: anchor, In: in}
}

// addressed says whether a message that does not mention the bot is still for it: Prompt, Ignore or LookUp.
func (f Facts) addressed(e Event) Verdict {
	mode, others := f.Bot.MentionMode, e.Body.Mentions
	switch {
	case e.Sender.Bot:
		return Ignore
	case e.Direct:
		return Prompt
	case slices.ContainsFunc(others, func(who lark.Person) bool { return who.Bot }):
		return Ignore
	case mode == config.MentionNever, mode == config.MentionAmbient && len(others) == 0, mode == config.MentionTopic && f.Ours:
		return Prompt
	}
	mayStart := f.Bot.AutoStartOnNewTopic && f.Topic == ""
	switch {
	case len(others) > 0 && !mayStart: // so the sender is not alone with the bot, whatever was counted
		return Ignore
	case f.Chat == nil:
		return LookUp
	case mayStart && f.Chat.Topics, len(others) == 0 && f.Chat.Users == 1 && f.Chat.Bots == 1:
		return Prompt
	}
	return Ignore
}

func (f Facts) mode(m lark.Message) config.ReplyMode {
	return cmp.Or(f.Chosen, f.Bot.ReplyModeIn(m.Chat, m.Direct))
}

// Folds reports whether a message goes to the session of its whole group even if it is in a topic, unless that is a topic group.
func (f Facts) Folds(m lark.Message) bool { return f.mayFold(m) && !OpensTopic(m) }

func (f Facts) mayFold(m lark.Message) bool { return !m.Direct && !f.Apart && f.mode(m).Folds() }

// place returns a Decision's Anchor and In, or else what it needs to know first: LookUp or Recheck.
func (f Facts) place(e Event, said parsed) (anchor, in string, needs Verdict) {
	mode, topic, inTopic := f.mode(e.Message), cmp.Or(f.Topic, e.ID), f.Topic != "" || e.Thread != ""
	switch {
	case said.opensTopic, inTopic && !f.mayFold(e.Message):
		return topic, "", ""
	case mode == config.ReplyNewTopic && said.rule.Halts && f.ChatSession && !e.Direct: // left from an earlier mode
		return e.Chat, "", ""
	case mode == config.ReplyNewTopic:
		return topic, "", ""
	case e.Direct:
		return e.Chat, "", ""
	case inTopic && f.Chat == nil:
		return "", "", LookUp
	case !inTopic && !f.Fresh:
		return "", "", Recheck
	case f.Chat != nil && f.Chat.Topics:
		return topic, "", ""
	case inTopic || mode == config.ReplyShared:
		return e.Chat, topic, ""
	}
	return e.Chat, "", ""
}
