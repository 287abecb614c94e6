// Package outbox delivers what botmux has to say to Feishu, once. A message is
// stored in its caller's transaction, with the uuid that every attempt will use.
//
// Each place has a queue of its own, served in order by a goroutine that lives
// only while the queue holds something, so a stuck topic holds up no other and
// an idle one costs nothing. Cards that change are updated beside the queue, and yield to it.
package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/session/backoff"
	"botmux/session/supervise"
	"botmux/store"
)

// Errors of Send, besides those of package lark.
var (
	ErrPending = errors.New("the message is stored and will be delivered, but Feishu has not taken it yet")
	ErrGone    = errors.New("the topic no longer exists")
	ErrMention = errors.New("Feishu does not know an open_id that the message mentions")
	ErrExpired = errors.New("the message could not be delivered for five weeks")
)

// Bot is what the outbox needs of a bot.
type Bot struct {
	Client *lark.Client
	Lang   texts.Lang
	Budget int // of calls a month; 0 is none
}

// Config is what an Outbox works with.
type Config struct {
	DB *store.DB
	// Bot finds a bot by its app id, also inside a transaction. Messages wait for one that is not there.
	Bot func(app string) (Bot, bool)
	Log *slog.Logger
}

// Outbox is the one way out for all bots. It is safe for concurrent use.
type Outbox struct {
	// Gone lists the topics that turned out to be deleted, and Lost the tagged messages that were dropped for that reason.
	// Package topic runs the first queue, and the feature that tags its messages runs the second.
	Gone supervise.Queue[Place]
	Lost supervise.Queue[Loss]

	config     Config
	log        *slog.Logger
	now        func() time.Time
	pace       func(age time.Duration, shown int) time.Duration
	recordLast time.Duration
	render     func(fallback, context.Context, Bot, Message) (lark.Outgoing, error)
	probes     backoff.Pauses // between two attempts under a ban
	chats      chatLimit
	calls      sync.Map // app -> monthsCalls

	workers sync.WaitGroup
	mu      sync.Mutex
	spawn   func(work func(context.Context)) // nil unless Run runs
	lanes   map[string]*lane
	cards   map[string]*liveCard
	bans    map[banScope]*ban
	waiters map[string]chan<- result // by entry key
	held    map[string]int           // clicks being answered, by message id
}

// Loss is a message with a Tag whose topic was gone.
type Loss struct {
	Place Place  `json:"place"`
	Tag   string `json:"tag"`
}

type result struct {
	receipt Receipt
	err     error
}

// New returns an Outbox. It stores at once, and delivers while Run runs.
func New(config Config) *Outbox {
	return &Outbox{
		Gone:   supervise.Queue[Place]{DB: config.DB, Bucket: "outbox-gone", Log: cmp.Or(config.Log, slog.Default())},
		Lost:   supervise.Queue[Loss]{DB: config.DB, Bucket: "outbox-lost", Log: cmp.Or(config.Log, slog.Default())},
		config: config, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), now: time.Now, pace: framePace, recordLast: recordLastWithin, render: fallback.outgoing,
		probes: backoff.Pauses{First: firstProbe, Longest: lastProbe}, bans: map[banScope]*ban{},
		lanes: map[string]*lane{}, cards: map[string]*liveCard{}, waiters: map[string]chan<- result{}, held: map[string]int{},
	}
}

// Run delivers what is stored, and what comes, until ctx ends. What is left is delivered by the next Run.
func (o *Outbox) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	crew := supervise.NewCrew(ctx)
	o.setSpawn(func(work func(context.Context)) {
		o.workers.Add(1)
		crew.Go(func() { defer o.workers.Done(); work(ctx) })
	})
	defer func() {
		cancel()
		o.setSpawn(nil)
		o.workers.Wait()
		o.mu.Lock()
		defer o.mu.Unlock()
		clear(o.lanes)
		clear(o.cards)
		clear(o.bans)
	}()

	err := o.config.DB.View(func(tx *store.Tx) error {
		var lanes []string
		for _, key := range queue.Keys(tx, "") {
			lanes = append(lanes, store.Key(store.SplitKey(key)[:2]...))
		}
		for _, name := range slices.Compact(lanes) { // once each: a second wake looks like a new message, for which a banned lane retries at once
			o.wakeLane(name)
		}
		for _, key := range updates.Keys(tx, "") {
			o.wakeCard(key, nil)
		}
		return nil
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (o *Outbox) setSpawn(spawn func(func(context.Context))) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.spawn = spawn
}

// Post stores messages for place. They follow all that was posted there before.
func (o *Outbox) Post(tx *store.Tx, place Place, messages ...Message) error {
	_, err := o.enqueue(tx, place, "", messages)
	return err
}

// Say posts a phrase in the bot's language.
func (o *Outbox) Say(tx *store.Tx, place Place, text texts.Text) error {
	bot, _ := o.config.Bot(place.App)
	return o.Post(tx, place, Text(text.In(bot.Lang)))
}

// Send posts messages and waits until all are settled. It returns the first
// one's receipt, and the first failure. If ctx ends before that, the error is
// ErrPending and the delivery goes on. It must not be called inside a transaction.
func (o *Outbox) Send(ctx context.Context, place Place, messages ...Message) (Receipt, error) {
	results := make(chan result, len(messages))
	var keys []string
	defer func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		for _, key := range keys {
			if o.waiters[key] == results {
				delete(o.waiters, key)
			}
		}
	}()
	err := o.config.DB.Update(func(tx *store.Tx) (err error) {
		keys, err = o.enqueue(tx, place, "", messages)
		o.mu.Lock()
		defer o.mu.Unlock()
		for _, key := range keys {
			o.waiters[key] = results
		}
		return err
	})
	if err != nil {
		return Receipt{}, err
	}

	var first result
	for range messages {
		select {
		case r := <-results:
			first = result{cmp.Or(first.receipt, r.receipt), cmp.Or(first.err, r.err)}
		case <-ctx.Done():
			return first.receipt, cmp.Or(first.err, fmt.Errorf("%w: %w", ErrPending, ctx.Err()))
		}
	}
	return first.receipt, first.err
}

func (o *Outbox) enqueue(tx *store.Tx, place Place, cardKey string, messages []Message) (keys []string, err error) {
	if place.App == "" || place.Anchor() == "" {
		return nil, fmt.Errorf("outbox: %+v names no bot or no conversation", place)
	}
	batch := uuid.NewString()
	for i, message := range messages {
		sequence, err := queue.Sequence(tx)
		if err != nil {
			return nil, err
		}
		message.UUID = cmp.Or(message.UUID, fmt.Sprintf("%s-%d", batch, i))
		key, now := store.Key(place.lane(), sequence), o.now()
		e := entry{Place: place.Shown(), OfChat: place.In != "", Message: message, CardKey: cardKey, Batch: batch, Queued: now, Since: now}
		if err := queue.Put(tx, key, e); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	tx.OnCommit(func() { o.wakeLane(place.lane()) })
	return keys, nil
}

func (o *Outbox) tellWaiter(key string, r result) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if waiter, waits := o.waiters[key]; waits {
		delete(o.waiters, key)
		waiter <- r
	}
}

func (o *Outbox) bot(app string) (Bot, error) {
	bot, found := o.config.Bot(app)
	if !found {
		return bot, fmt.Errorf("the bot %s is not running", app)
	}
	return bot, nil
}
