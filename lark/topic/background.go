package topic

import (
	"errors"
	"slices"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

// aboutTask titles a reply for the background task that it reports on, if there is one, and mentions whoever started that.
func aboutTask(reply card.Reply, task *session.Task, lang texts.Lang) card.Reply {
	if task == nil {
		return reply
	}
	if reply.Title == "" {
		reply.Title, reply.Color = card.TaskEnded(*task, lang), card.Blue
	}
	reply.Quote = task.Outcome
	for _, starter := range card.Humans(task.Asked) {
		if !slices.Contains(reply.Embeds.People, starter) {
			reply.Embeds.People = append(reply.Embeds.People, starter)
		}
	}
	return reply
}

// background puts the last turn's card right, and tells of the tasks on which the CLI will not report.
func (t *Topics) background(info session.Info, changed session.BackgroundChanged) recorder {
	lang, turn := t.bot(info.Bot).Lang, t.drawTurn(info, changed.Card)
	var reports []recorder
	for _, task := range changed.Ended {
		words := card.Escape(texts.TaskUnreported.With(info.CLIName).In(lang))
		reports = append(reports, t.reply(outbox.Markdown(aboutTask(card.Reply{Markdown: words}, &task, lang)), nil, &task))
	}
	return func(tx *store.Tx, h home) error {
		last, found, err := lastCards.Get(tx, info.ID)
		if found && last.Turn == turn.Turn {
			err = t.setCard(tx, info, h.Place, turn, last.Key, last)
		}
		for _, report := range reports {
			err = errors.Join(err, report(tx, h))
		}
		return err
	}
}
