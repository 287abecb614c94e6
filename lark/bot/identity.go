package bot

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/lark/peers"
	"botmux/lark/rights"
	"botmux/store"
)

// toldMissing holds, by app, the missing scopes that the owner was last told of.
const toldMissing = store.Bucket[string]("scopes-told")

// recollect starts from what the bot was last time, so that a restart waits for no call.
func (b *bot) recollect() {
	b.self.Store(nil) // so that a second run opens its inbox too
	var self lark.Person
	err := b.set.DB.View(func(tx *store.Tx) (err error) {
		self, err = peers.Self(tx, b.app)
		return err
	})
	if err == nil && self.ID != "" {
		b.become(self)
	}
}

// become opens the inbox the first time: until the bot knows its own id, it cannot tell who is mentioned.
func (b *bot) become(self lark.Person) {
	if b.self.Swap(&self) == nil {
		b.spawn(func(ctx context.Context) { _ = b.inbox.Run(ctx) })
	}
}

func (b *bot) identity() lark.Person {
	if self := b.self.Load(); self != nil {
		return *self
	}
	return lark.Person{}
}

func (b *bot) identify(ctx context.Context) error {
	defer b.checked.Store(true)
	self, err := b.client.Self(ctx)
	if err == nil && self.ID == "" {
		err = errors.New("the app has no bot: switch that feature on in the developer console, and publish a version")
	}
	if known := b.identity(); err == nil && (known.ID != self.ID || known.Name != self.Name) {
		err = b.set.DB.Update(func(tx *store.Tx) error { return peers.SetSelf(tx, b.app, self) })
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if b.health.warn(identifying, err); err != nil {
		return err
	}
	b.become(self)
	b.checkScopes(ctx)
	return nil
}

// checkScopes only ever warns. A missing scope to receive causes no error, just silence.
func (b *bot) checkScopes(ctx context.Context) {
	missing, err := b.client.MissingScopes(ctx)
	if ctx.Err() != nil {
		return
	}
	var names, purposes []string
	for _, scope := range missing {
		names, purposes = append(names, scope.Name), append(purposes, scope.Name+" (for "+scope.For+")")
	}
	switch {
	case err != nil:
		b.health.warn(scopes, fmt.Errorf("they could not be checked: %w", err))
	case len(missing) > 0:
		b.health.warn(scopes, fmt.Errorf("the app lacks %s; add them at %s and publish a version", strings.Join(purposes, ", "), b.client.ScopesURL()))
		_ = b.operators.settle(ctx) // it has its own warning
		if err := b.tellOwner(strings.Join(names, "\n")); err != nil {
			b.log.Warn("cannot tell the owner of the missing scopes", "error", err)
		}
	}
}

func (b *bot) tellOwner(missing string) error {
	return b.set.DB.Update(func(tx *store.Tx) error {
		access, err := rights.Access(tx, b.settings(), "")
		told, _, _ := toldMissing.Get(tx, b.app)
		if err != nil || access.Owner == "" || told == missing {
			return err
		}
		return errors.Join(
			toldMissing.Put(tx, b.app, missing),
			b.set.Outbox.Say(tx, outbox.Place{App: b.app, User: access.Owner}, texts.ScopesMissing.With(missing, b.client.ScopesURL())),
		)
	})
}
