package topic

import (
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

const (
	held   = store.Bucket[session.Input]("projects-held") // by app, anchor and sequence
	chosen = store.Bucket[choice]("projects-chosen")      // by app and anchor

	keepChoice = 14 * 24 * time.Hour
)

// A choice is a directory that waits for its place's next message.
type choice struct {
	Dir string    `json:"dir"`
	At  time.Time `json:"at"`
}

// Chosen returns the directory that a person has chosen for the next session at place, or "".
func Chosen(tx *store.Tx, place outbox.Place) string {
	c, _, _ := chosen.Get(tx, Key(place)) // after damage, the person is asked again
	return c.Dir
}

func heldAt(place outbox.Place) string { return store.Key(Key(place), "") }

// HasHeld reports whether prompts at place wait for a directory.
func HasHeld(tx *store.Tx, place outbox.Place) bool { return len(held.Keys(tx, heldAt(place))) > 0 }

// Held lists those prompts, oldest first.
func Held(tx *store.Tx, place outbox.Place) (inputs []session.Input, err error) {
	return held.Values(tx, heldAt(place))
}

func (t *Topics) hold(tx *store.Tx, place outbox.Place, input session.Input) error {
	switch {
	case len(input.Text) > session.MaxText:
		return texts.TextTooLong.With(session.MaxText >> 10)
	case len(held.Keys(tx, heldAt(place))) >= session.MaxWaiting:
		return texts.TooManyWaiting.With(session.MaxWaiting)
	}
	sequence, err := held.Sequence(tx)
	return errors.Join(err, held.Put(tx, heldAt(place)+sequence, input), t.Undecided.Add(tx, Key(place), place))
}

// ReviseHeld replaces the waiting prompt that has ref or, if edited is nil, drops it.
func ReviseHeld(tx *store.Tx, place outbox.Place, ref string, edited *session.Input) error {
	for _, key := range held.Keys(tx, heldAt(place)) {
		switch kept, _, err := held.Get(tx, key); {
		case err != nil:
			return err
		case kept.Ref != ref:
		case edited == nil:
			return held.Delete(tx, key)
		default:
			return held.Put(tx, key, *edited)
		}
	}
	return nil
}

// DropHeld drops all the prompts that wait at place.
func DropHeld(tx *store.Tx, place outbox.Place) error {
	return held.DeleteFunc(tx, heldAt(place), func(string, session.Input) bool { return true })
}

// Choose starts a session in dir for the prompts that wait at place. If there are none, dir waits for the first.
func (t *Topics) Choose(tx *store.Tx, place outbox.Place, dir string) error {
	inputs, err := Held(tx, place)
	if err == nil && len(inputs) == 0 {
		return chosen.Put(tx, Key(place), choice{dir, time.Now()})
	}
	inputs, mergeErr := Merge(tx, place, inputs)
	err = errors.Join(err, mergeErr, DropHeld(tx, place), chosen.Delete(tx, Key(place)))
	for _, input := range inputs {
		if err == nil {
			err = t.enter(tx, place, dir, input)
		}
	}
	return err
}
