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

// mergedPrompt is a prompt made of several messages. Its parts are kept, so that each can still be recalled or edited.
type mergedPrompt struct {
	Ref   string          `json:"ref"`
	Parts []session.Input `json:"parts"`
	At    time.Time       `json:"at"`
}

const mergedPrompts = store.Bucket[mergedPrompt]("compose-merged") // by app, anchor and the prompt's ref

func mergedKey(place outbox.Place, ref string) string {
	return store.Key(place.App, place.Anchor(), ref)
}

// Merge makes one prompt of what one person said in a row at place, as far as the size limit allows.
func Merge(tx *store.Tx, place outbox.Place, inputs []session.Input) ([]session.Input, error) {
	var merged []session.Input
	for len(inputs) > 0 {
		n, size := 1, len(inputs[0].Text)
		for ; n < len(inputs) && mergeable(inputs[0], inputs[n]); n++ {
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

func mergeable(a, b session.Input) bool {
	return a.Sender.ID == b.Sender.ID && a.Where == b.Where && !a.Command && !b.Command
}

func mergeAll(tx *store.Tx, place outbox.Place, inputs []session.Input) (session.Input, error) {
	if len(inputs) == 1 {
		return inputs[0], nil
	}
	m := mergedPrompt{Ref: inputs[0].Ref, At: time.Now()}
	for _, input := range inputs {
		earlier, found, err := mergedPrompts.Get(tx, mergedKey(place, input.Ref))
		if !found {
			earlier.Parts = []session.Input{input}
		}
		if err := errors.Join(err, mergedPrompts.Delete(tx, mergedKey(place, input.Ref))); err != nil {
			return session.Input{}, err
		}
		m.Parts = append(m.Parts, earlier.Parts...)
	}
	return m.prompt(), mergedPrompts.Put(tx, mergedKey(place, m.Ref), m)
}

func (m mergedPrompt) prompt() session.Input {
	whole := m.Parts[0]
	whole.Ref, whole.Command = m.Ref, false
	for _, part := range m.Parts[1:] {
		whole.Text += "\n\n" + part.Text
		whole.Guest, whole.Vouched = whole.Guest || part.Guest, whole.Vouched && part.Vouched
		whole.Files = slices.Concat(whole.Files, part.Files)
		if !strings.Contains(whole.Context, part.Context) {
			whole.Context = strings.TrimPrefix(whole.Context+"\n"+part.Context, "\n")
		}
	}
	return whole
}

// findMerged finds the prompt that holds a message, and the message's index among its parts, which is -1 if there is none.
func findMerged(tx *store.Tx, place outbox.Place, message string) (found mergedPrompt, at int, err error) {
	at = -1
	err = mergedPrompts.Each(tx, mergedKey(place, ""), func(_ string, m mergedPrompt) error {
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
	m, at, err := findMerged(tx, place, message)
	if at < 0 {
		return message, err
	}
	return m.Ref, err
}

// Revise returns what becomes of a message's prompt when the message is edited or, if edited is nil, recalled.
// The prompt is nil if nothing is left of it.
func Revise(tx *store.Tx, place outbox.Place, message string, edited *session.Input) (*session.Input, error) {
	m, at, err := findMerged(tx, place, message)
	switch {
	case at < 0:
		return edited, err
	case edited != nil:
		m.Parts[at] = *edited
	case len(m.Parts) == 1:
		return nil, mergedPrompts.Delete(tx, mergedKey(place, m.Ref))
	default:
		m.Parts = slices.Delete(m.Parts, at, at+1)
	}
	return new(m.prompt()), mergedPrompts.Put(tx, mergedKey(place, m.Ref), m)
}

// Title is what cards call a turn, or a session, that begins with text.
func Title(text string) string { return card.Line(text, 50) }
