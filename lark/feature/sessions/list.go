package sessions

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

const (
	// joiners lists, by session and person, who has written in a session that somebody else began.
	joiners = store.Bucket[struct{}]("sessions-joiners")

	actionBrowse = "sessions_browse"
	pageSize     = 8
)

func noteJoiner(tx *store.Tx, _ outbox.Place, info session.Info, input session.Input) error {
	key := store.Key(info.ID, input.Sender.ID)
	if info.ID == "" || input.Via != session.ViaChat || input.Sender.Bot || input.Sender.ID == info.Owner.ID || joiners.Has(tx, key) {
		return nil
	}
	return joiners.Put(tx, key, struct{}{})
}

func forgetJoiners(tx *store.Tx, id string) error {
	return joiners.DeleteFunc(tx, store.Key(id, ""), func(string, struct{}) bool { return true })
}

// An entry is one of the sender's open sessions.
type entry struct {
	session.Info
	place outbox.Place
	where string // its chat's name; empty in a group's own list
	waits bool   // for the sender
}

// rank puts those first that wait for the sender, and then those that are at work.
func (e entry) rank() int {
	return slices.Index([]bool{e.waits, e.Status.Busy(), len(e.Background) > 0, true}, true)
}

// list answers /sessions, and the clicks on its card.
func (s sessions) list(ctx context.Context, call *command.Call) (texts.Text, error) {
	asked, browsing := call.Message.ID, card.Browsing{Query: card.Line(call.Args, card.MaxQuery)}
	if call.Action.Name != "" {
		asked, browsing = call.Action.Args[card.ArgCommand], card.ReadBrowsing(call.Action, call.Click.Form)
	}
	// The key holds the person and the chat, so that no click redraws a list for another reader.
	key := store.Key("sessions-list", call.Bot.AppID, call.Place.Chat, call.Sender.ID, asked)
	names := map[string]string{}
	if call.Direct {
		groups, _ := call.Client.Chats(ctx) // a session can be recognised without its chat's name
		for _, group := range groups {
			names[group.ID] = group.Name
		}
	}
	var found []entry
	if err := s.DB.View(func(tx *store.Tx) (err error) { found, err = entries(tx, call, names); return err }); err != nil {
		return texts.Text{}, err
	}
	c := s.listCard(call, found, browsing, card.Action{Name: actionBrowse}.With(card.ArgCommand, asked))
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		if call.Action.Name != "" && !outbox.HasCard(tx, key) {
			return listNotYours
		}
		return s.Outbox.SetCard(tx, key, call.Place, c)
	})
}

func entries(tx *store.Tx, call *command.Call, names map[string]string) (found []entry, err error) {
	person := call.Sender.ID
	err = topic.Each(tx, call.Bot.AppID, func(id string, place outbox.Place) error {
		if !call.Direct && place.Chat != call.Place.Chat {
			return nil
		}
		info, err := session.Get(tx, id)
		asked := info.Asked.Sender.ID == person
		if err != nil || info.Owner.ID != person && !asked && !joiners.Has(tx, store.Key(id, person)) {
			return err
		}
		e := entry{Info: info, place: place, where: names[place.Chat], waits: info.Status == session.NeedsInput && (asked || !call.Guest)}
		if call.Direct && contacts.IsDirect(tx, place.App, place.Chat) {
			e.where = call.Say(listDirect)
		}
		found = append(found, e)
		return nil
	})
	slices.SortFunc(found, func(a, b entry) int { return cmp.Or(a.rank()-b.rank(), b.LastActive.Compare(a.LastActive)) })
	return found, err
}

func (s sessions) listCard(call *command.Call, all []entry, browsing card.Browsing, browse card.Action) card.Card {
	c, none := card.Card{Title: call.Say(listTitleHere), Color: card.Blue}, listNoneHere
	if call.Direct {
		c.Title, none = call.Say(listTitle), listNone
	}
	if len(all) > pageSize || browsing.Query != "" {
		c.Add(browsing.SearchBox(browse, call.Say(listSearchHint), call.Bot.Lang))
	}
	if len(all) > 0 {
		none = texts.NothingMatches.With(browsing.Query)
	}
	matching := slices.DeleteFunc(all, func(e entry) bool { return !browsing.Matches(e.Title, e.Where(), e.where, e.Asked.Title, e.CLIName) })
	if len(matching) == 0 {
		c.Add(card.Text(call.Say(none)))
	}
	from, until := browsing.Window(len(matching), pageSize)
	for _, e := range matching[from:until] {
		dir := workdir.Join(e.Host, card.Path(e.Dir, workdir.Home(s.Hosts, e.At())))
		facts := []string{call.Say(state(e.Info)), e.where, card.When(e.LastActive, call.Bot.Zone), dir}
		if len(e.Background) > 0 {
			facts[0] += " · " + call.Say(listBackground.With(len(e.Background)))
		}
		if e.Confined {
			facts = slices.Insert(facts, 1, call.Say(texts.CardConfined))
		}
		open := card.Button{Label: call.Say(listOpen), URL: contacts.ThreadLink(call.Bot, e.place.Chat, e.place.Root, e.place.Thread)}
		if e.waits {
			facts[0], open.Style = call.Say(listWaits), card.Primary
		}
		mark := []string{"🟠 ", "🔵 ", "⚙️ ", ""}[e.rank()]
		c.Add(card.Row(card.Entry(mark+cmp.Or(e.Title, e.ID), facts...), open))
	}
	c.Add(browsing.Pager(browse, len(matching), pageSize, call.Bot.Lang)...)
	return c
}

func (s sessions) rename(ctx context.Context, call *command.Call) (texts.Text, error) {
	title := card.Unquoted(call.Args)
	if strings.TrimFunc(title, func(r rune) bool { return unicode.IsSpace(r) || config.Invisible(r) }) == "" {
		return texts.Text{}, renameHow.With(call.Session.Title)
	}
	if err := s.Sessions.Do(ctx, call.Session.ID, session.Rename{Title: card.Printable(title)}); err != nil {
		return texts.Text{}, err
	}
	info, err := s.Sessions.Info(call.Session.ID) // a long one has been shortened
	return renamed.With(info.Title), err
}
