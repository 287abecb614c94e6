package alerts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/session/backoff"
	"botmux/store"
	"botmux/store/config"
)

const (
	polled      = store.Bucket[time.Time]("alerts-polled")    // by app and chat: all before it has been listed
	scopesNamed = store.Bucket[string]("alerts-scopes-named") // by app: what its owner has been told is missing

	// pollOverlap covers a clock that is a little off. A poll goes back no further than pollReach, or maxPages.
	pollOverlap, pollReach = 30 * time.Second, 24 * time.Hour
	maxPages               = 10
)

// keepListening does, for each configuration in turn, what listeners need besides their events. Without any, it only waits.
func (a *alerts) keepListening(ctx context.Context) error {
	for ctx.Err() == nil {
		changed := a.Bots.Changed()
		current, cancel := context.WithCancel(ctx)
		var work sync.WaitGroup
		for _, bot := range a.Bots.Current().Bots {
			listeners := config.Of[Settings](bot).Listeners
			if len(listeners) > 0 {
				work.Go(func() { a.checkScopes(current, bot, listeners) })
			}
			for chat, l := range listeners {
				if l.on() && l.PollSeconds > 0 {
					work.Go(func() { a.keepPolling(current, bot, chat, time.Duration(l.PollSeconds)*time.Second) })
				}
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
		cancel()
		work.Wait()
	}
	return nil
}

// checkScopes tells the owner, once, if Feishu will not send what a listener waits for. That causes no error, just silence.
func (a *alerts) checkScopes(ctx context.Context, bot config.Bot, listeners map[string]Listener) {
	const settled = time.Second // by then a bot that was just added has its client and its owner
	var people, bots bool
	for _, l := range listeners {
		events := l.on() && l.PollSeconds == 0
		people, bots = people || events && l.SenderPolicy.admitsType("user"), bots || events && l.SenderPolicy.admitsType("bot")
	}
	if !people && !bots || !backoff.Sleep(ctx, settled) {
		return
	}
	client, running := a.Apps.Client(bot.AppID)
	if !running {
		return
	}
	gaps, err := client.Gaps(ctx)
	if err != nil { // the bot's own check reports that
		return
	}
	missing := strings.Join(lark.Names(gaps.ForListeners(people, bots)), ", ")
	if missing != "" {
		a.Log.Warn("a message listener will not hear everything, since the app lacks scopes", "bot", bot.Name, "scopes", missing)
	}
	err = a.DB.Update(func(tx *store.Tx) error {
		access, err := rights.Access(tx, bot, "")
		if named, _, _ := scopesNamed.Get(tx, bot.AppID); err != nil || named == missing || access.Owner == "" {
			return err
		}
		if missing != "" {
			err = a.Outbox.Say(tx, outbox.Place{App: bot.AppID, User: access.Owner}, noticeScopes.With(missing, client.ConsolePage("auth")))
		}
		return errors.Join(err, scopesNamed.Put(tx, bot.AppID, missing))
	})
	if err != nil {
		a.Log.Warn("cannot tell the owner about a listener's scopes", "error", err)
	}
}

func (a *alerts) keepPolling(ctx context.Context, bot config.Bot, chat string, every time.Duration) {
	for failing := false; ; {
		err := a.poll(ctx, bot, chat)
		if err != nil && !failing && ctx.Err() == nil {
			a.Log.Warn("cannot poll a group for its message listener", "bot", bot.Name, "chat", chat, "error", err)
		}
		if failing = err != nil; !backoff.Sleep(ctx, every) {
			return
		}
	}
}

// poll hears the bots' messages that have come since the last poll. The first only marks where to begin.
func (a *alerts) poll(ctx context.Context, bot config.Bot, chat string) error {
	key, began := store.Key(bot.AppID, chat), time.Now()
	last, found, _ := polled.Load(a.DB, key) // after damage, it begins anew
	client, running := a.Apps.Client(bot.AppID)
	if !found || began.Sub(last) > pollReach {
		return polled.Save(a.DB, key, began)
	}
	if !running {
		return nil
	}
	var messages []lark.Message
	query := lark.Query{In: chat, NewestFirst: true, Since: last.Add(-pollOverlap)}
	for range maxPages {
		page, next, err := client.List(ctx, query)
		if err != nil {
			return err
		}
		if messages, query.Page = append(messages, page...), next; next == "" {
			break
		}
	}
	slices.Reverse(messages)
	return a.DB.Update(func(tx *store.Tx) (err error) {
		self, _ := contacts.Self(tx, bot.AppID)
		for _, m := range messages {
			// People's messages come as events with the scope that listing needs too, and may be commands.
			if m.Chat = chat; !m.Sender.Bot || m.Root != "" || m.Deleted || m.Sender.ID == bot.AppID || m.Body(bot.Lang).Names(self.ID, bot.AppID) {
				continue
			}
			_, colleague := a.Bots.Bot(m.Sender.ID)
			if take := a.overhear(bot, m, colleague); take != nil {
				err = errors.Join(err, take(tx))
			}
		}
		return errors.Join(err, polled.Put(tx, key, began))
	})
}
