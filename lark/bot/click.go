package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/audit"
)

// doubleClick is how long after it has worked the same click is still taken for a repeat.
const doubleClick = 3 * time.Second

// Click answers within ackWait. Work that takes longer goes on, and reports in a message.
func (b *bot) Click(click lark.Click) lark.Toast {
	defer b.set.Outbox.Hold(click.Card)()
	type outcome struct {
		text   texts.Text
		failed bool
	}
	call := &command.Call{
		Bot: b.settings(), Self: b.identity(), Client: b.Client, Table: b.set.Table, Sender: click.Operator, Click: click,
		Place: outbox.Place{App: b.app, Chat: click.Chat, Root: click.Card},
	}
	call.Commit = func(fn func(*store.Tx) error) error {
		return b.set.DB.UpdateFirst(func(tx *store.Tx) error { return errors.Join(fn(tx), recordDeed(tx, call, audit.Card)) })
	}
	lang, answered, late := call.Bot.Lang, make(chan outcome), make(chan struct{})
	b.spawn(func(ctx context.Context) {
		var result outcome
		if err := supervise.Guard(func() (err error) { result.text, err = b.press(ctx, call); return err }); err != nil {
			result = outcome{b.explain(err), true}
		}
		select {
		case answered <- result:
		case <-late:
			b.followUp(call.Place, result.text)
		}
	})
	select {
	case result := <-answered:
		return lark.Toast{Text: result.text.In(lang), Failed: result.failed}
	case <-time.After(ackWait):
		close(late)
		return lark.Toast{Text: texts.ClickUnderWay.In(lang)}
	}
}

func (b *bot) followUp(place outbox.Place, text texts.Text) {
	if text == (texts.Text{}) {
		return
	}
	if err := b.set.DB.Update(func(tx *store.Tx) error { return b.set.Outbox.Say(tx, place, text) }); err != nil {
		b.log.Error("cannot store the result of a click", "error", err)
	}
}

func (b *bot) press(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	if click := &call.Click; click.Name != "" && len(click.Value) <= len("null") { // some clients send only a submit button's name
		if click.Value, err = b.Client.ButtonValue(ctx, click.Card, click.Name); err != nil {
			return reply, err
		}
	}
	_ = json.Unmarshal(call.Click.Value, &call.Action) // a value that is not ours names no button
	button, known := b.set.Table.Button(call.Action.Name)
	if !known {
		return reply, texts.CardOutOfDate
	}
	facts := route.Facts{Bot: call.Bot, Self: call.Self, Rules: b.set.Table.Rules()}
	var former []outbox.Place
	err = b.set.DB.View(func(tx *store.Tx) (err error) {
		call.Direct = contacts.IsDirect(tx, b.app, call.Click.Chat)
		if former, err = topic.FormerPlaces(tx, call.Action.Session); err != nil {
			return err
		}
		facts.Access, err = rights.AccessOf(tx, call.Bot, call.Click.Chat, call.Sender.ID)
		return errors.Join(err, locateClick(tx, call))
	})
	if err != nil {
		return reply, err
	}
	call.Guest = !facts.Access.Operates(call.Sender.ID)
	if button.Concerns != nil {
		facts.Concerned = button.Concerns(call)
	}
	event := route.Event{Button: button.Name, Message: lark.Message{Sender: call.Sender, Chat: call.Click.Chat, Direct: call.Direct}}
	if decision := route.Decide(event, facts); decision.Verdict != route.Run {
		b.log.Info("refused a click", "button", button.Name, "open_id", call.Sender.ID)
		return reply, decision.Why
	}
	if call.Session.Status == session.Closed && !button.Closed {
		return reply, texts.CardOutOfDate
	}
	if button.Answers && call.Guest && !call.Session.Confined && !call.Bot.TrustGuests {
		return reply, texts.GuestCannotAnswer
	}
	if err := refuseLeftBehind(ctx, call, former); err != nil {
		return reply, err
	}
	release, first := b.clicks.claim(clickKey(button, call))
	if !first {
		return texts.ClickRepeated, nil
	}
	worked := false
	defer func() { release(worked) }()
	call.Sender.Name = b.names.of(ctx, b.Client, call.Sender.ID)
	defer b.watcher.wake() // it may have changed what waits, or who may talk
	if err := errors.Join(b.beforeClick(ctx, call), b.set.Topics.FaceNow(call.Session.ID, call.Place)); err != nil {
		return reply, err
	}
	call.Deed = deedOf(button.Name, button.Right)
	reply, err = button.Run(ctx, call)
	if worked = err == nil; worked && call.Deed.Action != "" {
		if err := call.Commit(func(*store.Tx) error { return nil }); err != nil {
			b.log.Error("cannot record a click", "error", err)
		}
	}
	return reply, err
}

// locateClick finds the session that the card was made for, even if its topic has a newer one by now.
func locateClick(tx *store.Tx, call *command.Call) (err error) {
	if call.Action.Session == "" {
		return nil
	}
	call.Session, err = session.Get(tx, call.Action.Session)
	if errors.Is(err, session.ErrNotFound) {
		return texts.CardOutOfDate
	}
	place, placed, placeErr := topic.PlaceOf(tx, call.Action.Session)
	switch {
	case !placed:
	case place.App != call.Bot.AppID:
		return texts.CardOutOfDate
	default:
		if in := outbox.PostedIn(tx, call.Click.Card); place.Root == "" && place.Chat == call.Click.Chat && in != place.In {
			place.In, place.Thread = in, ""
		}
		call.Place = place
	}
	return errors.Join(err, placeErr)
}

// refuseLeftBehind refuses a click on a card that stands in a place which its session has left.
// A click names only its chat, so Feishu is asked for the card's topic.
func refuseLeftBehind(ctx context.Context, call *command.Call, former []outbox.Place) error {
	former = slices.DeleteFunc(former, func(place outbox.Place) bool { return place.Chat != call.Click.Chat })
	switch {
	case len(former) == 0:
		return nil
	case call.Click.Chat != call.Place.Chat && !call.Direct: // a DM also holds the cards of write links
		return texts.CardLeftBehind
	}
	clicked, err := call.Client.Get(ctx, call.Click.Card)
	if err != nil {
		return err
	}
	for _, place := range former {
		// The replies in a topic that was opened on a quote may name another root, so the thread's id comes first.
		if place.Thread != "" && place.Thread == clicked.Thread || place.Thread == "" && place.Root == clicked.Topic() {
			return texts.CardLeftBehind
		}
	}
	return nil
}

func clickKey(button command.Button, call *command.Call) string {
	if button.Repeatable {
		return call.Click.Event + call.Click.Card
	}
	return fmt.Sprint(call.Click.Card, call.Action, call.Click.Option, call.Click.Form)
}

// clicks remembers recent clicks, so that a double click acts once.
type clicks struct {
	mu    sync.Mutex
	ended map[string]time.Time // zero while it runs
}

func (c *clicks) claim(key string) (release func(worked bool), first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.ended, func(_ string, at time.Time) bool { return !at.IsZero() && time.Since(at) > doubleClick })
	if _, repeat := c.ended[key]; repeat {
		return nil, false
	}
	if c.ended == nil {
		c.ended = map[string]time.Time{}
	}
	c.ended[key] = time.Time{}
	return func(worked bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.ended[key] = time.Now(); !worked {
			delete(c.ended, key)
		}
	}, true
}
