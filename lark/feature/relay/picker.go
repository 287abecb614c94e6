package relay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const (
	offers = store.Bucket[offer]("relay-offers") // by app and the command's message

	actionBrowse  = "relay_browse"
	actionConfirm = "relay_confirm"
	argOffer      = "offer"
	argSelected   = "selected"

	pageSize = 5
)

// An offer is a card of sessions to pick from. Only Person may use it, and the session moves to Place.
type offer struct {
	Message string            `json:"message"`
	Person  string            `json:"person"`
	Place   outbox.Place      `json:"place"`
	Names   map[string]string `json:"names,omitempty"` // of the chats that the sessions are in
	Created time.Time         `json:"created"`
}

func (o offer) key() string     { return store.Key(o.Place.App, o.Message) }
func (o offer) cardKey() string { return store.Key("relay", o.key()) }

// A candidate is one of the person's sessions elsewhere.
type candidate struct {
	session.Info
	place  outbox.Place
	direct bool
}

func (o offer) candidates(tx *store.Tx) (found []candidate, err error) {
	err = topic.Each(tx, o.Place.App, func(id string, place outbox.Place) error {
		info, err := session.Get(tx, id)
		if err == nil && info.Owner.ID == o.Person && !info.Adopted() && place.Anchor() != o.Place.Anchor() {
			found = append(found, candidate{info, place, contacts.IsDirect(tx, place.App, place.Chat)})
		}
		return err
	})
	slices.SortFunc(found, func(a, b candidate) int { return b.LastActive.Compare(a.LastActive) })
	return found, err
}

func (r relay) offer(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	switch {
	case call.Args != "":
		return reply, relayUsage
	case call.Session.ID != "":
		return reply, relayOccupied
	}
	groups, _ := call.Client.Chats(ctx) // a session can be recognised without its chat's name
	o := offer{Message: call.Message.ID, Person: call.Sender.ID, Place: call.Place, Names: map[string]string{}, Created: time.Now()}
	return reply, call.Commit(func(tx *store.Tx) error {
		found, err := o.candidates(tx)
		if len(found) == 0 {
			return cmp.Or[error](err, relayNothingToMove)
		}
		for _, group := range groups {
			if slices.ContainsFunc(found, func(c candidate) bool { return c.place.Chat == group.ID }) {
				o.Names[group.ID] = group.Name
			}
		}
		return errors.Join(offers.Put(tx, o.key(), o), r.draw(tx, call, o))
	})
}

func clicked(tx *store.Tx, call *command.Call) (offer, error) {
	o, found, err := offers.Get(tx, store.Key(call.Bot.AppID, call.Action.Args[argOffer]))
	switch {
	case !found:
		return o, cmp.Or[error](err, texts.CardOutOfDate)
	case o.Person != call.Sender.ID:
		return o, relayNotYourCard
	}
	return o, nil
}

func (r relay) browse(_ context.Context, call *command.Call) (texts.Text, error) {
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		o, err := clicked(tx, call)
		if err != nil {
			return err
		}
		return r.draw(tx, call, o)
	})
}

func (r relay) confirm(_ context.Context, call *command.Call) (texts.Text, error) {
	return relayDone, call.Commit(func(tx *store.Tx) error {
		o, err := clicked(tx, call)
		if err != nil {
			return err
		}
		info, err := session.Get(tx, call.Action.Args[argSelected])
		if err != nil || info.Bot != o.Place.App {
			return relayNoSession
		}
		from, _, err := topic.PlaceOf(tx, info.ID)
		if err := cmp.Or(err, checkMovable(info, o.Person)); err != nil {
			return err
		}
		if err := r.move(tx, info, o.Place); err != nil {
			return err
		}
		source := chatName(o.Names[from.Chat], contacts.IsDirect(tx, from.App, from.Chat))
		return errors.Join(
			offers.Delete(tx, o.key()), r.Outbox.RetireCard(tx, o.cardKey(), relayDone),
			r.Outbox.Say(tx, from, relayLeft), r.Outbox.Say(tx, o.Place, relayArrived.With(info.Title, source, info.Where())),
		)
	})
}

func (r relay) draw(tx *store.Tx, call *command.Call, o offer) error {
	found, err := o.candidates(tx)
	if err != nil {
		return err
	}
	view := picker{o, card.ReadBrowsing(call.Action, call.Click.Form), call.Action.Args[argSelected], call.Bot.Lang, r.Bots.Current().Zone}
	return r.Outbox.SetCard(tx, o.cardKey(), o.Place, view.card(found))
}

// picker is one view of an offer.
type picker struct {
	offer
	card.Browsing
	selected string
	lang     texts.Lang
	zone     *time.Location
}

func (p picker) action(name string) card.Action {
	return card.Action{Name: name}.With(argOffer, p.Message)
}

func (p picker) card(all []candidate) card.Card {
	c := card.Card{Title: relayPickTitle.In(p.lang), Color: card.Blue}
	if len(all) > 1 || p.Query != "" {
		c.Add(p.SearchBox(p.action(actionBrowse), relaySearchHint.In(p.lang), p.lang))
	}
	matching := slices.DeleteFunc(all, func(s candidate) bool {
		return !p.Matches(s.Title, p.chatName(s).In(p.lang), s.Where(), s.CLI, s.CLIName)
	})
	if len(matching) == 0 {
		c.Add(card.Text(texts.NothingMatches.With(p.Query).In(p.lang)))
	}
	from, until := p.Window(len(matching), pageSize)
	for i, s := range matching[from:until] {
		if i > 0 {
			c.Add(card.Rule())
		}
		c.Add(card.Markdown("**"+card.Escape(cmp.Or(s.Title, s.ID))+"**"), card.Note(p.facts(s)), card.Buttons(p.buttons(s)...))
	}
	c.Add(p.Pager(p.action(actionBrowse), len(matching), pageSize, p.lang)...)
	return c
}

func (p picker) chatName(s candidate) texts.Text { return chatName(p.Names[s.place.Chat], s.direct) }

func (p picker) facts(s candidate) string {
	state, where := relayIdle, p.chatName(s)
	if s.Status.Busy() {
		state = relayRunning
	}
	switch {
	case s.direct:
	case s.place.Root != "":
		where = relayInTopic.With(where)
	default:
		where = relayInGroup.With(where)
	}
	return strings.Join([]string{state.In(p.lang), where.In(p.lang), s.LastActive.In(p.zone).Format("01-02 15:04 MST"), s.Where()}, " · ")
}

func (p picker) buttons(s candidate) []card.Button {
	choose := card.Button{Label: relaySelect.In(p.lang), Action: p.Keep(p.action(actionBrowse)).With(argSelected, s.ID)}
	if s.ID != p.selected {
		return []card.Button{choose}
	}
	confirm := card.Button{Label: relayConfirm.In(p.lang), Style: card.Primary, Action: p.action(actionConfirm).With(argSelected, s.ID)}
	if !s.Status.Busy() {
		return []card.Button{confirm}
	}
	confirm.Disabled, choose.Label = true, relayLookAgain.In(p.lang)
	return []card.Button{confirm, choose}
}
