package workflows

import (
	"strconv"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/store"
	"botmux/workflow"
)

// Board keeps a run's cards in its chat up to date.
type Board struct {
	DB     *store.DB
	Outbox *outbox.Outbox
	Lang   func(app string) texts.Lang
}

// PlaceOf is where a run's cards go.
func PlaceOf(chat workflow.Chat) outbox.Place {
	return outbox.Place{App: chat.App, Chat: chat.ID, Root: chat.Root}
}

// Show is for run.Config. Every card has a key, so showing a state again posts nothing twice.
func (b Board) Show(before, now workflow.Report) error {
	if now.Chat.ID == "" {
		return nil
	}
	d := drawing{Report: now, lang: b.Lang(now.Chat.App)}
	place, setProgress := PlaceOf(now.Chat), b.Outbox.SetCard
	if now.Status.Finished() {
		setProgress = b.Outbox.FinishCard
	}
	return b.DB.Update(func(tx *store.Tx) error {
		if err := setProgress(tx, d.key("progress"), place, d.progress()); err != nil {
			return err
		}
		for i, gate := range now.Gates {
			if i < len(before.Gates) && before.Gates[i].Resolution == gate.Resolution {
				continue
			}
			if err := b.showGate(tx, d, gate); err != nil {
				return err
			}
		}
		if !d.hasNews() {
			return nil
		}
		return b.Outbox.FinishCard(tx, d.key("result"), place, d.result())
	})
}

func (d drawing) key(part string) string {
	return store.Key("workflow", d.ID, strconv.FormatInt(int64(d.Created), 10), part)
}

func (b Board) showGate(tx *store.Tx, d drawing, gate workflow.Gate) error {
	key, place := d.key(gate.ID), PlaceOf(d.Chat)
	switch posted := outbox.HasCard(tx, key); {
	case gate.Resolution != "" && posted:
		return b.Outbox.FinishCard(tx, key, place, d.gate(gate))
	case gate.Resolution != "" || posted:
		return nil
	case !fitsOnCard(gate.Prompt):
		// Nobody should approve what they could not read.
		if err := b.Outbox.Post(tx, place, outbox.Markdown(card.Reply{Markdown: gate.Prompt, Verbatim: true})...); err != nil {
			return err
		}
	}
	return b.Outbox.SetCard(tx, key, place, d.gate(gate))
}
