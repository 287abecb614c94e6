package topic

import (
	"errors"
	"time"

	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/store"
)

const (
	// claimed holds, by app and opener, when a bot last opened a session in a topic. It outlasts the session.
	claimed = store.Bucket[time.Time]("desk-topics")
	// onQuotes lists the topics whose opener quotes another message, by app, first message of the quote chain, and opener.
	onQuotes = store.Bucket[time.Time]("desk-quotes")

	keepFor = 30 * 24 * time.Hour
)

func claim(tx *store.Tx, place outbox.Place) error {
	if host, err := isHost(tx, place); !host || place.Root == "" {
		return err
	}
	return claimed.Put(tx, store.Key(place.App, place.Root), time.Now())
}

// isHost reports whether the bot has a session at place, other than one that another bot opened by handing work over.
// Such a guest must not take the topic for its own, or a person's next reply would set both bots to work.
func isHost(tx *store.Tx, place outbox.Place) (bool, error) {
	info, err := SessionAt(tx, place)
	if err != nil || info.ID == "" {
		return false, err
	}
	all, err := At(tx, place.Anchor())
	return info.Owner.ID != "" || len(all) == 1, err
}

// NoteOpener records a message that opens a topic. If it is a quote, Feishu may
// give the replies in that topic the quoted message as their root.
func NoteOpener(tx *store.Tx, app string, m lark.Message) error {
	if m.Root == "" {
		return nil
	}
	return onQuotes.Put(tx, store.Key(app, m.Root, m.ID), m.Created)
}

// Standing is what a bot has to do with a topic.
type Standing struct {
	Host  bool // it has worked there, and not only at another bot's call
	Apart bool // it has a session for that topic alone, has had one, or is about to
}

// Of returns the opener of the topic that m replies in, or "", and the bot's standing there.
func Of(tx *store.Tx, app string, m lark.Message) (opener string, standing Standing, err error) {
	place := outbox.Place{App: app, Chat: m.Chat, Root: m.Topic()}
	if place.Root == "" {
		return "", standing, nil
	}
	for _, key := range onQuotes.Keys(tx, store.Key(app, place.Root, "")) {
		candidate := outbox.Place{App: app, Chat: m.Chat, Root: store.SplitKey(key)[2]}
		if thread, err := outbox.Thread(tx, candidate); err == nil && thread == m.Thread {
			place = candidate
		}
	}
	host, err := isHost(tx, place)
	own := host || claimed.Has(tx, store.Key(app, place.Root)) || HasHeld(tx, place) || chosen.Has(tx, Key(place)) || presets.Has(tx, Key(place)) ||
		hostChoices.Has(tx, Key(place))
	folded := FoldAt(tx, outbox.Place{App: app, In: place.Root})
	return place.Root, Standing{Host: own || folded.Host, Apart: own || Occupied(tx, place)}, err
}

// Prune forgets what is long past: topics that have no session, unused choices, the parts of merged prompts, and chains of bots.
func Prune(tx *store.Tx, now time.Time) error {
	abandoned := func(key string, since time.Time) bool {
		parts := store.SplitKey(key)
		_, open, _ := Find(tx, parts[0], parts[len(parts)-1])
		return !open && now.Sub(since) > keepFor
	}
	return errors.Join(
		mergedPrompts.DeleteFunc(tx, "", func(_ string, m mergedPrompt) bool { return now.Sub(m.At) > keepMerged }),
		chosen.DeleteFunc(tx, "", func(_ string, c choice) bool { return now.Sub(c.At) > keepChoice }),
		presets.DeleteFunc(tx, "", func(_ string, p preset) bool { return now.Sub(p.At) > keepChoice }),
		hostChoices.DeleteFunc(tx, "", func(key string, c hostChoice) bool {
			parts := store.SplitKey(key)
			return !occupants.Has(tx, store.Key(parts[1], parts[0])) && now.Sub(c.At) > keepFor
		}),
		handOvers.DeleteFunc(tx, "", func(_ string, at time.Time) bool { return now.Sub(at) > keepFor }),
		claimed.DeleteFunc(tx, "", abandoned), onQuotes.DeleteFunc(tx, "", abandoned),
		folds.DeleteFunc(tx, "", func(_ string, f Fold) bool { return now.Sub(f.Last) > keepFor }),
		chains.DeleteFunc(tx, "", func(_ string, c chain) bool { return now.Sub(c.Last) > keepFor }),
	)
}
