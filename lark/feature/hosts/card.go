package hosts

import (
	"cmp"
	"errors"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

const (
	actionPick = "host_pick"

	argHost = "host"
	argCard = "card"
	// These name a topic that has no session yet.
	argChat   = "chat"
	argRoot   = "root"
	argThread = "thread"
	argIn     = "in"

	// mostRows keeps a card within Feishu's limits.
	mostRows = 24
)

func cardKey(call *command.Call, message string) string {
	return store.Key("hosts", call.Bot.AppID, message)
}

func (h hosts) show(call *command.Call) error {
	finder, err := h.FinderAt(call.Bot, call.Place)
	if err != nil {
		return err
	}
	c := h.card(call, finder.At.Host)
	return call.Commit(func(tx *store.Tx) (err error) {
		if call.Session.ID == "" { // the topic is the bot's from now on, as after any first message
			err = topic.Preset(tx, call.Place, func(*session.Workspace) {})
		}
		return errors.Join(err, h.Outbox.SetCard(tx, cardKey(call, call.Message.ID), call.Place, c))
	})
}

func (h hosts) card(call *command.Call, current string) card.Card {
	c, names := card.Card{Title: call.Say(cardTitle), Color: card.Blue}, append([]string{""}, h.Hosts.Names()...)
	c.Summary = call.Say(runsOn.With(cmp.Or(current, config.LocalHost)))
	c.Add(card.Text(c.Summary))
	if len(names) == 1 && current == "" {
		c.Add(card.Note(call.Say(noOthers)))
		return c
	}
	action := card.Action{Name: actionPick, Session: call.Session.ID}.With(argCard, call.Message.ID)
	if call.Session.ID == "" {
		action = action.With(argChat, call.Place.Chat).With(argRoot, call.Place.Root).With(argThread, call.Place.Thread).With(argIn, call.Place.In)
	} else {
		c.Add(card.Note("📁 "+workdir.Spell(call.Session.Coming().Where())), card.Text(call.Say(moveWarning)))
	}
	for _, name := range names[:min(len(names), mostRows)] {
		called := cmp.Or(name, config.LocalHost)
		button := card.Button{Label: call.Say(useIt.With(card.Line(called, 20))), Action: action.With(argHost, called)}
		if name == current {
			button.Label, button.Disabled = call.Say(inUse), true
		}
		mark, state := h.describe(name)
		c.Add(card.Row(card.Entry(mark+" "+called, call.Say(state)), button))
	}
	if len(names) > mostRows {
		c.Add(card.Note(call.Say(moreHosts.With(len(names) - mostRows))))
	}
	return c
}

func (h hosts) describe(name string) (mark string, state texts.Text) {
	switch s := h.Hosts.State(host.Address{Host: name}); {
	case name == "":
		return "🟢", isLocal
	case s.Phase == host.Up:
		return "🟢", isUp
	case s.Phase == host.Away:
		return "🔴", isAway.With(s.Why)
	case s.Phase == host.OnDemand:
		return "⚪", isOnDemand
	}
	return "🟡", isConnecting
}
