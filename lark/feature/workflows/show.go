package workflows

import (
	"strconv"

	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/store"
	"botmux/workflow"
)

// placeOf is where a run's cards go.
func placeOf(chat workflow.Chat) outbox.Place {
	return outbox.Place{App: chat.App, Chat: chat.ID, Root: chat.Root}
}

// show keeps a run's cards in its chat up to date. Every card has a key, so showing a state again posts nothing twice.
func (w *workflows) show(before, now workflow.Report) error {
	w.Events.Publish(api.RunChanged, now.ID)
	if now.Chat.ID == "" {
		return nil
	}
	bot, _ := w.Bots.Bot(now.Chat.App)
	d := drawing{Report: now, lang: bot.Lang}
	place, setProgress := placeOf(now.Chat), w.Outbox.SetCard
	if now.Status.Finished() {
		setProgress = w.Outbox.FinishCard
	}
	return w.DB.Update(func(tx *store.Tx) error {
		if err := setProgress(tx, d.key("progress"), place, d.progress()); err != nil {
			return err
		}
		for i, gate := range now.Gates {
			if i < len(before.Gates) && before.Gates[i].Resolution == gate.Resolution {
				continue
			}
			if err := w.showGate(tx, d, gate); err != nil {
				return err
			}
		}
		if !d.hasNews() {
			return nil
		}
		return w.Outbox.FinishCard(tx, d.key("result"), place, d.result())
	})
}

func (d drawing) key(part string) string {
	return store.Key("workflow", d.ID, strconv.FormatInt(int64(d.Created), 10), part)
}

func (w *workflows) showGate(tx *store.Tx, d drawing, gate workflow.Gate) error {
	key, place := d.key(gate.ID), placeOf(d.Chat)
	switch posted := outbox.HasCard(tx, key); {
	case gate.Resolution != "" && posted:
		return w.Outbox.FinishCard(tx, key, place, d.gate(gate))
	case gate.Resolution != "" || posted:
		return nil
	case !fitsOnCard(gate.Prompt):
		// Nobody should approve what they could not read.
		if err := w.Outbox.Post(tx, place, outbox.Markdown(card.Reply{Markdown: gate.Prompt, Verbatim: true})...); err != nil {
			return err
		}
	}
	return w.Outbox.SetCard(tx, key, place, d.gate(gate))
}
