// Package inbox stores a bot's messages from their arrival until each has been handled.
//
// A message is on disk when Add returns, and is taken in only once. A lane is the queue of one
// topic or chat. Its messages are handled one at a time: the topic's opener, and then the oldest.
// Only an urgent command, or a command behind a download, may overtake. Lanes never wait
// for each other. Nothing is dropped: a message whose handler fails is tried again, and so
// is any left by a crash.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"time"

	"botmux/lark"
	"botmux/session/backoff"
	"botmux/store"
	"botmux/terminal"
)

const (
	// hold delays each message, since events are read concurrently and an earlier one may be just behind it.
	hold = 10 * time.Millisecond
	// Patience is how long a command waits behind a slow message before it may overtake.
	Patience   = time.Second
	firstRetry = 200 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// Config is what an Inbox needs. Its functions are called outside any transaction, and must be quick.
type Config struct {
	App string
	DB  *store.DB
	Log *slog.Logger
	// Lane names a message's lane: its topic's opener, or its chat while its topic is not known.
	Lane func(lark.Message) string
	// Folds, if set, reports whether a message waits in its chat's lane whatever Lane says, as all that go to one session must.
	Folds func(lark.Message) bool
	// Command reports whether a message is a command, which need not wait for a download.
	Command func(lark.Message) bool
}

// Inbox is safe for concurrent use.
type Inbox struct {
	config Config

	mu      sync.Mutex
	taking  bool    // Due is being ranged over
	due     []*Item // for Due to hand out
	more    chan struct{}
	lanes   map[string]*lane
	pending map[string]*Item // by message id, until handled
	resume  time.Time        // no message is begun before it
}

type lane struct {
	waiting []*Item
	busy    *Item
	passing *Item // a command that runs while a download holds the lane up
}

// Item is a message on its way through the Inbox.
type Item struct {
	entry
	inbox   *Inbox
	lane    string
	own     string // the lane that Config.Lane names
	folded  bool   // it waits in its chat's lane, and so may the replies to it
	due     time.Time
	written chan struct{} // closed once stored is known
	stored  bool
	err     error

	isCommand func() bool
	cancel    func() // set while it is being fetched
	slow      bool   // its download has taken longer than Patience
}

// Open returns the app's inbox, with what an earlier run left in it.
func Open(config Config) (*Inbox, error) {
	in := &Inbox{config: config, more: make(chan struct{}, 1), lanes: map[string]*lane{}, pending: map[string]*Item{}}
	left, err := store.Read(config.DB, func(tx *store.Tx) ([]entry, error) { return entries.Values(tx, store.Key(config.App, "")) })
	for _, e := range left {
		_ = in.admit(e, func() error { return nil })
	}
	return in, err
}

// Due yields each message when its turn has come, until ctx ends. The caller must call
// Settle on each, in a goroutine of its own. Until Due runs, messages are only stored.
func (in *Inbox) Due(ctx context.Context) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		in.mu.Lock()
		in.taking = true
		for name := range in.lanes {
			in.advance(name)
		}
		in.mu.Unlock()
		for {
			select {
			case <-ctx.Done():
				return
			case <-in.more:
			}
			in.mu.Lock()
			due := in.due
			in.due = nil
			in.mu.Unlock()
			for _, item := range due {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// start hands an item out. in.mu is held.
func (in *Inbox) start(item *Item) {
	in.due = append(in.due, item)
	terminal.Nudge(in.more)
}

// Pause begins no message for d from now, so that older ones can still be added ahead of it. Zero ends a pause.
func (in *Inbox) Pause(d time.Duration) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.resume = time.Now().Add(d)
	for name := range in.lanes {
		in.advance(name)
	}
}

// Add stores a message, unless it has been seen. After an error it must not be acknowledged.
// also runs in the same transaction.
func (in *Inbox) Add(m lark.Message, also func(*store.Tx) error) error {
	if m.Created.IsZero() {
		m.Created = time.Now()
	}
	if m.Arrived.IsZero() {
		m.Arrived = time.Now()
	}
	err := in.admit(entry{Message: m}, func() error {
		return in.config.DB.UpdateFirst(func(tx *store.Tx) error { return in.store(tx, m, also) })
	})
	if errors.Is(err, errSeen) {
		return nil
	}
	return err
}

// admit puts the entry in its lane before it calls write, so that a slow disk cannot change the order.
func (in *Inbox) admit(e entry, write func() error) error {
	item := &Item{entry: e, inbox: in, own: in.config.Lane(e.Message), written: make(chan struct{})}
	item.folded = in.config.Folds != nil && in.config.Folds(e.Message)
	item.isCommand = sync.OnceValue(func() bool { return in.config.Command(e.Message) })
	if item.own != e.Message.ID || item.folded { // nothing can come before an opener
		item.due = time.Now().Add(hold)
	}
	if twin := in.enqueue(item); twin != nil {
		<-twin.written
		return twin.err
	}
	item.err = write()
	close(item.written)

	in.mu.Lock()
	defer in.mu.Unlock()
	if item.stored = item.err == nil; item.stored {
		in.advance(item.lane)
	} else {
		in.remove(item)
	}
	return item.err
}

func (in *Inbox) enqueue(item *Item) (twin *Item) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if twin := in.pending[item.Message.ID]; twin != nil {
		return twin
	}
	in.pending[item.Message.ID] = item
	in.chooseLane(item)
	if in.lanes[item.lane] == nil {
		in.lanes[item.lane] = &lane{}
	}
	l := in.lanes[item.lane]
	at := len(l.waiting)
	for at > 0 && item.before(l.waiting[at-1]) {
		at--
	}
	l.waiting = slices.Insert(l.waiting, at, item)
	return nil
}

// chooseLane keeps the waiting messages of one topic in one lane, even if Folds has changed its answer between them. in.mu is held.
func (in *Inbox) chooseLane(item *Item) {
	chat, opener := item.Message.Chat, in.pending[item.own]
	sameTopic := func(other *Item) bool { return other != nil && other.own == item.own }
	switch l := in.lanes[chat]; {
	case item.own == chat:
	case in.lanes[item.own] != nil, opener != nil && opener != item && !opener.folded:
		item.folded = false
	case l != nil && (sameTopic(l.busy) || slices.ContainsFunc(l.waiting, sameTopic)):
		item.folded = true
	}
	if item.lane = item.own; item.folded {
		item.lane = chat
	}
}

// Lane names the lane that the item waits in.
func (item *Item) Lane() string { return item.lane }

func (item *Item) before(other *Item) bool {
	if item.Message.ID == item.lane || other.Message.ID == item.lane {
		return item.Message.ID == item.lane
	}
	return cmp.Or(item.Message.Created.Compare(other.Message.Created), item.Message.Arrived.Compare(other.Message.Arrived)) < 0
}

// advance starts the lane's next item if it may. in.mu is held.
func (in *Inbox) advance(name string) {
	l := in.lanes[name]
	if l == nil {
		return
	}
	if in.pass(name); l.busy != nil || l.passing != nil {
		return
	}
	if len(l.waiting) == 0 {
		delete(in.lanes, name)
		return
	}
	next, opener := l.waiting[0], in.pending[name]
	if !in.taking || !next.stored || opener != nil && opener.lane != name {
		return
	}
	if wait := max(time.Until(next.due), time.Until(in.resume)); wait > 0 {
		time.AfterFunc(wait, func() {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.advance(name)
		})
		return
	}
	l.busy, l.waiting = next, l.waiting[1:]
	in.start(next)
}

// Overtake hands out a message at once, if it still waits in its lane.
func (in *Inbox) Overtake(id string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if item := in.pending[id]; in.taking && item != nil && in.lanes[item.lane] != nil && slices.Contains(in.lanes[item.lane].waiting, item) {
		in.lanes[item.lane].drop(item)
		in.start(item)
	}
}

func (l *lane) drop(item *Item) {
	l.waiting = slices.DeleteFunc(l.waiting, func(other *Item) bool { return other == item })
}

// vacate takes an item out of its lane. in.mu is held.
func (in *Inbox) vacate(item *Item) {
	l := in.lanes[item.lane]
	switch {
	case l == nil:
	case l.busy == item:
		l.busy = nil
	case l.passing == item:
		l.passing = nil
	case !item.stored:
		l.drop(item)
	}
	in.advance(item.lane)
}

// remove forgets an item. in.mu is held.
func (in *Inbox) remove(item *Item) {
	delete(in.pending, item.Message.ID)
	in.vacate(item)
	in.advance(item.Message.ID)
}

// OpensTopic says that the message has a topic of its own, so that the rest of
// its chat need not wait for it. The replies in that topic still do.
func (item *Item) OpensTopic() {
	item.inbox.mu.Lock()
	defer item.inbox.mu.Unlock()
	if item.lane != item.Message.ID && !item.folded {
		item.inbox.vacate(item)
	}
}

// Settle calls handle until it has committed the Item's Done, and then lets the lane go on.
func (item *Item) Settle(ctx context.Context, handle func(context.Context, *Item) error) {
	in := item.inbox
	pauses := backoff.Pauses{First: firstRetry, Longest: lastRetry}
	for {
		err := handle(ctx, item)
		if ctx.Err() != nil {
			return
		}
		if err == nil || errors.Is(err, ErrGone) {
			break
		}
		in.config.Log.Error("a message could not be handled, and will be tried again", "message", item.Message.ID, "error", err)
		if !backoff.Sleep(ctx, pauses.Next()) {
			return
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.remove(item)
}
