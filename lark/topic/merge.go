package topic

import (
	"errors"
	"slices"
	"strings"
	"time"

	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

// keepMerged is longer than any prompt waits.
const keepMerged = 15 * 24 * time.Hour

// merger is a prompt that was made of several messages. They are kept apart, so that each can still be recalled or edited.
type merger struct {
	Ref   string          `json:"ref"`
	Parts []session.Input `json:"parts"`
	At    time.Time       `json:"at"`
}

const mergers = store.Bucket[merger]("compose-merged") // by app, anchor and the prompt's ref

func mergerKey(place outbox.Place, ref string) string {
	return store.Key(place.App, place.Anchor(), ref)
}

// Merge makes one prompt of what one person said in a row at place, as far as the size limit allows.
func Merge(tx *store.Tx, place outbox.Place, inputs []session.Input) ([]session.Input, error) {
	var merged []session.Input
	for len(inputs) > 0 {
		n, size := 1, len(inputs[0].Text)
		for ; n < len(inputs) && inputs[n].Sender.ID == inputs[0].Sender.ID && !inputs[0].Command && !inputs[n].Command; n++ {
			if size += len("\n\n") + len(inputs[n].Text); size > session.MaxText {
				break
			}
		}
		whole, err := mergeAll(tx, place, inputs[:n])
		if err != nil {
			return nil, err
		}
		merged, inputs = append(merged, whole), inputs[n:]
	}
	return merged, nil
}

func mergeAll(tx *store.Tx, place outbox.Place, inputs []session.Input) (session.Input, error) {
	if len(inputs) == 1 {
		return inputs[0], nil
	}
	m := merger{Ref: inputs[0].Ref, At: time.Now()}
	for _, input := range inputs {
		earlier, found, err := mergers.Get(tx, mergerKey(place, input.Ref))
		if !found {
			earlier.Parts = []session.Input{input}
		}
		if err := errors.Join(err, mergers.Delete(tx, mergerKey(place, input.Ref))); err != nil {
			return session.Input{}, err
		}
		m.Parts = append(m.Parts, earlier.Parts...)
	}
	return m.prompt(), mergers.Put(tx, mergerKey(place, m.Ref), m)
}

func (m merger) prompt() session.Input {
	whole := m.Parts[0]
	whole.Ref, whole.Command = m.Ref, false
	for _, part := range m.Parts[1:] {
		whole.Text += "\n\n" + part.Text
		whole.Files = slices.Concat(whole.Files, part.Files)
		if !strings.Contains(whole.Context, part.Context) {
			whole.Context = strings.TrimPrefix(whole.Context+"\n"+part.Context, "\n")
		}
	}
	return whole
}

// mergerOf finds the prompt that holds a message, and the message's place among its parts, which is -1 if there is none.
func mergerOf(tx *store.Tx, place outbox.Place, message string) (found merger, at int, err error) {
	at = -1
	err = mergers.Each(tx, mergerKey(place, ""), func(_ string, m merger) error {
		if at = slices.IndexFunc(m.Parts, func(part session.Input) bool { return part.Ref == message }); at < 0 {
			return nil
		}
		found = m
		return store.ErrStop
	})
	return found, at, err
}

// RefOf returns the Ref of the prompt that a message became, or became a part of.
func RefOf(tx *store.Tx, place outbox.Place, message string) (string, error) {
	m, at, err := mergerOf(tx, place, message)
	if at < 0 {
		return message, err
	}
	return m.Ref, err
}

// Revise returns what becomes of a message's prompt when the message is edited or, if edited is nil, recalled.
// The prompt is nil if nothing is left of it.
func Revise(tx *store.Tx, place outbox.Place, message string, edited *session.Input) (*session.Input, error) {
	m, at, err := mergerOf(tx, place, message)
	switch {
	case at < 0:
		return edited, err
	case edited != nil:
		m.Parts[at] = *edited
	case len(m.Parts) == 1:
		return nil, mergers.Delete(tx, mergerKey(place, m.Ref))
	default:
		m.Parts = slices.Delete(m.Parts, at, at+1)
	}
	return new(m.prompt()), mergers.Put(tx, mergerKey(place, m.Ref), m)
}

// Title is what cards call a turn, or a session, that begins with text.
func Title(text string) string { return card.Line(text, 50) }
