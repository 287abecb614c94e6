package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/store"
)

// toldMissing holds, by app, the missing scopes and subscriptions that the owner was last told of.
const toldMissing = store.Bucket[string]("scopes-told")

// loadSelf restores the bot's stored identity, so that a restart need not wait for Feishu. A CLI that is launched at once is told its name.
func (b *bot) loadSelf() {
	self, err := store.Read(b.set.DB, func(tx *store.Tx) (lark.Person, error) { return contacts.Self(tx, b.app) })
	if err == nil && self.ID != "" {
		b.Self.Store(&self)
	}
}

// setSelf also starts handling messages, the first time in a run: until the bot knows its own id, it cannot tell who is mentioned.
func (b *bot) setSelf(self lark.Person) {
	if b.Self.Store(&self); !b.handling.Swap(true) {
		b.spawn(b.keepHandling)
	}
}

func (b *bot) identity() lark.Person {
	return *cmp.Or(b.Self.Load(), &lark.Person{})
}

func (b *bot) identify(ctx context.Context) error {
	defer b.checked.Store(true)
	self, err := b.Client.Self(ctx)
	if err == nil && self.ID == "" {
		err = errors.New("the app has no bot: switch that feature on in the developer console, and publish a version")
	}
	if known := b.identity(); err == nil && (known.ID != self.ID || known.Name != self.Name) {
		err = b.set.DB.Update(func(tx *store.Tx) error { return contacts.SetSelf(tx, b.app, self) })
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if b.health.warn(identifying, err); err != nil {
		return err
	}
	b.setSelf(self)
	b.checkApp(ctx)
	return nil
}

// checkApp only ever warns. A missing subscription or scope to receive causes no error, just silence.
func (b *bot) checkApp(ctx context.Context) {
	gaps, err := b.Client.Gaps(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		b.health.warn(scopes, fmt.Errorf("they could not be checked: %w", err))
		return
	}
	var notices []texts.Text
	lacks := func(subject string, missing []lark.Need, page string, notice texts.Text) {
		if len(missing) == 0 {
			return
		}
		var purposes []string
		for _, need := range missing {
			purposes = append(purposes, need.Name+" (for "+need.For+")")
		}
		link := b.Client.ConsolePage(page)
		b.health.warn(subject, fmt.Errorf("the app lacks %s; add them at %s and publish a version", strings.Join(purposes, ", "), link))
		notices = append(notices, notice.With(strings.Join(lark.Names(missing), "\n"), link))
	}
	lacks(scopes, gaps.Scopes, "auth", texts.ScopesMissing)
	lacks(subscriptions, gaps.Subscriptions, "event", texts.SubscriptionsMissing)
	if state := gaps.Publication(); state != "" {
		b.health.warn(publishing, fmt.Errorf("%s; see %s", state, b.Client.ConsolePage("version")))
	}
	if len(notices) > 0 {
		_ = b.operators.settle(ctx) // it has its own warning
		if err := b.tellOwner(strings.Join(lark.Names(slices.Concat(gaps.Scopes, gaps.Subscriptions)), "\n"), notices); err != nil {
			b.log.Warn("cannot tell the owner what the app lacks", "error", err)
		}
	}
}

func (b *bot) tellOwner(missing string, notices []texts.Text) error {
	return b.set.DB.Update(func(tx *store.Tx) error {
		access, err := rights.Access(tx, b.settings(), "")
		told, _, _ := toldMissing.Get(tx, b.app)
		if err != nil || access.Owner == "" || told == missing {
			return err
		}
		for _, notice := range notices {
			if err := b.set.Outbox.Say(tx, outbox.Place{App: b.app, User: access.Owner}, notice); err != nil {
				return err
			}
		}
		return toldMissing.Put(tx, b.app, missing)
	})
}
