package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/session/backoff"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal"
)

// yieldAtMost is how long a card's update waits for the messages of its place.
const yieldAtMost = 2 * time.Second

// A liveCard is what is kept in memory about a postedCard. At most one goroutine serves
// it, so at most one update is in flight.
type liveCard struct {
	// Guarded by Outbox.mu.
	frame   func() card.Card // newer than any stored state
	serving bool
	wake    chan struct{}

	// The goroutine's own.
	shown    string    // the digest of what Feishu has; empty if unknown
	written  time.Time // when the last update ended
	frames   int       // how many have cost a call
	fallback fallback  // kept from frame to frame, so that a refused form does not cost a call each time
	refused  string    // the message that refused a frame for good; it gets none until a stored state lands
	renewed  bool      // a new card has taken over, and no update of it has landed yet
}

// wakeCard announces a frame, or with nil a stored state, which outdates any frame.
func (o *Outbox) wakeCard(key string, frame func() card.Card) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.spawn == nil {
		return
	}
	if o.cards[key] == nil {
		o.cards[key] = &liveCard{wake: make(chan struct{}, 1)}
	}
	o.cards[key].frame = frame
	o.kick(key, o.cards[key])
}

// resumeCard goes on with whatever waited for the card to be created.
func (o *Outbox) resumeCard(key string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if live := o.cards[key]; live != nil && o.spawn != nil {
		o.kick(key, live)
	}
}

func (o *Outbox) kick(key string, live *liveCard) {
	terminal.Nudge(live.wake)
	if !live.serving {
		live.serving = true
		o.spawn(func(ctx context.Context) { o.serveCard(ctx, key, live) })
	}
}

// cardState is a keyed card at one moment.
type cardState struct {
	key string
	postedCard
	stored *update
	frame  func() card.Card
}

func (s cardState) over() bool { return s.Final || s.Lost || s.Created.IsZero() }

func (o *Outbox) readCard(key string, live *liveCard) (s cardState, err error) {
	terminal.Unnudge(live.wake)
	s.key = key
	err = o.config.DB.View(func(tx *store.Tx) error {
		state, pending, err := updates.Get(tx, key)
		if err != nil {
			return err
		}
		if pending {
			s.stored = &state
		}
		s.postedCard, _, err = posted.Get(tx, key)
		return err
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	if !s.over() && (live.refused == "" || live.refused != s.MessageID) {
		s.frame = live.frame
	}
	return s, err
}

func (o *Outbox) serveCard(ctx context.Context, key string, live *liveCard) {
	pauses := retryPauses()
	for ctx.Err() == nil {
		s, err := o.readCard(key, live)
		if err == nil && (s.unsent() || s.stored == nil && s.frame == nil) {
			if o.retireCard(s, live) {
				return
			}
			continue
		}
		if err == nil && !o.awaitTurn(ctx, s, live) {
			continue
		}
		if err == nil {
			err = supervise.Guard(func() error { return o.updateCard(ctx, s, live) })
		}
		if errors.Is(err, supervise.ErrPanic) {
			err = o.recordOutcome(ctx, s, live, err)
		}
		if err == nil {
			pauses.Reset()
		} else if ctx.Err() == nil {
			o.log.Warn("a card is not updated yet", "card", key, "error", err)
			o.awaitRetry(ctx, s.Place, err, &pauses, nil)
		}
	}
}

// retireCard ends the goroutine unless more has come. What it knows is kept while the card may still get frames.
func (o *Outbox) retireCard(s cardState, live *liveCard) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(live.wake) > 0 {
		return false
	}
	live.serving = false
	if s.stored == nil && s.over() {
		delete(o.cards, s.key)
	}
	return true
}

// awaitTurn reports whether s may be written now. If not, it has waited, and the state must be read again.
func (o *Outbox) awaitTurn(ctx context.Context, s cardState, live *liveCard) bool {
	wait := time.Until(live.written.Add(updateGap))
	if s.stored == nil {
		last := cmp.Or(live.written, s.Written)
		pace := o.pace(last.Sub(s.Created), live.frames)
		if o.Thrift(s.Place.App) != Lively {
			pace *= slowdown
		}
		wait = min(time.Until(last.Add(pace)), time.Minute)
	}
	o.mu.Lock()
	l := o.lanes[s.Place.lane()]
	var allSent chan struct{}
	if l != nil {
		allSent = l.allSent
	}
	if o.held[s.MessageID] > 0 {
		wait = max(wait, updateGap/2)
	}
	o.mu.Unlock()
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-live.wake:
		case <-ctx.Done():
		}
		return false
	}
	if l != nil {
		select {
		case <-l.clear:
		case <-allSent:
		case <-time.After(yieldAtMost):
		case <-ctx.Done():
		}
	}
	return true
}

// updateCard writes the stored state if there is one, or else the frame. An error means "try again later".
func (o *Outbox) updateCard(ctx context.Context, s cardState, live *liveCard) error {
	if s.stored == nil {
		return o.showFrame(ctx, s, live)
	}
	var failure error
	if !s.Lost && o.now().Sub(s.Written) < keepFor {
		live.fallback.Form, live.fallback.Audited = asWritten, false
		if failure = o.write(ctx, s, live, s.stored.Card); failure != nil && (temporary(failure) || lark.KindOf(failure) == "") {
			return failure
		}
	}
	return o.recordOutcome(ctx, s, live, failure)
}

func (o *Outbox) showFrame(ctx context.Context, s cardState, live *liveCard) error {
	o.mu.Lock()
	draw := live.frame
	live.frame = nil
	o.mu.Unlock()
	if draw == nil || o.Thrift(s.Place.App) == AnswersOnly {
		return nil
	}
	if live.written.IsZero() {
		live.shown = s.Digest
	}
	frame, before := draw(), live.shown
	failure := o.write(ctx, s, live, &frame)
	if failure == nil {
		if live.shown != before {
			live.frames++
		}
		return nil
	}
	if lark.KindOf(failure) == lark.CardExpired && !live.renewed {
		live.renewed = true // if the new card is refused too, a third would fare no better
		return o.renewCard(s.key, frame)
	}
	if !temporary(failure) && lark.KindOf(failure) != "" {
		live.refused = s.MessageID
	}
	if !temporary(failure) {
		return o.recordOutcome(ctx, s, live, failure)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if live.frame == nil && len(live.wake) == 0 {
		live.frame = draw
	}
	return failure
}

// renewCard posts c as a new card, which takes over from one that can no longer be updated.
func (o *Outbox) renewCard(key string, c card.Card) error {
	return o.config.DB.Update(func(tx *store.Tx) error {
		p, _, err := posted.Get(tx, key)
		if err != nil || updates.Has(tx, key) { // a stored state is newer, and will make its own
			return err
		}
		return o.postCard(tx, key, p, Card(c))
	})
}

// write shows c, as plainly as it takes, unless it shows already. A nil c withdraws the card.
func (o *Outbox) write(ctx context.Context, s cardState, live *liveCard, c *card.Card) error {
	bot, err := o.bot(s.Place.App)
	if err != nil {
		return err
	}
	if c == nil {
		return bot.Client.Delete(ctx, s.MessageID)
	}
	for {
		plain := live.fallback.card(*c, bot.Lang).JSON()
		wanted := digestOf(plain)
		if wanted == live.shown {
			return nil
		}
		err := bot.Client.Patch(ctx, s.MessageID, plain)
		live.shown, live.written = "", time.Now()
		if err == nil {
			live.shown, live.refused, live.renewed = wanted, "", false
			o.lift(banScope{app: s.Place.App, kind: lark.QuotaSpent})
			return nil
		}
		plainer, possible := live.fallback.after(err, Message{Card: c}, cardForms())
		if !possible {
			return err
		}
		live.fallback = plainer
		backoff.Sleep(ctx, updateGap)
	}
}

// recordOutcome notes that s has landed, or has failed for good.
func (o *Outbox) recordOutcome(ctx context.Context, s cardState, live *liveCard, failure error) error {
	kind := lark.KindOf(failure)
	if failure != nil {
		o.log.Warn("a card cannot be updated", "card", s.key, "error", failure)
	}
	if s.stored == nil && kind != lark.TargetGone {
		return nil
	}
	within := recordWithin
	var changed chan struct{}
	if failure != nil {
		within = 0
	} else if s.Final {
		within, changed = o.recordLast, live.wake // the state is read again in any case
	}
	return o.record(ctx, within, changed, func(tx *store.Tx) error {
		p, _, err := posted.Get(tx, s.key)
		if err != nil {
			return err
		}
		if s.stored != nil && p.Digest == s.stored.Digest {
			if err := updates.Delete(tx, s.key); err != nil {
				return err
			}
			if kind == lark.CardExpired && s.stored.Card != nil {
				return o.postCard(tx, s.key, p, Card(*s.stored.Card))
			}
			if errors.Is(failure, supervise.ErrPanic) {
				if err := o.Say(tx, p.Place, texts.OutboxBroken); err != nil {
					return err
				}
			}
		}
		p.Written = o.now()
		p.Lost = p.Lost || kind == lark.TargetGone || s.stored != nil && s.stored.Card == nil
		return posted.Put(tx, s.key, p)
	})
}
