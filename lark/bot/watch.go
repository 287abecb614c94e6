package bot

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal"
)

// Feishu documents no event for an edit, so a message that waits is read again. Each
// reading spends the monthly quota, so they thin out, and are only for the front of a queue.
const (
	firstReading = 2 * time.Second
	frontOfQueue = 5
	// clickWait bounds a reading during a click, which must be answered within ackWait.
	clickWait = time.Second
	// editPatience is short because the next reading tries again.
	editPatience = 10 * time.Second

	quickReview = time.Second
	slowReview  = time.Minute
)

// A watch follows a message from the inbox until a turn takes it up: it may be edited, or its sender may lose the right to talk.
type watch struct {
	Message   lark.Message `json:"message"` // without its content
	Digest    string       `json:"digest"`  // of its content, to notice an edit
	Title     string       `json:"title"`
	Place     outbox.Place `json:"place"`
	Colleague bool         `json:"colleague,omitempty"`
	Command   bool         `json:"command,omitempty"` // it is passed to the CLI as a command
	Since     time.Time    `json:"since"`
	novelty
}

const watches = store.Bucket[watch]("bot-watches") // by app, anchor and message

func watchKey(place outbox.Place, message string) string { return store.Key(topic.Key(place), message) }

func (w watch) key() string { return watchKey(w.Place, w.Message.ID) }

// digest is the same for a message from an event and from a call, whose contents differ in form.
func digest(m lark.Message) string {
	body := m.Body(texts.En)
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, body.Text, body.Resources)))
}

// watcher holds the signals for a bot's keepWatch.
type watcher struct {
	woken chan struct{}
	hints sync.Map // the messages that an event has called edited
}

// wake is for whatever may have changed what waits, or who may talk.
func (w *watcher) wake() { terminal.Nudge(w.woken) }

// Edited has the message read again at once. The event itself is only a hint.
func (b *bot) Edited(message string) error {
	b.watcher.hints.Store(message, true)
	b.watcher.wake()
	return nil
}

// keepWatch reviews the watches for as long as the bot runs. It costs nothing while no message waits.
func (b *bot) keepWatch(ctx context.Context) {
	read := map[string]time.Time{}
	pauses := backoff.Pauses{First: quickReview, Longest: slowReview}
	for ctx.Err() == nil {
		var left, queued bool
		var over []string
		err := supervise.Guard(func() (err error) {
			left, queued, over, err = b.review(ctx, read)
			return errors.Join(err, b.inbox.Resume())
		})
		if err != nil && ctx.Err() == nil {
			b.log.Warn("cannot look after the messages that wait", "error", err)
		} else if queued {
			pauses.Reset()
		}
		var next <-chan time.Time
		if left || err != nil {
			next = time.After(pauses.Next())
		}
		hurry := b.forgetWatches(ctx, over)
		select {
		case <-ctx.Done():
		case <-b.watcher.woken:
			pauses.Reset()
		case <-next:
		}
		hurry()
	}
}

// forgetWatches removes them along with the next commit, or else when hurry is called.
func (b *bot) forgetWatches(ctx context.Context, keys []string) (hurry func()) {
	if len(keys) == 0 {
		return func() {}
	}
	patience, cancel := context.WithCancel(ctx)
	var forgetting sync.WaitGroup
	forgetting.Go(func() {
		_ = b.set.DB.UpdateAlong(patience, func(tx *store.Tx) (err error) { // or else the next review finds them again
			for _, key := range keys {
				err = errors.Join(err, watches.Delete(tx, key))
			}
			return err
		})
	})
	return func() { cancel(); forgetting.Wait() }
}

// watched is a watch and what is known of it now.
type watched struct {
	watch
	progress
	barred bool // its sender may no longer talk
}

func (b *bot) loadWatches(wanted func(outbox.Place) bool) (all []watched, err error) {
	settings := b.settings()
	err = b.set.DB.View(func(tx *store.Tx) error {
		// An entry of allowedUsers that has just been changed may well be the same person.
		judged := rights.AllKnown(tx, settings) || b.operators.answered()
		queues := map[string]queue{}
		return watches.Each(tx, store.Key(b.app, ""), func(_ string, w watch) error {
			if !wanted(w.Place) {
				return nil
			}
			q, known := queues[w.Place.Anchor()]
			if !known {
				q, _ = b.set.queueAt(tx, w.Place) // nothing waits in a damaged session
				queues[w.Place.Anchor()] = q
			}
			at, findErr := q.find(tx, w.Place, w.Message.ID)
			facts, factsErr := factsAbout(tx, settings, w.Message, w.Colleague)
			all = append(all, watched{w, at, judged && !facts.Admits(w.Message)})
			return errors.Join(findErr, factsErr)
		})
	})
	return all, err
}

// factsAbout is what decides, right now, whether the sender of m may talk.
func factsAbout(tx *store.Tx, settings config.Bot, m lark.Message, colleague bool) (route.Facts, error) {
	access, err := rights.AccessOf(tx, settings, m.Chat, m.Sender.ID)
	return route.Facts{Bot: settings, Access: access, Colleague: colleague}, err
}

// review goes over the watches once, and names those that are over. read holds when each message was last read again.
func (b *bot) review(ctx context.Context, read map[string]time.Time) (left, queued bool, over []string, err error) {
	hinted := map[any]bool{}
	b.watcher.hints.Range(func(message, _ any) bool {
		b.watcher.hints.Delete(message)
		hinted[message] = true
		return true
	})
	all, err := b.loadWatches(func(outbox.Place) bool { return true })
	err = errors.Join(err, b.dropBarred(all))
	for _, w := range all {
		id := w.Message.ID
		last, seen := read[id]
		due := time.Since(w.Since) >= firstReading && time.Since(last) >= max(firstReading, time.Since(w.Since)/5)
		due = due && len(b.watcher.woken) == 0 // a revocation must not wait for slow readings
		// A message is read once more after its turn began, so that the sender hears of an edit that came too late.
		if !w.barred && (hinted[id] || due && w.position >= 0 && w.position < frontOfQueue || seen && !w.waits()) {
			read[id] = time.Now()
			err = errors.Join(err, b.readAgain(ctx, w.watch, rereadWait))
		}
		if !w.waits() || w.barred {
			over = append(over, w.key())
			delete(read, id)
		}
		left, queued = left || w.waits(), queued || w.held || w.position >= 0
	}
	if !left {
		clear(read)
	}
	if err != nil {
		over = nil
	}
	return left, queued, over, err
}

// rereadBeforePick reads again the messages that wait for a project, just before one may be picked.
func (b *bot) rereadBeforePick(ctx context.Context, wanted func(outbox.Place) bool) error {
	all, err := b.loadWatches(wanted)
	var readings sync.WaitGroup
	for _, w := range all {
		if w.picked && !w.barred {
			readings.Go(func() {
				if err := supervise.Guard(func() error { return b.readAgain(ctx, w.watch, clickWait) }); err != nil {
					b.log.Warn("cannot apply an edit", "message", w.Message.ID, "error", err)
				}
			})
		}
	}
	readings.Wait()
	return errors.Join(err, b.dropBarred(all))
}

// dropBarred keeps what people left waiting from running once they may no longer talk.
func (b *bot) dropBarred(all []watched) (err error) {
	for _, w := range all {
		if !w.barred || !w.waits() {
			continue
		}
		err = errors.Join(err, b.set.DB.Update(func(tx *store.Tx) error {
			at, err := b.set.find(tx, w.Place, w.Message.ID)
			if err != nil || !watches.Has(tx, w.key()) {
				return err
			}
			if at.position >= 0 {
				err = b.set.queueAmendment(tx, at.session, amendment{Sender: w.Message.Sender.ID})
			} else if at.waits() {
				err = b.drop(tx, w.watch, texts.BecauseBarred)
			}
			return errors.Join(err, watches.Delete(tx, w.key()))
		}))
	}
	return err
}

func (b *bot) drop(tx *store.Tx, w watch, why texts.Text) error {
	return errors.Join(b.set.amend(tx, w.Place, w.Message.ID, nil), b.set.Outbox.Say(tx, w.Place, texts.MessageNotRun.With(w.Title, why)))
}

// latest returns a message as it is now, if it has been recalled or no longer has the known digest.
func (b *bot) latest(ctx context.Context, m lark.Message, known string, wait time.Duration) (now lark.Message, changed bool) {
	if m.Sender.Bot || m.Type != "text" && m.Type != "post" { // nothing else can be edited
		return m, false
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	again, err := b.Client.Get(ctx, m.ID)
	if err != nil || !again.Deleted && (!again.Edited || digest(again) == known) {
		return m, false
	}
	m.Type, m.Content, m.Mentions, m.Deleted = again.Type, again.Content, again.Mentions, again.Deleted
	return m, true
}

// readAgain carries an edit, or a recall whose event was missed, to wherever the message's prompt is.
func (b *bot) readAgain(ctx context.Context, w watch, wait time.Duration) error {
	m, changed := b.latest(ctx, w.Message, w.Digest, wait)
	if !changed {
		return nil
	}
	if m.Deleted {
		return b.Recalled(m.ID)
	}
	d := &delivery{bot: b, Call: command.Call{Bot: b.settings(), Self: b.identity(), Client: b.Client, Table: b.set.Table, Message: m}}
	if _, _, err := d.route(ctx); err != nil {
		return err
	}
	var input session.Input
	var lost []texts.Text
	var refusal error = texts.BecauseEditedAway
	if d.Place = w.Place; d.decision.Verdict == route.Prompt && !w.Command {
		if err := b.set.DB.View(d.findSession); err != nil {
			return err
		}
		request := d.request(w.novelty)
		request.Patience = editPatience
		input, lost, refusal = buildPrompt(ctx, request)
		input.Where = topic.Where(w.Place)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return b.set.DB.Update(func(tx *store.Tx) error {
		if stored, found, err := watches.Get(tx, w.key()); !found || stored.Digest != w.Digest {
			return err
		}
		if refusal == nil {
			w.Digest, w.Title = digest(m), input.Title
			return errors.Join(watches.Put(tx, w.key(), w), d.say(tx, lossNotice(lost)), b.set.amend(tx, w.Place, m.ID, &input))
		}
		if at, err := b.set.find(tx, w.Place, m.ID); err != nil || !at.waits() {
			return err
		}
		return errors.Join(watches.Delete(tx, w.key()), b.drop(tx, w, texts.Of(refusal)))
	})
}
