package bot

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/store"
)

// In a DM, a file and the question about it are two messages, each of which would open a topic of its own.
const (
	holdFor = 30 * time.Second
	// minHold is for an attachment that was late or slow, whose text may be right behind it.
	minHold = time.Second
	joinFor = 2 * time.Minute
)

// held is attachments that wait for their sender's text.
type held struct {
	Place outbox.Place  `json:"place"`
	Input session.Input `json:"input"`
	Due   time.Time     `json:"due"`
}

// dmTopic is the topic that attachments opened in a DM. The DM's next messages join it for a while.
type dmTopic struct {
	Root  string    `json:"root"`
	Until time.Time `json:"until"`
}

const (
	holds    = store.Bucket[held]("bot-held")       // by app and anchor
	dmTopics = store.Bucket[dmTopic]("bot-sequels") // by app and chat
)

func onlyAttachments(m lark.Message, body lark.Body) bool {
	if m.Type == "audio" || m.Type == "interactive" { // these are whole messages, and need no text
		return false
	}
	return body.Wordless
}

// joinAttachments sends a message that would open a topic in a DM to the topic of the attachments just before it.
func (d *delivery) joinAttachments(tx *store.Tx) error {
	m := d.Message
	command, _ := d.Table.Command(d.decision.Rule)
	if !m.Direct || d.decision.Anchor != m.ID || route.OpensTopic(m) || d.decision.Verdict != route.Prompt && !command.Halts {
		return nil
	}
	last, found, err := dmTopics.Get(tx, store.Key(d.bot.app, m.Chat))
	if !found || m.Created.After(last.Until) || d.item.Confirmed {
		return err
	}
	if !onlyAttachments(m, d.Body) || holds.Has(tx, store.Key(d.bot.app, last.Root)) {
		d.decision.Anchor, d.follows = last.Root, true
	}
	return nil
}

// holdOrMerge returns the prompts to deliver now: none if input must wait for its text, or else input merged with what waited for it.
func (d *delivery) holdOrMerge(tx *store.Tx, input session.Input) (inputs []session.Input, err error) {
	key := topic.Key(d.Place)
	h, holding, err := holds.Get(tx, key)
	waits := d.Direct && onlyAttachments(d.Message, d.Body)
	if inputs = []session.Input{input}; err != nil || !holding && !waits {
		return inputs, err
	}
	if !holding {
		h = held{Place: d.Place, Input: input, Due: time.Now().Add(min(max(holdFor-time.Since(d.Message.Created), minHold), holdFor))}
		if d.Place.Root == d.Message.ID {
			err = dmTopics.Put(tx, store.Key(d.bot.app, d.Place.Chat), dmTopic{d.Place.Root, d.Message.Created.Add(holdFor + joinFor)})
		}
		return nil, errors.Join(err, d.bot.set.held.Add(tx, key, h), d.say(tx, texts.AttachmentHeld.With(int(holdFor.Seconds()))))
	}
	if inputs, err = topic.Merge(tx, d.Place, []session.Input{h.Input, input}); err != nil {
		return nil, err
	}
	if waits && len(inputs) == 1 {
		h.Input = inputs[0]
		return nil, holds.Put(tx, key, h)
	}
	inputs[len(inputs)-1].Title = input.Title
	return inputs, errors.Join(holds.Delete(tx, key), setJoinUntil(tx, d.Place, d.Message.Created.Add(joinFor)))
}

// setJoinUntil changes until when a DM's messages join the topic at place, if that is its dmTopic.
func setJoinUntil(tx *store.Tx, place outbox.Place, until time.Time) error {
	key := store.Key(place.App, place.Chat)
	last, found, err := dmTopics.Get(tx, key)
	if !found || last.Root != place.Root {
		return err
	}
	return dmTopics.Put(tx, key, dmTopic{last.Root, until})
}

func release(tx *store.Tx, place outbox.Place) error {
	return errors.Join(holds.Delete(tx, topic.Key(place)), setJoinUntil(tx, place, time.Time{}))
}

// sendHeld delivers attachments for which no text has come.
func (s *Set) sendHeld(ctx context.Context, key string, h held) error {
	if wait := time.Until(h.Due); wait > 0 {
		backoff.Sleep(ctx, wait)
		return ctx.Err() // it is called again if they are still held
	}
	take := func(then func(*store.Tx, session.Input) error) error {
		return s.DB.Update(func(tx *store.Tx) error {
			latest, found, err := holds.Get(tx, key)
			if !found || !latest.Due.Equal(h.Due) {
				return err
			}
			return errors.Join(holds.Delete(tx, key), then(tx, latest.Input))
		})
	}
	var err error = texts.NoSuchBot.With(h.Place.App)
	if settings, configured := s.Bots.Bot(h.Place.App); configured {
		err = take(s.Topics.Door(settings, h.Place))
	}
	if refusal, ok := errors.AsType[texts.Text](err); ok {
		return take(func(tx *store.Tx, input session.Input) error {
			return s.Outbox.Say(tx, h.Place, texts.MessageNotRun.With(input.Title, refusal))
		})
	}
	return err
}

// dropHeld ends the attachments that are held at place, and reports whether there were any.
func (b *bot) dropHeld(place outbox.Place, concerns func(sender string) bool) (dropped bool, err error) {
	err = b.set.DB.Update(func(tx *store.Tx) error {
		h, found, err := holds.Get(tx, topic.Key(place))
		if dropped = found && concerns(h.Input.Sender.ID); !dropped {
			return errors.Join(err, setJoinUntil(tx, place, time.Time{}))
		}
		return errors.Join(release(tx, place), b.set.Outbox.Say(tx, place, texts.MessageNotRun.With(h.Input.Title, texts.BecauseHalted)))
	})
	return dropped, err
}
