package access

import (
	"cmp"
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/inbox"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/store"
	"botmux/store/config"
)

const (
	grantButton = "grant"
	argWho      = "who"
	argMessage  = "message"
	argWhere    = "where" // missing for a denial

	here        = "here"
	hereForADay = "day"

	// pendingFor is as long as a card's buttons work.
	pendingFor  = 14 * 24 * time.Hour
	afterDenial = 10 * time.Minute
	// maxWaiting is how many of a stranger's messages run once they are allowed: the latest.
	maxWaiting = 5
)

// request is the question whether somebody may talk, as a card that waits for the owner.
type request struct {
	Who      lark.Person  `json:"who"`
	Place    outbox.Place `json:"place"`
	Message  string       `json:"message"`         // that caused the card
	Quota    int          `json:"quota,omitempty"` // from /grant, in place of the default
	Denied   bool         `json:"denied,omitempty"`
	Until    time.Time    `json:"until"`             // no other card is posted before
	Waiting  []string     `json:"waiting,omitempty"` // the messages that are parked for the decision
	Reminded bool         `json:"reminded,omitempty"`
}

const requests = store.Bucket[request]("grant-requests") // by app, chat and person

func requestKey(app, chat, who string) string { return store.Key(app, chat, who) }

func (r request) key() string { return requestKey(r.Place.App, r.Place.Chat, r.Who.ID) }

// limit is what the person gets if they are allowed now.
func (r request) limit(bot config.Bot) rights.Limit {
	limit := rights.DefaultLimit(bot)
	limit.Messages = cmp.Or(r.Quota, limit.Messages)
	return limit
}

func (r request) cardKey() string { return "grant/" + r.Place.App + "/" + r.Message + "/" + r.Who.ID }

// askOwner posts a card for a sender who may not talk, unless one waits or was just denied.
// It reports whether m is to be parked until the owner has decided.
func (a access) askOwner(tx *store.Tx, bot config.Bot, place outbox.Place, m lark.Message) (waits bool, err error) {
	r := request{Who: m.Sender, Place: place, Message: m.ID, Waiting: []string{m.ID}}
	earlier, _, err := requests.Get(tx, r.key())
	switch {
	case err != nil:
		return false, err
	case time.Now().After(earlier.Until):
		access, err := rights.Access(tx, bot, place.Chat)
		return true, errors.Join(err, a.post(tx, bot, r, access.Owner))
	case earlier.Denied:
		return false, nil
	}
	if !earlier.Reminded {
		err = a.Outbox.Post(tx, place, outbox.Message{Text: ownerAsked.With(maxWaiting).In(bot.Lang), Quote: m.ID})
	}
	earlier.Reminded, earlier.Waiting = true, append(earlier.Waiting, m.ID)
	if len(earlier.Waiting) > maxWaiting {
		err = errors.Join(err, inbox.Decide(tx, place.App, earlier.Waiting[0], false))
		earlier.Waiting = earlier.Waiting[1:]
	}
	return true, errors.Join(err, requests.Put(tx, r.key(), earlier))
}

// post shows the owner the card. mention is the owner's id, or "" if they asked for the card themselves.
func (a access) post(tx *store.Tx, bot config.Bot, r request, mention string) error {
	earlier, found, err := requests.Get(tx, r.key())
	if found && !earlier.Denied {
		err = a.Outbox.RetireCard(tx, earlier.cardKey(), texts.CardReplaced)
		if time.Now().Before(earlier.Until) {
			r.Waiting = earlier.Waiting
		}
	}
	action := card.Action{Name: grantButton}.With(argWho, r.Who.ID).With(argMessage, r.Message)
	buttons := []card.Button{{Label: grantHere.In(bot.Lang), Style: card.Primary, Action: action.With(argWhere, here)}, {Label: grantForADay.In(bot.Lang), Action: action.With(argWhere, hereForADay)}}
	question := card.Text(grantQuestion.With(nameOf(r.Who)).In(bot.Lang))
	if mention == "" {
		buttons = append(buttons, card.Button{Label: grantAnywhere.In(bot.Lang), Action: action.With(argWhere, rights.Anywhere)})
	} else {
		question = card.Mention(grantRequest.With(nameOf(r.Who)).In(bot.Lang), mention)
	}
	buttons = append(buttons, card.Button{Label: grantDeny.In(bot.Lang), Style: card.Danger, Action: action})
	c := card.Card{Title: grantTitle.In(bot.Lang), Color: card.Orange}
	terms := caution(bot)
	if bot.GrantDurationMs > 0 {
		terms = texts.Lines.With(lastsFor.With(float64(bot.GrantDurationMs)/float64(time.Hour.Milliseconds())), terms)
	}
	if messages := r.limit(bot).Messages; messages > 0 {
		terms = texts.Lines.With(limitedTo.With(messages), terms)
	}
	c.Add(question, card.Note(terms.In(bot.Lang)), card.Buttons(buttons...))
	r.Until = time.Now().Add(pendingFor)
	return errors.Join(err, requests.Put(tx, r.key(), r), a.Outbox.SetCard(tx, r.cardKey(), r.Place, c))
}

func (a access) decide(_ context.Context, call *command.Call) (outcome texts.Text, err error) {
	err = call.Commit(func(tx *store.Tx) error {
		r, found, err := requests.Get(tx, requestKey(call.Bot.AppID, call.Click.Chat, call.Action.Args[argWho]))
		if err != nil {
			return err
		}
		if !found || r.Denied || r.Message != call.Action.Args[argMessage] {
			return texts.CardOutOfDate
		}
		color, limit := card.Green, r.limit(call.Bot)
		switch call.Action.Args[argWhere] {
		case hereForADay:
			limit.Until = time.Now().Add(24 * time.Hour).UnixMilli()
			fallthrough
		case here:
			outcome, err = within(grantedHere.With(nameOf(r.Who)), limit, call.Bot), a.allow(tx, call.Bot, r, r.Place.Chat, limit)
		case rights.Anywhere:
			outcome, err = within(grantedAnywhere.With(nameOf(r.Who)), limit, call.Bot), a.allow(tx, call.Bot, r, rights.Anywhere, limit)
		default:
			r.Denied, r.Until, color = true, time.Now().Add(afterDenial), card.Grey
			outcome, err = grantDenied.With(nameOf(r.Who)), requests.Put(tx, r.key(), r)
		}
		call.Deed.Subject = nameOf(r.Who) + " " + r.Who.ID + " " + call.Action.Args[argWhere]
		if r.Denied {
			call.Deed.Action = "grant denied"
		}
		for _, id := range r.Waiting {
			err = errors.Join(err, inbox.Decide(tx, r.Place.App, id, !r.Denied))
		}
		decided := card.Card{Title: call.Say(grantTitle), Color: color, Body: []card.Element{card.Text(call.Say(outcome))}}
		return errors.Join(err, a.Outbox.FinishCard(tx, r.cardKey(), r.Place, decided))
	})
	return outcome, err
}

// within adds a grant's limit to a text about it.
func within(text texts.Text, limit rights.Limit, bot config.Bot) texts.Text {
	if limit.Messages > 0 {
		text = texts.Lines.With(text, limitedTo.With(limit.Messages))
	}
	if limit.Until > 0 {
		text = texts.Lines.With(text, endsAt.With(time.UnixMilli(limit.Until).In(cmp.Or(bot.Zone, time.UTC)).Format("2006-01-02 15:04 MST")))
	}
	return text
}

func (a access) allow(tx *store.Tx, bot config.Bot, r request, where string, limit rights.Limit) error {
	welcome := outbox.Text(texts.Lines.With(within(grantWelcome.With(nameOf(r.Who)), limit, bot), caution(bot)).In(bot.Lang))
	if !r.Who.Bot { // a mention would make that bot start a turn
		welcome.Mentions = []card.Person{{OpenID: r.Who.ID, Name: nameOf(r.Who)}}
	}
	return errors.Join(
		rights.Give(tx, bot, rights.Grant{Where: where, Who: r.Who.ID}, limit), requests.Delete(tx, r.key()), a.Outbox.Post(tx, r.Place, welcome),
	)
}

// prune drops the requests that nobody can answer any more.
func prune(tx *store.Tx, now time.Time) error {
	return requests.DeleteFunc(tx, "", func(_ string, r request) bool { return now.After(r.Until) })
}
