package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"botmux/lark"
	"botmux/lark/rights"
	"botmux/store"
	"botmux/store/config"
)

const (
	resolveWait = 5 * time.Second
	// resolvePause keeps messages from causing a lookup each while some entry cannot be resolved.
	resolvePause = 10 * time.Second
)

// operators keeps the ids behind a bot's allowedUsers up to date.
type operators struct {
	chore
	db      *store.DB
	client  *lark.Client
	health  *health
	wanted  atomic.Pointer[config.Bot]
	heard   atomic.Pointer[config.Bot] // the last settings about which Feishu has answered
	changed func()

	mu      sync.Mutex // held during a lookup
	tried   *config.Bot
	triedAt time.Time
	err     error
}

func (o *operators) follow(settings config.Bot) {
	o.wanted.Store(&settings)
	o.ask()
}

func (o *operators) run(ctx context.Context) {
	o.chore.run(ctx, func(ctx context.Context) error { return o.resolve(ctx, 0) })
}

// answered reports whether Feishu has answered for the current allowedUsers. An entry without an id then names nobody.
func (o *operators) answered() bool { return o.heard.Load() == o.wanted.Load() }

// settle gives allowedUsers a chance to be resolved before somebody is taken for a stranger.
func (o *operators) settle(ctx context.Context) error { return o.resolve(ctx, resolvePause) }

func (o *operators) resolve(ctx context.Context, pause time.Duration) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	wanted := o.wanted.Load()
	if o.tried == wanted && (o.err == nil || time.Since(o.triedAt) < pause) {
		return o.err
	}
	lookup, cancel := context.WithTimeout(ctx, resolveWait)
	defer cancel()
	unresolved, err := rights.Resolve(lookup, o.db, o.client, *wanted)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !lark.Retryable(err) {
		o.heard.Store(wanted)
	}
	o.changed()
	switch entries := strings.Join(unresolved, ", "); {
	case err != nil:
		err = fmt.Errorf("cannot look up %s (%s): %w", entries, o.meanwhile(*wanted, unresolved), err)
	case len(unresolved) > 0:
		err = fmt.Errorf("the app finds nobody by %s (%s); check the spelling and who may use the app; "+
			"a company mailbox cannot be looked up: give a mobile number or an open_id", entries, o.meanwhile(*wanted, unresolved))
	}
	o.tried, o.triedAt, o.err = wanted, time.Now(), err
	if !slices.ContainsFunc(wanted.AllowedUsers, func(entry string) bool { return entry != rights.Everyone }) {
		o.health.warn(resolving, errNoOperator)
	} else {
		o.health.warn(resolving, err)
	}
	return err
}

// meanwhile says what each entry that was not found stands for now.
func (o *operators) meanwhile(settings config.Bot, unresolved []string) string {
	var effects []string
	_ = o.db.View(func(tx *store.Tx) error { // it only adds to a warning
		for _, entry := range unresolved {
			if id, _ := rights.StandsFor(tx, settings, entry); id != "" {
				effects = append(effects, fmt.Sprintf("for %s, the id found earlier stays in use: %s", entry, id))
			} else {
				effects = append(effects, entry+" lets nobody in")
			}
		}
		return nil
	})
	return strings.Join(effects, "; ")
}
