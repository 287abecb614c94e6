package lark

import "slices"

// Need is a scope, an event or a callback that botmux asks of an app.
type Need struct {
	Name      string
	For       string   // what does not work without it
	Essential bool     // the bot is of no use without it
	Or        []string // broader scopes that include it
}

// NeededScopes lists every scope that botmux uses.
func NeededScopes() []Need {
	message, chat := []string{"im:message"}, []string{"im:chat", "im:chat:readonly"}
	const groupRead = "im:message.group_msg:readonly"
	contacts := []string{"contact:contact:readonly_as_app", "contact:contact:access_as_app", "contact:contact:readonly"}
	return []Need{
		{Name: "im:message.p2p_msg:readonly", For: "direct messages", Essential: true, Or: []string{"im:message.p2p_msg"}},
		{Name: "im:message.group_at_msg:readonly", For: "mentions in groups", Essential: true, Or: []string{"im:message.group_at_msg", "im:message.group_msg", groupRead}},
		{Name: "im:message:send_as_bot", For: "answers", Essential: true, Or: message},
		{Name: "im:message:update", For: "live cards", Or: message},
		{Name: "im:message:readonly", For: "attachments, forwards and quotes", Or: message},
		{Name: "im:resource", For: "sending images and files"},
		{Name: "im:message.group_msg", For: "follow-ups without a mention, history and messages missed while offline", Or: []string{groupRead}},
		{Name: "im:message.group_at_msg.include_bot:readonly", For: "hand-offs from other bots"},
		{Name: "im:chat:read", For: "telling topic groups from ordinary ones", Or: chat},
		{Name: "im:chat:create", For: "/group and /relay --create", Or: []string{"im:chat"}},
		{Name: "im:chat.members:bot_access", For: "noticing that the bot joined or left a group", Or: chat},
		{Name: "im:chat.members:read", For: "listing the bots in a group", Or: chat},
		{Name: "contact:user.id:readonly", For: "e-mail addresses and mobile numbers in allowedUsers"},
		{Name: "contact:contact.base:readonly", For: "people's names, and union_ids in allowedUsers", Or: contacts},
		{Name: "contact:user.base:readonly", For: "people's names", Or: contacts},
		{Name: "application:application:self_manage", For: "checking this list"},
	}
}

// NeededEvents lists the events that the app must subscribe to, besides the callback [ClickEvent].
func NeededEvents() []Need {
	return []Need{
		{Name: messageEvent, For: "hearing any message", Essential: true},
		{Name: recallEvent, For: "not running a recalled message"},
		{Name: joinedEvent, For: "noticing that the bot joined a group"},
		{Name: leftEvent, For: "noticing that the bot left a group"},
	}
}

// Names lists needs as the developer console calls them.
func Names(needs []Need) []string {
	names := make([]string, len(needs))
	for i, need := range needs {
		names[i] = need.Name
	}
	return names
}

func unmet(needs []Need, had []string) []Need {
	return slices.DeleteFunc(needs, func(need Need) bool {
		return slices.ContainsFunc(had, func(name string) bool { return name == need.Name || slices.Contains(need.Or, name) })
	})
}
