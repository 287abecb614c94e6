// Package bot runs the bots of an installation. Each holds its app's
// connection, stores what arrives, asks package route what to do about it, and
// hands it to a session or to a row of the command table.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/inbox"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal"
)

// Config is what the bots share.
type Config struct {
	DB          *store.DB
	Bots        *config.Live
	Table       *command.Table
	Desk        *topic.Desk
	Outbox      *outbox.Outbox
	Attachments string // a directory
	// Do gives a session a command, and returns once its effect is on disk.
	Do func(ctx context.Context, id string, command session.Command) error
	// AskOwner posts the card on which the owner decides whether the sender of m may talk.
	// It reports whether m is to be parked for that decision.
	AskOwner func(tx *store.Tx, bot config.Bot, place outbox.Place, m lark.Message) (bool, error)
	// Changed hears that a bot's connection came or went. It must not block.
	Changed func(app string)
	Log     *slog.Logger
}

// Set is all the bots. One that fails does so alone, and says why in its Status.
type Set struct {
	Config
	chats   contacts.ChatCache
	changed chan struct{}
	held    supervise.Queue[held]
	orders  supervise.Queue[[]order]

	mu   sync.Mutex // never held across a transaction: Client is called inside them
	bots map[string]*bot
}

// NewSet returns the configured bots, which can make calls at once and listen while Run runs.
func NewSet(config Config) *Set {
	s := &Set{Config: config, changed: make(chan struct{}, 1)}
	s.held = supervise.Queue[held]{DB: s.DB, Bucket: holds, Do: s.sendHeld, Log: s.Log}
	s.orders = supervise.Queue[[]order]{DB: s.DB, Bucket: orders, Do: s.tell, Log: s.Log}
	s.Reload()
	return s
}

// Reload follows a change of the configuration. Only new credentials or a new address cost a bot its connection.
func (s *Set) Reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := map[string]*bot{}
	for _, settings := range s.Bots.Current().Bots {
		b := s.bots[settings.AppID]
		if b == nil || b.login != loginOf(settings) {
			b = newBot(s, settings)
		}
		b.operators.follow(settings)
		b.watcher.wake()
		next[settings.AppID] = b
	}
	s.bots = next
	terminal.Nudge(s.changed)
}

// Run keeps every bot connected until ctx ends.
func (s *Set) Run(ctx context.Context) error {
	errands := supervise.NewGroup(ctx, s.Log)
	errands.Go("held attachments", s.held.Run)
	errands.Go("recalls and edits", s.orders.Run)
	s.connect(ctx)
	errands.Wait()
	return nil
}

func (s *Set) connect(ctx context.Context) {
	running := map[*bot]func(){}
	defer func() {
		for _, stop := range running {
			stop()
		}
	}()
	for {
		s.mu.Lock()
		wanted := s.bots
		s.mu.Unlock()
		for b, stop := range running { // first, so that no app ever has two connections
			if wanted[b.app] != b {
				stop()
				delete(running, b)
			}
		}
		for _, b := range wanted {
			if running[b] == nil {
				running[b] = b.start(ctx)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		}
	}
}

func (s *Set) bot(app string) *bot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bots[app]
}

// Client returns a bot's client. It may be called inside a transaction.
func (s *Set) Client(app string) (*lark.Client, bool) {
	if b := s.bot(app); b != nil {
		return b.client, true
	}
	return nil, false
}

// Self returns a bot in its own app's eyes, if that is known. It may be called inside a transaction.
func (s *Set) Self(app string) lark.Person {
	if b := s.bot(app); b != nil {
		return b.identity()
	}
	return lark.Person{}
}

// Prune drops what the bots have stored about messages, chats and peers that are long past.
func Prune(db *store.DB, now time.Time) error {
	return errors.Join(inbox.Prune(db, now), db.Update(func(tx *store.Tx) error {
		return errors.Join(contacts.PruneChats(tx, now), contacts.PrunePeers(tx, now), topic.Prune(tx, now), topic.PruneMerged(tx, now),
			sequels.DeleteFunc(tx, "", func(_ string, s sequel) bool { return now.Sub(s.Until) > inbox.Memory }))
	}))
}
