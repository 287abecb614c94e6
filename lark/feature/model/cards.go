package model

import (
	"cmp"

	"botmux/assets/texts"
	"botmux/lark/card"
)

// The arguments of a choice. The last three name a topic that has no session yet.
const (
	argCard   = "card"
	argValue  = "value"
	argChat   = "chat"
	argRoot   = "root"
	argThread = "thread"
)

// More options than maxButtons go in a list.
const maxButtons = 8

// card offers a dial's options. Everybody sees the same, and a guest's click is judged when it comes.
func (s situation) card(d dial, key string) card.Card {
	action := card.Action{Name: d.action(), Session: s.Session.ID}.With(argCard, key)
	if s.Session.ID == "" {
		action = action.With(argChat, s.Place.Chat).With(argRoot, s.Place.Root).With(argThread, s.Place.Thread)
	}
	chosen := d.chosen(s.now)
	button := func(label texts.Text, value string) card.Button {
		b := card.Button{Label: s.Say(label), Action: action.With(argValue, cmp.Or(value, byDefault))}
		if value == chosen {
			b.Style = card.Primary
		}
		return b
	}
	c := card.Card{Title: s.Say(cardTitle.With(d.noun)), Subtitle: s.cli.Name, Color: card.Blue}
	c.Summary = c.Title
	c.Add(card.Text(s.Say(nowIs.With(d.describe(s)))))
	if told := s.Session.Gauge.Model; d.name == "model" && told != "" && told != chosen && s.now == s.Session.Workspace {
		c.Add(card.Note(s.Say(cliReports.With(told))))
	}
	var buttons []card.Button
	list := card.Select{Placeholder: s.Say(texts.RequestChoose), Action: action}
	for _, value := range d.options(s) {
		buttons = append(buttons, button(d.label(value), value))
		if list.Options = append(list.Options, card.Option{Label: s.Say(d.label(value)), Value: value}); value == chosen {
			list.Chosen = value
		}
	}
	if len(buttons) > maxButtons {
		buttons = nil
		c.Add(list.Element())
	}
	c.Add(card.Buttons(append(buttons, button(defaultLabel, ""))...))
	c.Add(card.Note(s.Say(map[string]texts.Text{"model": anyName, "effort": effortNote, "mode": modesExplained}[d.name])), card.Note(s.Say(thisTopicOnly)))
	return c
}

// chosenCard is the card after a click, which stays of use.
func (s situation) chosenCard(d dial, key string, done texts.Text) card.Card {
	c := s.card(d, key)
	c.Color, c.Body[0] = card.Green, card.Text(s.Say(done))
	c.Add(card.Mention(s.Say(chosenBy), s.Sender.ID))
	return c
}
