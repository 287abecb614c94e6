package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal"
)

// How long a message must have been failing before the status warns of it, before a server's
// error is answered with plainer forms, and before a mere notice may go in its place.
const (
	stuckAfter   = time.Minute
	plainerAfter = 2 * time.Minute
	noticeAfter  = time.Hour
)

// A lane is the goroutine that serves one place's queue.
type lane struct {
	woken chan struct{} // something was added since it last looked
	clear chan struct{} // closed once card updates need not wait: it is done, or stuck
	yield func()
	// Guarded by Outbox.mu.
	stuck   error
	allSent chan struct{} // closed while only the last message's record is left, and then cards need not wait either
}

func (o *Outbox) wakeLane(name string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if l := o.lanes[name]; l != nil {
		if terminal.Nudge(l.woken); isClosed(l.allSent) {
			l.allSent = make(chan struct{})
		}
	} else if o.spawn != nil {
		l = &lane{woken: make(chan struct{}, 1), clear: make(chan struct{}), allSent: make(chan struct{})}
		l.yield = sync.OnceFunc(func() { close(l.clear) })
		o.lanes[name] = l
		o.spawn(func(ctx context.Context) { o.serveLane(ctx, name, l) })
	}
}

func (o *Outbox) serveLane(ctx context.Context, name string, l *lane) {
	defer l.yield()
	pauses := retryPauses()
	var failingKey string // the entry that has failed ever since
	var since time.Time
	for ctx.Err() == nil {
		terminal.Unnudge(l.woken)
		d, err := o.head(name)
		if err == nil && d.key == "" {
			if o.retireLane(name, l) {
				return
			}
			continue
		}
		if d.key != failingKey {
			failingKey, since = d.key, o.now()
		}
		// The outbox renders whatever a model wrote, and a panic over one such text must cost only that text.
		if d.failingFor = o.now().Sub(since); err == nil {
			err = supervise.Guard(func() error { return o.advance(ctx, d) })
		}
		if cause := err; errors.Is(cause, supervise.ErrPanic) {
			d.Since = o.now() // this skips lookBack, which may be what panicked
			err = supervise.Guard(func() error { return o.makePlainer(ctx, d, cause) })
		}
		if ctx.Err() != nil {
			return
		}
		if o.noteTrouble(l, d, err); err == nil {
			pauses.Reset()
			continue
		}
		l.yield()
		o.log.Warn("a message is not delivered yet", "to", store.SplitKey(name), "error", err)
		if _, banned := scopeOf(d.Place, err); banned {
			failingKey = "" // a ban is not the message's fault, so its time does not count
		}
		o.awaitRetry(ctx, d.Place, err, &pauses, l.woken)
	}
}

// noteTrouble records for Stuck how an attempt ended.
func (o *Outbox) noteTrouble(l *lane, d *delivery, err error) {
	if _, banned := scopeOf(d.Place, err); !banned && d.failingFor < stuckAfter {
		err = nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	l.stuck = err
}

func (o *Outbox) retireLane(name string, l *lane) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(l.woken) > 0 {
		return false
	}
	delete(o.lanes, name)
	return true
}

// A delivery is the entry at the head of a queue, with what is known of its place.
type delivery struct {
	key string
	entry
	known      placeRecord
	bot        Bot
	failingFor time.Duration
}

// head returns a delivery without a key if the queue is empty.
func (o *Outbox) head(name string) (*delivery, error) {
	d := &delivery{}
	return d, o.config.DB.View(func(tx *store.Tx) error {
		return queue.Each(tx, store.Key(name, ""), func(key string, e entry) (err error) {
			d.key, d.entry = key, e
			d.known, _, err = placeRecords.Get(tx, name)
			return cmp.Or(err, store.ErrStop)
		})
	})
}

// advance takes one step: d is delivered, made plainer, or given up. An error means "try again later".
func (o *Outbox) advance(ctx context.Context, d *delivery) (err error) {
	if o.now().Sub(d.Queued) > giveUpAfter {
		return o.settle(ctx, d, lark.Message{}, ErrExpired)
	}
	if d.Fallback.Form == asNotice && d.known.Noticed == d.Batch {
		return o.settle(ctx, d, lark.Message{}, errors.New("another part of it was refused too"))
	}
	if d.bot, err = o.bot(d.Place.App); err != nil {
		return err
	}
	// Feishu forgets a uuid after an hour. If d may have been tried that long ago, look for it before sending it again.
	if now := o.now(); now.Sub(d.Since) > uuidLifetime && now.Sub(d.known.At) > uuidLifetime {
		return o.lookBack(ctx, d)
	}

	sent, err := o.send(ctx, d, d.Fallback.uuid(d.Message))
	switch {
	case err == nil:
		return o.settle(ctx, d, sent, nil)
	case serverStatus(err) != 0 && d.failingFor > plainerAfter:
		return o.tryPlainerForms(ctx, d, err)
	case temporary(err), lark.KindOf(err) == lark.NoPermission && !d.Fallback.uploads(d.Message): // an upload may need a scope of its own
		return err
	case isBadMention(err) && d.Message.MustMention:
		return o.settle(ctx, d, lark.Message{}, fmt.Errorf("%w: %w", ErrMention, err))
	}
	return o.makePlainer(ctx, d, err)
}

// makePlainer gives d, which failed with err, its next form, or gives it up if it has none left.
func (o *Outbox) makePlainer(ctx context.Context, d *delivery, err error) error {
	plainer, possible := d.Fallback.after(err, d.Message, d.forms())
	if !possible {
		return o.settle(ctx, d, lark.Message{}, err)
	}
	o.log.Warn("a message cannot go as it is, so it goes in another form", "to", d.Place.Anchor(), "form", plainer.Form, "error", err)
	d.Fallback = plainer
	if failure := queue.Save(o.config.DB, d.key, d.entry); failure != nil {
		return failure
	}
	if plainer.Form == asNotice {
		o.tellWaiter(d.key, result{err: err})
	}
	return nil
}

// tryPlainerForms is for a message on which the server keeps failing, in case its content is the cause.
// The cause may also be an outage, so nothing is stored unless a form gets through, and all share a uuid.
func (o *Outbox) tryPlainerForms(ctx context.Context, d *delivery, cause error) error {
	uuid, forms := d.Fallback.uuid(d.Message), d.forms()
	for _, form := range forms[slices.Index(forms, d.Fallback.Form)+1:] {
		if form == asNotice && d.failingFor < noticeAfter || form != asNotice && d.Fallback.Audited {
			continue
		}
		d.Fallback.Form = form
		sent, err := o.send(ctx, d, uuid)
		switch {
		case err == nil:
			o.log.Warn("Feishu kept failing on a message, so it went in another form", "to", d.Place.Anchor(), "form", form, "error", cause)
			if form == asNotice {
				o.tellWaiter(d.key, result{err: cause})
			}
			return o.settle(ctx, d, sent, nil)
		case lark.KindOf(err) == lark.Audited:
			d.Fallback.Audited = true
		case temporary(err) && serverStatus(err) == 0:
			return err
		}
	}
	return cause
}

// serverStatus returns the 5xx with which Feishu answered, or 0.
func serverStatus(err error) int {
	if failure, ok := errors.AsType[*lark.Error](err); ok && failure.Kind == lark.Transient && failure.Status >= http.StatusInternalServerError {
		return failure.Status
	}
	return 0
}

// settle takes d off its queue, as sent or as failed for good.
func (o *Outbox) settle(ctx context.Context, d *delivery, sent lark.Message, failure error) error {
	var within time.Duration
	if failure == nil && o.mayRecordLate(d) {
		within = recordWithin
	}
	err := o.record(ctx, within, nil, func(tx *store.Tx) error {
		if failure == nil {
			t := d.known
			t.Last, t.Chat, t.At = sent.ID, sent.Chat, o.now()
			if d.Place.Root != "" {
				t.Thread = cmp.Or(sent.Thread, t.Thread)
			}
			if d.Fallback.Form == asNotice {
				t.Noticed = d.Batch
			}
			if err := placeRecords.Put(tx, d.Place.lane(), t); err != nil {
				return err
			}
		}
		if failure == nil && d.OfChat && d.Message.Card != nil {
			if err := cardTopics.Put(tx, sent.ID, cardTopic{d.Place.Root, o.now()}); err != nil {
				return err
			}
		}
		if err := contacts.NoteRefusal(tx, d.Place.App, d.Place.Chat, failure); err != nil {
			return err
		}
		if errors.Is(failure, ErrGone) {
			if err := o.noteGone(tx, d); err != nil {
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
	if app := d.Place.App; failure == nil {
		o.lift(banScope{app, lark.QuotaSpent, ""}, banScope{app, lark.NoPermission, ""}, banScope{app, lark.NoPermission, d.Place.Chat})
	} else {
		o.log.Error("a message cannot be delivered", "app", app, "to", d.Place.Anchor(), "error", failure)
	}
	outcome := result{Receipt{sent.ID, sent.Chat, sent.Thread, sent.Quoted()}, failure}
	o.tellWaiter(d.key, outcome)
	o.tellWaiter(cardWaiter(d.CardKey), outcome)
	return nil
}

// How long the note that something was sent may wait for another commit. A crash meanwhile only repeats the call.
const (
	recordWithin = 500 * time.Millisecond
	// recordLastWithin is for a finished card, until that is changed again.
	recordLastWithin = 10 * time.Second
)

// record stops waiting at a signal on hurry, which may be nil.
func (o *Outbox) record(ctx context.Context, within time.Duration, hurry <-chan struct{}, note func(*store.Tx) error) error {
	if within == 0 {
		return o.config.DB.Update(note)
	}
	var listening sync.WaitGroup
	defer listening.Wait()
	patience, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	if hurry != nil {
		listening.Go(func() {
			select {
			case <-hurry:
				cancel()
			case <-patience.Done():
			}
		})
	}
	return o.config.DB.UpdateAlong(patience, note)
}

// mayRecordLate reports that nothing waits for d's record: no caller, no message behind it and no click on it. The place's cards then go on.
func (o *Outbox) mayRecordLate(d *delivery) bool {
	lane := d.Place.lane()
	queued := 0
	_ = o.config.DB.View(func(tx *store.Tx) error { queued = queue.CountUpTo(tx, store.Key(lane, ""), 2); return nil })
	o.mu.Lock()
	defer o.mu.Unlock()
	late := queued == 1 && !d.OfChat && o.waiters[d.key] == nil && o.waiters[cardWaiter(d.CardKey)] == nil
	if l := o.lanes[lane]; late && l != nil && d.CardKey == "" && len(l.woken) == 0 && !isClosed(l.allSent) {
		close(l.allSent)
	}
	return late
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (o *Outbox) noteGone(tx *store.Tx, d *delivery) (err error) {
	if tag := d.Message.Tag; tag != "" {
		err = o.Lost.Add(tx, tag, Loss{d.Place, tag})
	}
	return errors.Join(err, o.Gone.Add(tx, d.Place.lane(), d.Place))
}
