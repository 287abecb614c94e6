package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"botmux/lark"
	"botmux/store"
)

// A lane is the goroutine that serves one place's queue.
type lane struct {
	woken bool          // something was added since it last looked
	clear chan struct{} // closed once card updates need not wait: it is done, or stuck
	yield func()
}

func (o *Outbox) wakeLane(name string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if l := o.lanes[name]; l != nil {
		l.woken = true
	} else if o.spawn != nil {
		l = &lane{clear: make(chan struct{})}
		l.yield = sync.OnceFunc(func() { close(l.clear) })
		o.lanes[name] = l
		o.spawn(func(ctx context.Context) { o.serveLane(ctx, name, l) })
	}
}

func (o *Outbox) serveLane(ctx context.Context, name string, l *lane) {
	defer l.yield()
	var delay backoff
	for ctx.Err() == nil {
		d, err := o.head(name)
		if err == nil && d == nil {
			if o.retireLane(name, l) {
				return
			}
			continue
		}
		if err == nil {
			err = o.advance(ctx, d)
		}
		if err == nil {
			delay = backoff{}
		} else if ctx.Err() == nil {
			l.yield()
			o.log.Warn("a message is not delivered yet", "to", store.SplitKey(name), "error", err)
			delay.wait(ctx, err)
		}
	}
}

func (o *Outbox) retireLane(name string, l *lane) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if l.woken {
		l.woken = false
		return false
	}
	delete(o.lanes, name)
	return true
}

// A delivery is the entry at the head of a queue, with what is known of its place.
type delivery struct {
	key string
	entry
	trail trail
	bot   Bot
}

func (o *Outbox) head(name string) (d *delivery, err error) {
	err = o.config.DB.View(func(tx *store.Tx) error {
		return queue.Each(tx, store.Key(name, ""), func(key string, e entry) error {
			t, _, err := trails.Get(tx, name)
			d = &delivery{key: key, entry: e, trail: t}
			return cmp.Or(err, store.ErrStop)
		})
	})
	return d, err
}

// advance takes one step: d is delivered, made plainer, or given up. An error means "try again later".
func (o *Outbox) advance(ctx context.Context, d *delivery) (err error) {
	if o.now().Sub(d.Queued) > giveUpAfter {
		return o.settle(d, lark.Message{}, ErrExpired)
	}
	if d.Treatment.Form == asNotice && d.trail.Noticed == d.Batch {
		return o.settle(d, lark.Message{}, errors.New("another part of it was refused too"))
	}
	if d.bot, err = o.bot(d.Place.App); err != nil {
		return err
	}
	// No attempt on d was made before the message ahead of it was delivered.
	if now := o.now(); now.Sub(d.Since) > uuidLifetime && now.Sub(d.trail.At) > uuidLifetime {
		return o.lookBack(ctx, d)
	}

	sent, err := o.send(ctx, d)
	switch {
	case err == nil:
		return o.settle(d, sent, nil)
	case mayPass(err):
		return err
	case isBadMention(err) && d.Message.MustMention:
		return o.settle(d, lark.Message{}, fmt.Errorf("%w: %w", ErrMention, err))
	case errors.Is(err, ErrGone) && o.config.Gone != nil:
		o.config.Gone(ctx, d.Place)
	}
	plainer, possible := d.Treatment.after(err, d.Message, d.ladder())
	if !possible {
		return o.settle(d, lark.Message{}, err)
	}
	o.log.Warn("Feishu refused a message, so it goes in another form", "to", d.Place.Anchor(), "form", plainer.Form, "error", err)
	d.Treatment = plainer
	if failure := queue.Save(o.config.DB, d.key, d.entry); failure != nil {
		return failure
	}
	if plainer.Form == asNotice {
		o.tellWaiter(d.key, result{err: err})
	}
	return nil
}

// mayPass reports whether the same call can succeed later. A wrong secret may be mended meanwhile.
func mayPass(err error) bool { return lark.Retryable(err) || lark.KindOf(err) == lark.BadCredentials }

// settle takes d off its queue, as sent or as failed for good.
func (o *Outbox) settle(d *delivery, sent lark.Message, failure error) error {
	err := o.config.DB.Update(func(tx *store.Tx) error {
		if failure == nil {
			t := d.trail
			t.Last, t.Chat, t.At = sent.ID, sent.Chat, o.now()
			if d.Place.Root != "" {
				t.Thread = cmp.Or(sent.Thread, t.Thread)
			}
			if d.Treatment.Form == asNotice {
				t.Noticed = d.Batch
			}
			if err := trails.Put(tx, d.Place.lane(), t); err != nil {
				return err
			}
		}
		if errors.Is(failure, ErrGone) && o.config.Lost != nil {
			if err := o.config.Lost(tx, d.Place, d.Message); err != nil {
				return err
			}
		}
		if d.CardKey != "" {
			if err := o.cardCreated(tx, d, sent.ID); err != nil {
				return err
			}
		}
		return queue.Delete(tx, d.key)
	})
	if err != nil {
		return err
	}
	if failure != nil {
		o.log.Error("a message cannot be delivered", "app", d.Place.App, "to", d.Place.Anchor(), "error", failure)
	}
	o.tellWaiter(d.key, result{Receipt{sent.ID, sent.Chat, sent.Thread, sent.Quoted()}, failure})
	return nil
}
