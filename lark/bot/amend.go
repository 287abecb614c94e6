package bot

import (
	"context"
	"errors"
	"slices"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// An amendment is a recall, an edit or a revocation that has yet to be passed to a session.
type amendment struct {
	Ref    string         `json:"ref,omitempty"`
	Edited *session.Input `json:"edited,omitempty"`
	Sender string         `json:"sender,omitempty"` // in place of Ref: all of this person's messages
}

const amendments = store.Bucket[[]amendment]("bot-orders") // by session, oldest first

func (o amendment) command() session.Command {
	switch {
	case o.Sender != "":
		return session.WithdrawFrom{Sender: o.Sender}
	case o.Edited != nil:
		return session.Edit{Ref: o.Ref, Input: *o.Edited}
	}
	return session.Withdraw{Ref: o.Ref}
}

func (s *Set) queueAmendment(tx *store.Tx, id string, o amendment) error {
	earlier, _, err := amendments.Get(tx, id)
	return errors.Join(err, s.amendments.Add(tx, id, append(earlier, o)))
}

// sendAmendment passes a session the oldest of its amendments.
func (s *Set) sendAmendment(ctx context.Context, id string, given []amendment) error {
	err := s.Sessions.Do(ctx, id, given[0].command())
	if _, refused := errors.AsType[texts.Text](err); err != nil && !refused { // a refusal means that the session is over
		return err
	}
	return s.DB.Update(func(tx *store.Tx) error {
		all, _, err := amendments.Get(tx, id)
		if len(all) <= 1 {
			return errors.Join(err, amendments.Delete(tx, id))
		}
		return amendments.Put(tx, id, all[1:])
	})
}

// queue is the prompts that wait at a place: for their text, for a project, or in its session.
type queue struct {
	held    string // the ref of the attachments that wait for their text
	picking bool   // prompts may wait for a project to be picked
	session string
	waiting []bridge.Origin // in the session
}

func (s *Set) queueAt(tx *store.Tx, place outbox.Place) (q queue, err error) {
	h, _, heldErr := holds.Get(tx, topic.Key(place))
	id, open, findErr := topic.Find(tx, place.App, place.Anchor())
	q = queue{held: h.Input.Ref, picking: topic.HasHeld(tx, place), session: id}
	if open {
		q.waiting, err = session.Waiting(tx, id)
	}
	return q, errors.Join(heldErr, findErr, err)
}

// progress is how far a message's prompt has come.
type progress struct {
	ref          string // of the prompt, which may hold other messages too
	held, picked bool   // it waits for its text, or for a project
	session      string // at its place
	position     int    // among the messages that wait in the session, or -1
}

func (w progress) waits() bool { return w.held || w.picked || w.position >= 0 }

func (q queue) find(tx *store.Tx, place outbox.Place, message string) (progress, error) {
	ref, err := topic.RefOf(tx, place, message)
	w := progress{ref: ref, held: q.held == ref, session: q.session}
	w.position = slices.IndexFunc(q.waiting, func(o bridge.Origin) bool { return o.Ref == ref })
	w.picked = q.picking && !w.held && w.position < 0
	return w, err
}

func (s *Set) find(tx *store.Tx, place outbox.Place, message string) (progress, error) {
	q, err := s.queueAt(tx, place)
	if err != nil {
		return progress{}, err
	}
	return q.find(tx, place, message)
}

// amend has a message run as edited or, if edited is nil, not at all. A session says so itself if that is too late.
func (s *Set) amend(tx *store.Tx, place outbox.Place, message string, edited *session.Input) error {
	w, findErr := s.find(tx, place, message)
	prompt, err := topic.Revise(tx, place, message, edited)
	switch err := errors.Join(findErr, err); {
	case err != nil:
		return err
	case w.held && prompt == nil:
		return release(tx, place)
	case w.held:
		h, _, err := holds.Get(tx, topic.Key(place))
		h.Input = *prompt
		return errors.Join(err, holds.Put(tx, topic.Key(place), h))
	case w.picked:
		return topic.ReviseHeld(tx, place, w.ref, prompt)
	case w.session == "":
		return nil
	case edited == nil && !w.waits():
		prompt = nil // too late: the session then reports a recall, and not an edit of a merged prompt
	}
	return s.queueAmendment(tx, w.session, amendment{Ref: w.ref, Edited: prompt})
}

// Recalled keeps a message from running, wherever it waits.
func (b *bot) Recalled(message string) error {
	return b.set.DB.UpdateFirst(func(tx *store.Tx) error { return b.recall(tx, message) })
}

func (b *bot) recall(tx *store.Tx, message string) error {
	anchor, err := b.inbox.Recall(tx, message)
	if err != nil {
		return err
	}
	if anchor == "" {
		return errors.Join(b.endCard(tx, fetchKey(b.app, message), texts.RecalledNotRun), b.endCard(tx, lateKey(b.app, message), texts.RecalledNotRun))
	}
	place := outbox.Place{App: b.app, Root: anchor}
	w, watched, err := watches.Get(tx, watchKey(place, message))
	if watched {
		place = w.Place
	}
	return errors.Join(err, watches.Delete(tx, watchKey(place, message)), b.set.amend(tx, place, message, nil))
}
