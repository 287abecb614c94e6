package bot

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/inbox"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// ackWait is the most that an event's handler waits for anything. Feishu allows 3 seconds.
const ackWait = 2 * time.Second

// catchUpWait is the most that new messages wait, after a reconnect, for those that were missed.
const catchUpWait = 3 * time.Second

type login struct{ secret, url string }

func loginOf(settings config.Bot) login { return login{settings.AppSecret, settings.BaseURL()} }

// bot is one app. It is its connection's [lark.Handler].
type bot struct {
	contacts.App
	set   *Set
	app   string
	login login
	log   *slog.Logger
	inbox *inbox.Inbox

	health    *health
	operators *operators
	names     names
	clicks    clicks
	watcher   watcher

	identifying, catchingUp, budgeting chore
	checked                            atomic.Bool // identify has run
	// gaps counts the times that events may have been missed. It equals filled once a catch-up has covered them all.
	gaps, filled atomic.Int64
	linked       atomic.Bool

	// spawn runs work for as long as the bot does, and is waited for.
	spawn    func(work func(context.Context))
	handling atomic.Bool // this run has begun to handle messages
}

func newBot(s *Set, settings config.Bot) *bot {
	b := &bot{
		set: s, app: settings.AppID, login: loginOf(settings), log: s.Log.With("bot", settings.Name),
		identifying: newChore(), catchingUp: newChore(), budgeting: newChore(), watcher: watcher{woken: make(chan struct{}, 1)},
	}
	b.health = newHealth(s.DB, b.app, b.log)
	b.Client = lark.NewClient(lark.Config{AppID: b.app, Secret: b.login.secret, BaseURL: b.login.url, Log: b.log, OnCall: b.called})
	b.operators = &operators{db: s.DB, client: b.Client, health: b.health, chore: newChore(), changed: b.watcher.wake}
	b.loadSelf()
	return b
}

// settings are the bot's as of now. For a bot that has just been removed they allow nobody anything.
func (b *bot) settings() config.Bot {
	settings, _ := b.set.Bots.Bot(b.app)
	settings.AppID = b.app
	return settings
}

func (b *bot) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var all sync.WaitGroup
	b.spawn = func(work func(context.Context)) { all.Go(func() { work(ctx) }) }
	b.spawn(func(ctx context.Context) {
		if retry(ctx, nil, b.open) {
			b.listen(ctx)
		}
	})
	return func() {
		cancel()
		all.Wait()
	}
}

func (b *bot) open(context.Context) (err error) {
	if err = noteFirstStart(b.set.DB, b.app, time.Now()); err == nil {
		b.inbox, err = inbox.Open(inbox.Config{
			App: b.app, DB: b.set.DB, Log: b.log, Lane: b.lane, Folds: b.folds,
			Command: func(m lark.Message) bool { return b.commandOf(m).Name != "" },
		})
	}
	if err != nil {
		b.health.link(err)
	}
	return err
}

func (b *bot) listen(ctx context.Context) {
	b.gaps.Add(1)
	b.inbox.Pause(catchUpWait) // the last run may have stored a message and died before the one ahead of it
	if b.handling.Store(false); b.Self.Load() != nil {
		b.setSelf(*b.Self.Load())
	}
	b.identifying.ask()
	b.set.Outbox.NoteCalls(b.app, b.health.status().Calls) // before the first card
	b.spawn(func(ctx context.Context) { b.identifying.run(ctx, b.identify) })
	b.spawn(func(ctx context.Context) { b.catchingUp.run(ctx, paced(b.catchUp)) })
	b.spawn(func(ctx context.Context) { b.budgeting.run(ctx, b.reviewBudget) })
	b.spawn(b.operators.run)
	b.spawn(b.health.run)
	b.spawn(b.keepWatch)
	_ = b.Client.Listen(ctx, b) // it ends only with ctx
}

// lane names the inbox queue of a message: its topic if the message itself tells that, or else its chat.
func (b *bot) lane(m lark.Message) string {
	switch {
	case m.Topic() != "":
		return m.Topic()
	case m.Thread != "" && !m.Direct, route.OpensTopic(m): // a text in a DM may belong to the file before it
		return m.ID
	}
	return m.Chat
}

// folds reports whether the reply mode sends a message to the session of its whole group, as far as is known without a call.
func (b *bot) folds(m lark.Message) bool {
	if m.Direct || b.set.chats.HasTopics(m.Chat) {
		return false
	}
	facts := route.Facts{Bot: b.settings()}
	_ = b.set.DB.View(func(tx *store.Tx) error { return b.placeFacts(tx, m, &facts) }) // its handler meets the same error, and reports it
	return facts.Folds(m)
}

// placeFacts fills in what is known of a message's topic and chat.
func (b *bot) placeFacts(tx *store.Tx, m lark.Message, facts *route.Facts) (err error) {
	var standing topic.Standing
	facts.Topic, standing, err = topic.Of(tx, b.app, m)
	facts.Ours, facts.Apart = standing.Host, standing.Apart
	facts.Chosen, facts.ChatSession = topic.ChosenMode(tx, b.app, m.Chat), topic.Occupied(tx, outbox.Place{App: b.app, Chat: m.Chat})
	return err
}

func (b *bot) commandOf(m lark.Message) command.Command {
	command, _ := b.set.Table.Command(route.CommandOf(m, route.Facts{Bot: b.settings(), Self: b.identity(), Rules: b.set.Table.Rules()}))
	return command
}

// store puts a message in the inbox, from which keepHandling takes it when its turn has come.
func (b *bot) store(m lark.Message) error {
	err := b.inbox.Add(m, func(tx *store.Tx) error { return b.note(tx, m) })
	if b.health.warn(storing, err); err == nil && b.commandOf(m).Urgent {
		time.AfterFunc(inbox.Patience, func() { b.hurry(m) })
	}
	return err
}

// hurry lets an urgent command pass a slow message, unless the session is idle: a /stop is then meant for that message.
func (b *bot) hurry(m lark.Message) {
	var info session.Info
	anchor := b.lane(m)
	if b.folds(m) {
		anchor = m.Chat
	}
	_ = b.set.DB.View(func(tx *store.Tx) (err error) { // after an error it keeps its place
		info, err = topic.SessionAt(tx, outbox.Place{App: b.app, Root: anchor})
		return err
	})
	if info.Status.Busy() {
		b.inbox.Overtake(m.ID)
	}
}

func (b *bot) keepHandling(ctx context.Context) {
	for item := range b.inbox.Due(ctx) {
		b.spawn(func(ctx context.Context) { item.Settle(ctx, b.handle) })
	}
}

// Message stores a message. If that fails, as on a full disk, it is not acknowledged.
func (b *bot) Message(m lark.Message) error {
	if !b.linked.Load() {
		b.inbox.Pause(catchUpWait) // an event can overtake the news that the link is up
	}
	err := b.store(m)
	if err != nil {
		b.gaps.Add(1)
		b.catchingUp.ask()
	}
	return err
}

func (b *bot) note(tx *store.Tx, m lark.Message) error {
	if b.filled.Load() == b.gaps.Load() {
		if err := noteHeard(tx, b.app, m.Created); err != nil {
			return err
		}
	}
	return contacts.NoteChat(tx, b.app, m)
}

// Link starts a catch-up whenever the connection comes up.
func (b *bot) Link(down error) {
	b.health.link(down)
	b.set.Events.Publish(api.BotChanged, b.app)
	if down != nil {
		b.gaps.Add(1)
		b.linked.Store(false)
		return
	}
	b.inbox.Pause(catchUpWait)
	b.linked.Store(true)
	b.identifying.hurry()
	b.operators.hurry()
	b.catchingUp.ask()
}

func (b *bot) catchUp(ctx context.Context) error {
	defer b.inbox.Pause(0)
	gaps, began := b.gaps.Load(), time.Now()
	found, err := findMissed(ctx, b.set.DB, b.Client, began)
	for _, m := range found.Messages {
		if err := b.store(m); err != nil {
			return err
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		b.health.warn(backfilling, err)
		return err
	case found.Denied != nil:
		b.health.warn(backfilling, fmt.Errorf("groups need the scope im:message.group_msg: %w", found.Denied))
	case found.CutShort:
		b.health.warn(backfilling, fmt.Errorf("it stopped at %d calls, before the least active topics", maxSearchCalls))
	default:
		b.health.warn(backfilling, nil)
	}
	if err := b.findReturns(ctx); err != nil {
		b.log.Warn("cannot ask which groups the bot is in again", "error", err)
	}
	if err := b.set.DB.Update(func(tx *store.Tx) error { return noteHeard(tx, b.app, began) }); err != nil {
		return err
	}
	b.filled.Store(gaps)
	return nil
}
