package bot

import (
	"context"
	"errors"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/compose"
	"botmux/lark/desk"
	"botmux/lark/peers"
	"botmux/lark/route"
	"botmux/session"
	"botmux/store"
)

// maxLosses is how many failed attachments a notice lists one by one.
const maxLosses = 5

// submit hands the message to its session, in the transaction that takes it out of the inbox.
func (d *delivery) submit(ctx context.Context) error {
	input, lost, err := d.input(ctx)
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	deliver := d.bot.set.Desk.Prepare(d.bot.set.DB, d.Bot, d.Place)
	return d.commit(func(tx *store.Tx) error {
		anchor := d.Place.Anchor()
		switch turns, err := desk.CountTurn(tx, anchor, d.Sender); {
		case err != nil || turns > desk.MaxChain+1:
			return err
		case turns > desk.MaxChain:
			return d.say(tx, texts.ChainStopped.With(desk.MaxChain))
		}
		if anchor == d.Message.ID {
			if err := desk.NoteOpener(tx, d.bot.app, d.Message); err != nil {
				return err
			}
		}
		return errors.Join(d.say(tx, summary(lost)), d.item.Went(tx, anchor), deliver(tx, input))
	})
}

func (d *delivery) input(ctx context.Context) (session.Input, []texts.Text, error) {
	text := d.decision.Text
	if d.decision.Verdict == route.Pass {
		return session.Input{Origin: compose.Origin(d.Message, text), Text: text, Command: true}, nil, nil
	}
	request := compose.Request{
		Client: d.Client, Lang: d.Bot.Lang, Dir: d.bot.set.Attachments,
		Message: d.Message, Body: d.Body, Text: text, Self: d.Self.ID, Bare: d.Session.Adopted(),
	}
	if d.Session.ID == "" {
		request.Bots = d.otherBots()
	}
	return compose.Build(ctx, request)
}

// otherBots is only a hint: `botmux bots list` has the whole answer.
func (d *delivery) otherBots() (bots []lark.Person) {
	_ = d.bot.set.DB.View(func(tx *store.Tx) error {
		met, err := peers.In(tx, d.bot.app, d.Message.Chat)
		for _, peer := range met {
			bots = append(bots, peer.Person)
		}
		return err
	})
	return bots
}

func summary(lost []texts.Text) (notice texts.Text) {
	if len(lost) == 0 {
		return notice
	}
	notice = texts.PartlyDelivered
	for _, loss := range lost[:min(len(lost), maxLosses)] {
		notice = texts.Lines.With(notice, loss)
	}
	if len(lost) > maxLosses {
		notice = texts.Lines.With(notice, texts.AndMore.With(len(lost)-maxLosses))
	}
	return notice
}
