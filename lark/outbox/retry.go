package outbox

import (
	"context"
	"errors"
	"time"

	"botmux/lark"
	"botmux/session/backoff"
	"botmux/store"
)

const (
	firstRetry = 200 * time.Millisecond
	lastRetry  = 30 * time.Second
	firstProbe = time.Minute
	lastProbe  = time.Hour

	codeExternalGroup = 230027
)

func retryPauses() backoff.Pauses {
	return backoff.Pauses{First: firstRetry, Longest: lastRetry, Jitter: true}
}

// temporary reports whether the same call can succeed later. A wrong secret may be corrected meanwhile.
func temporary(err error) bool {
	kind := lark.KindOf(err)
	return lark.Retryable(err) || kind == lark.BadCredentials || kind == lark.QuotaSpent
}

// A ban is a spent quota or a missing permission. It lasts until a new month or an admin ends it,
// and Feishu does not say when that is. So all lanes under one ban wait together,
// and only one of them at a time tries again, which is called a probe.
type ban struct {
	lifted chan struct{}
	probe  *time.Timer
	pauses backoff.Pauses // guarded by Outbox.mu
}

// A banScope is what a ban applies to.
type banScope struct {
	app  string
	kind lark.Kind
	chat string // empty for the whole app
}

// scopeOf reports whether err, from a call about place, is a ban.
func scopeOf(place Place, err error) (scope banScope, banned bool) {
	scope = banScope{app: place.App, kind: lark.KindOf(err)}
	if lark.CodeOf(err) == codeExternalGroup {
		scope.chat = place.Chat
	}
	return scope, scope.kind == lark.QuotaSpent || scope.kind == lark.NoPermission
}

// awaitRetry waits until a call about place that failed with cause is worth repeating. A signal on more ends a wait on a ban.
func (o *Outbox) awaitRetry(ctx context.Context, place Place, cause error, pauses *backoff.Pauses, more <-chan struct{}) {
	scope, banned := scopeOf(place, cause)
	if !banned {
		pause := pauses.Next()
		if failure, ok := errors.AsType[*lark.Error](cause); ok {
			pause = max(pause, min(failure.RetryAfter, time.Minute))
		}
		backoff.Sleep(ctx, pause)
		return
	}
	o.mu.Lock()
	b := o.bans[scope]
	if b == nil {
		b = &ban{lifted: make(chan struct{}), pauses: o.probes}
		b.probe, o.bans[scope] = time.NewTimer(b.pauses.Next()), b
	}
	o.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-more:
	case <-b.lifted:
	case <-b.probe.C:
		o.mu.Lock()
		defer o.mu.Unlock()
		b.probe.Reset(b.pauses.Next())
	}
}

// lift ends the bans that a successful call has shown to be over.
func (o *Outbox) lift(scopes ...banScope) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, scope := range scopes {
		if b := o.bans[scope]; b != nil {
			close(b.lifted)
			delete(o.bans, scope)
		}
	}
}

// Stuck returns how many of a bot's messages wait behind a ban or a lasting failure, and one of the causes.
func (o *Outbox) Stuck(app string) (messages int, cause error) {
	var names []string
	o.mu.Lock()
	for name, l := range o.lanes {
		if l.stuck != nil && store.SplitKey(name)[0] == app {
			names, cause = append(names, name), l.stuck
		}
	}
	o.mu.Unlock()
	_ = o.config.DB.View(func(tx *store.Tx) error { // it fails only once the database is closed
		for _, name := range names {
			messages += len(queue.Keys(tx, store.Key(name, "")))
		}
		return nil
	})
	return messages, cause
}
