package alerts

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/session"
	"botmux/store"
)

// answers holds each delivery's whole answer, by its id, apart from the list that is read often.
const answers = store.Bucket[string]("alerts-answers")

const (
	maxExcerpt = 200
	// topicWait is how long a caller waits for Feishu to take the card. The delivery goes on without it.
	topicWait = 30 * time.Second
)

// hear notes on each delivery how its turn went.
func (a *alerts) hear(tx *store.Tx, info session.Info, out session.Output) error {
	switch out := out.(type) {
	case session.Answer:
		return eachDelivery(out.To, func(id string) error { return a.answer(tx, id, out.Text) })
	case session.Notice:
		why := out.Text
		if detail := strings.TrimSpace(out.Detail); detail != "" {
			why = texts.Lines.With(why, shorten(detail, maxText))
		}
		if out.Kept {
			return a.failWaiting(tx, info.ID, why)
		}
		return eachDelivery(out.To, func(id string) error { return a.amend(tx, id, func(d *Delivery) { d.become(d.State, why) }) })
	case session.Petition:
		why := whyPetition
		if out.Outcome != "" {
			why = texts.Text{}
		}
		return eachDelivery([]bridge.Origin{out.Message.Origin}, func(id string) error {
			return a.amend(tx, id, func(d *Delivery) {
				if out.Outcome == "" || d.Note == whyPetition.En {
					d.become(d.State, why)
				}
			})
		})
	case session.Settled:
		return eachDelivery(bridge.Origins(out.Messages), func(id string) (err error) {
			// A final text that the agent has also sent itself is not posted again, but a script still waits for it.
			if out.Turn != nil && out.Status == session.Ready && !answers.Has(tx, id) && strings.TrimSpace(out.Turn.Final) != bridge.NothingToSend {
				err = a.answer(tx, id, out.Turn.Final)
			}
			return errors.Join(err, a.amend(tx, id, func(d *Delivery) { d.end(out.Status) }))
		})
	}
	return nil
}

func (a *alerts) answer(tx *store.Tx, id, text string) error {
	return errors.Join(answers.Put(tx, id, text), a.amend(tx, id, func(d *Delivery) { d.Answer = card.Line(text, maxExcerpt) }))
}

func (d *Delivery) end(status session.Status) {
	switch {
	case status == session.Failed:
		d.State = Failed
	case status != session.Ready:
		d.State = Stopped
	case d.State == Failed: // its CLI could be started after all
		d.become(Answered, texts.Text{})
	default:
		d.State = Answered
	}
}

func eachDelivery(origins []bridge.Origin, do func(id string) error) (err error) {
	for _, origin := range origins {
		if id, ours := strings.CutPrefix(origin.Ref, refPrefix); ours {
			err = errors.Join(err, do(id))
		}
	}
	return err
}

// failWaiting is for a session whose CLI cannot start. It keeps its messages until a person asks again, which no script can wait for.
func (a *alerts) failWaiting(tx *store.Tx, sessionID string, why texts.Text) error {
	var waiting []Delivery
	err := deliveries.Each(tx, "", func(_ string, d Delivery) error {
		if time.Since(d.Received) > incidentQuiet {
			return store.ErrStop
		}
		if d.Session == sessionID && d.State == Running {
			waiting = append(waiting, d)
		}
		return nil
	})
	for _, d := range waiting {
		d.become(Failed, why)
		err = errors.Join(err, a.record(tx, d))
	}
	return err
}

// await returns a delivery once it is done, or as it was last seen if ctx ends first.
func (a *alerts) await(ctx context.Context, d Delivery, done func(State) bool) (Delivery, error) {
	changes, stop := a.Events.Watch()
	defer func() { stop() }()
	for {
		now, found, err := deliveries.Load(a.DB, d.ID)
		if !found {
			return d, err
		}
		now.Duplicate = d.Duplicate
		if d = now; done(d.State) {
			return d, nil
		}
		for relevant := false; !relevant; {
			select {
			case <-ctx.Done():
				return d, ctx.Err()
			case change, watching := <-changes:
				if relevant = !watching || change.ID == d.ID; !watching { // it fell behind
					changes, stop = a.Events.Watch()
				}
			}
		}
	}
}

func (a *alerts) awaitTopic(ctx context.Context, d Delivery) (Delivery, error) {
	patient, cancel := context.WithTimeout(ctx, topicWait)
	defer cancel()
	d, err := a.await(patient, d, func(s State) bool { return s != Accepted })
	if errors.Is(err, context.DeadlineExceeded) {
		err = ctx.Err()
	}
	return d, err
}

func (a *alerts) awaitEnd(ctx context.Context, d Delivery) (Delivery, error) {
	d, err := a.await(ctx, d, func(s State) bool { return s != Accepted && s != Running })
	if err == nil {
		d.Answer, _, err = answers.Load(a.DB, d.ID)
	}
	return d, err
}

func (a *alerts) deliveries(_ context.Context, q Query) ([]Delivery, error) {
	const usual = 50
	return store.Read(a.DB, func(tx *store.Tx) (found []Delivery, err error) {
		var h record
		if q.Webhook != "" {
			if h, err = find(tx, q.Webhook); err != nil {
				return nil, err
			}
		}
		found = []Delivery{}
		err = deliveries.Each(tx, "", func(_ string, d Delivery) error {
			if h.ID == "" || d.Webhook == h.ID {
				found = append(found, d)
			}
			if len(found) == cmp.Or(q.Limit, usual) {
				return store.ErrStop
			}
			return nil
		})
		return found, err
	})
}
