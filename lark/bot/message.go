package bot

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/inbox"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/audit"
)

// strangerWait is how long a message waits for a failing lookup that might show its sender to be an operator or one of our bots.
const strangerWait = 5 * time.Minute

// staleAfter is the age at which a message may have been edited since its event.
const staleAfter = 3 * time.Second

// errEdited means that a delivery must begin again, with the message as it is now.
var errEdited = errors.New("the message has been edited")

// delivery is one message on its way from the inbox to whatever comes of it.
type delivery struct {
	command.Call
	bot       *bot
	item      *inbox.Item
	sent      lark.Message // as Feishu gave it
	decision  route.Decision
	colleague bool // the sender is another of our bots
	follows   bool // it joins the topic of the attachments before it
	halted    bool // known once commit has begun
	committed bool

	heard []string // the words of the voice messages in its prompt
}

// handle fails only if nothing could be stored or decided, and is then called again.
func (b *bot) handle(ctx context.Context, item *inbox.Item) error {
	for m := item.Message; ; {
		d := &delivery{bot: b, item: item, sent: m, Call: command.Call{Bot: b.settings(), Self: b.identity(), Client: b.Client, Table: b.set.Table, Message: m}}
		d.Commit = d.commit
		if err := d.run(ctx); !errors.Is(err, errEdited) {
			return err
		}
		m = d.sent
	}
}

func (d *delivery) run(ctx context.Context) error {
	b := d.bot
	var reply texts.Text
	var undecided error
	err := supervise.Guard(func() (err error) {
		if undecided = d.decide(ctx); undecided == nil {
			reply, err = d.act(ctx)
		}
		return err
	})
	if undecided != nil || ctx.Err() != nil || errors.Is(err, inbox.ErrGone) || errors.Is(err, errEdited) {
		return errors.Join(undecided, err, ctx.Err())
	}
	if err != nil {
		reply, d.Deed = b.explain(err), audit.Deed{}
	}
	if d.committed && reply == (texts.Text{}) && d.Deed.Action == "" {
		return nil
	}
	err = d.commit(func(tx *store.Tx) error { return d.say(tx, reply) })
	if err != nil && d.committed { // the work is done, and must not be repeated for the sake of its reply
		b.log.Error("cannot store a reply", "error", err)
		return nil
	}
	return err
}

// refresh reads a message that has waited again, and fails if it has been edited or recalled meanwhile.
func (d *delivery) refresh(ctx context.Context) error {
	if time.Since(d.sent.Created) < staleAfter {
		return nil
	}
	now, changed := d.bot.latest(ctx, d.sent, digest(d.sent), rereadWait)
	if !changed {
		return ctx.Err()
	}
	d.sent = now // if it was recalled, it will be ignored
	return errEdited
}

// explain puts a handler's error into words for the sender.
func (b *bot) explain(err error) texts.Text {
	if refusal, ok := errors.AsType[texts.Text](err); ok {
		return refusal
	}
	b.log.Error("a request failed", "error", err)
	return texts.RequestFailed.With(lark.Explain(err))
}

func (d *delivery) say(tx *store.Tx, text texts.Text) error {
	if text == (texts.Text{}) || d.Place.App == "" {
		return nil
	}
	return d.bot.set.Outbox.Post(tx, d.Place, outbox.Message{Text: d.Say(text), Quote: d.Message.ID})
}

// commit runs fn and, the first time, takes the message out of the inbox with it.
func (d *delivery) commit(fn func(*store.Tx) error) error {
	b := d.bot
	err := b.set.DB.Update(func(tx *store.Tx) (err error) {
		if !d.committed {
			if d.halted, err = d.item.Halted(tx); err != nil {
				return err
			}
			err = errors.Join(d.item.Done(tx), contacts.NotePeers(tx, b.app, d.Message), b.endCard(tx, fetchKey(b.app, d.Message.ID), texts.FetchEnded))
			if d.decision.Verdict == route.Run && d.Place.In == d.Message.ID { // the command has opened that topic for the bot
				err = errors.Join(err, topic.NoteFold(tx, topic.Fold{Place: d.Place, Host: !d.Sender.Bot}))
			}
		}
		if err != nil {
			return err
		}
		return errors.Join(fn(tx), recordDeed(tx, &d.Call, audit.Chat))
	})
	d.committed = d.committed || err == nil
	return err
}

// route finds out what the message is, and whether its sender may.
func (d *delivery) route(ctx context.Context) (event route.Event, facts route.Facts, err error) {
	b := d.bot
	facts = route.Facts{Bot: d.Bot, Self: d.Self, Rules: b.set.Table.Rules()}
	if d.Message, facts.Colleague, err = b.recognize(ctx, d.Message); err != nil {
		return event, facts, err
	}
	d.Body, d.Sender, d.Direct = d.Message.Body(d.Bot.Lang), d.Message.Sender, d.Message.Direct
	var lookupErr error
	if !rights.Operates(b.set.DB, d.Bot, d.Sender.ID) {
		lookupErr = b.operators.settle(ctx)
	}
	err = b.set.DB.View(func(tx *store.Tx) (err error) {
		if lookupErr != nil && rights.AllKnown(tx, d.Bot) {
			lookupErr = nil
		}
		if facts.Access, err = rights.AccessOf(tx, d.Bot, d.Message.Chat, d.Sender.ID); err == nil {
			err = b.placeFacts(tx, d.Message, &facts)
		}
		return err
	})
	if err != nil {
		return event, facts, err
	}
	d.colleague, d.Guest = facts.Colleague, !facts.Access.Operates(d.Sender.ID)
	event = route.Event{Message: d.Message, Body: d.Body}
	for d.decision = route.Decide(event, facts); d.decision.Verdict == route.LookUp || d.decision.Verdict == route.Recheck; {
		chat, asked := b.set.chats.Get(ctx, b.Client, d.Message.Chat, d.decision.Verdict == route.Recheck)
		facts.Chat, facts.Fresh = &chat, asked
		d.decision = route.Decide(event, facts)
	}
	turnedAway := d.decision.Verdict == route.Stranger || d.decision.Verdict == route.Request
	if turnedAway && lark.Retryable(lookupErr) && time.Since(d.Message.Created) < strangerWait {
		return event, facts, lookupErr
	}
	return event, facts, nil
}

func (d *delivery) decide(ctx context.Context) error {
	b := d.bot
	event, facts, err := d.route(ctx)
	if err != nil || d.decision.Anchor == "" {
		return err
	}
	if err := b.set.DB.View(d.joinAttachments); err != nil {
		return err
	}
	if err := d.locate(ctx); err != nil {
		return err
	}
	// Whom a command concerns depends on the session that it has just been routed to.
	if command, _ := b.set.Table.Command(d.decision.Rule); command.Concerns != nil {
		facts.Concerned = command.Concerns(&d.Call)
		d.decision = route.Decide(event, facts)
	}
	return nil
}

// locate fills in the place, its session and the sender's name.
func (d *delivery) locate(ctx context.Context) error {
	m := &d.Message
	d.Place = outbox.Place{App: d.bot.app, Chat: m.Chat}
	if d.decision.Anchor != m.Chat {
		d.Place.Root, d.Place.Thread = d.decision.Anchor, m.Thread
	}
	if d.decision.In != "" {
		d.Place.In, d.Place.Thread = d.decision.In, m.Thread
	}
	if d.follows {
		d.Place.Thread = ""
	}
	// The text that belongs to attachments must stay behind them.
	if d.Place.Root == m.ID && (!m.Direct || !onlyAttachments(*m, d.Body)) {
		d.item.OpensTopic()
	}
	if !m.Sender.Bot && m.Sender.Name == "" {
		m.Sender.Name = d.bot.names.of(ctx, d.Client, m.Sender.ID)
	}
	d.Sender = m.Sender
	return d.bot.set.DB.View(d.findSession)
}

func (d *delivery) findSession(tx *store.Tx) (err error) {
	if d.Session, err = topic.SessionAt(tx, d.Place); errors.Is(err, session.ErrNotFound) {
		return nil
	}
	return err
}

func (d *delivery) act(ctx context.Context) (reply texts.Text, err error) {
	if take := d.overhear(); take != nil {
		return reply, d.commit(take)
	}
	switch d.decision.Verdict {
	case route.Ignore, route.LookUp, route.Recheck:
		return reply, nil
	case route.Stranger, route.Request:
		return reply, d.turnAway()
	case route.Refuse:
		if halted, err := d.haltAhead(); halted || err != nil {
			return reply, err
		}
		return d.decision.Why, nil
	case route.Run, route.Pass, route.Prompt:
	}
	if age := time.Since(d.Message.Created); age > tooOld && !d.item.Confirmed && !d.item.Begun {
		return reply, d.park(age)
	}
	if d.decision.Verdict != route.Run {
		return reply, d.submit(ctx)
	}
	return d.command(ctx)
}

// overhear offers a message that is not addressed to the bot to the features that listen in groups.
func (d *delivery) overhear() (take func(*store.Tx) error) {
	m, verdict := d.Message, d.decision.Verdict
	if verdict != route.Ignore && verdict != route.Prompt || m.Direct || m.Root != "" || m.Deleted ||
		m.Sender.ID == d.Self.ID || m.Sender.ID == d.bot.app || d.Body.Names(d.Self.ID, d.bot.app) {
		return nil
	}
	for _, parts := range d.bot.set.Parts {
		if parts.Overhear != nil && take == nil {
			take = parts.Overhear(d.Bot, m, d.colleague)
		}
	}
	return take
}

func (d *delivery) turnAway() error {
	d.bot.log.Info("ignored a sender who may not talk", "open_id", d.Sender.ID, "chat", d.Message.Chat)
	if d.decision.Verdict == route.Stranger || d.Table.AskOwner == nil {
		return nil
	}
	return d.commit(func(tx *store.Tx) error {
		waits, err := d.Table.AskOwner(tx, d.Bot, d.Place, d.Message)
		if err != nil || !waits {
			return err
		}
		return d.item.Park(tx)
	})
}

func (d *delivery) command(ctx context.Context) (reply texts.Text, err error) {
	defer d.bot.watcher.wake() // it may have changed who may talk
	command, _ := d.Table.Command(d.decision.Rule)
	if command.AtMostOnce && d.item.Begun {
		return texts.CommandCutOff.With(command.Name), nil
	}
	if d.item.Confirmed {
		err = d.refresh(ctx)
	}
	if err == nil && !command.Halts {
		err = d.bot.rereadBeforePick(ctx, func(place outbox.Place) bool { return place.Anchor() == d.Place.Anchor() })
	}
	if err != nil {
		return reply, err
	}
	halted, err := d.haltAhead()
	if err == nil && command.AtMostOnce {
		err = d.item.Begin()
	}
	if err != nil {
		return reply, err
	}
	if err := d.bot.set.Topics.FaceNow(d.Session.ID, d.Place); err != nil {
		return reply, err
	}
	d.Args, d.Deed = d.decision.Text, deedOf(command.Name, command.Right)
	reply, err = command.Run(ctx, &d.Call)
	if halted && (errors.Is(err, texts.NoSessionHere) || errors.Is(err, texts.NothingRunning)) {
		return texts.Text{}, nil
	}
	return reply, err
}
