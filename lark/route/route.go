// Package route decides, without any I/O, what a bot does about a message or a
// click: whether it is addressed, where the session lives, and whether the
// sender may. Nothing else in botmux compares a sender with a right.
package route

import (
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
	Rule   string
	Text   string // the prompt, or a command's argument
	Why    texts.Text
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
	if decision.Anchor = f.anchor(e, said); decision.Anchor == "" {
		return Decision{Verdict: Recheck}
	}
	isCommand := decision.Verdict == Run || decision.Verdict == Pass
	switch {
	case f.Bot.RestrictGrantCommands && f.Metered(e.Message) && !f.Access.Oncall && (isCommand || said.opensTopic):
		return Decision{Verdict: Refuse, Anchor: decision.Anchor, Why: texts.NoCommandsForGrantees}
	case !isCommand:
		return decision
	case said.rule.Mentioned && !mentioned && !e.Direct:
		return Decision{Verdict: Refuse, Anchor: decision.Anchor, Why: texts.NeedsMention.With(said.rule.Name)}
	}
	return f.authorize(e, said.rule, decision)
}

func (f Facts) isSelf(who lark.Person) bool { return who.ID == f.Self.ID || who.ID == f.Bot.AppID }

func (f Facts) authorize(e Event, rule Rule, allowed Decision) Decision {
	if f.may(e, rule.Right) {
		return allowed
	}
	return Decision{Verdict: Refuse, Anchor: allowed.Anchor, Rule: allowed.Rule, Why: f.whyNot(rule.Right)}
}

// turnAway is for a sender who may not talk. Only an @ in a group reaches the owner.
func (f Facts) turnAway(e Event, said parsed, mentioned bool) Decision {
	switch {
	case !mentioned && !e.Direct:
		return Decision{Verdict: Ignore}
	case e.Direct || said.rule.Quiet || f.Access.Owner == "":
		return Decision{Verdict: Stranger}
	}
	f.Fresh = true // no need to ask for the chat's mode: the card quotes the message, which suits either
	return Decision{Verdict: Request, Anchor: f.anchor(e, parsed{})}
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

// anchor returns "" while it depends on the chat's present mode.
func (f Facts) anchor(e Event, said parsed) string {
	switch {
	case f.Topic != "":
		return f.Topic
	case e.Thread != "", said.opensTopic, e.Direct && f.Bot.P2PMode != config.P2PChat:
		return e.ID
	case e.Direct:
		return e.Chat
	case !f.Fresh:
		return ""
	case f.Chat != nil && f.Chat.Topics:
		return e.ID
	}
	return e.Chat
}
