package bot

import (
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/rights"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// maxLosses is how many failed attachments a notice lists one by one.
const maxLosses = 5

// submit hands the message to its session, in the transaction that takes it out of the inbox.
func (d *delivery) submit(ctx context.Context) (err error) {
	input := d.passthrough()
	var first novelty
	var lost []texts.Text
	if d.isVoice(d.Message) {
		d.decision.Text = d.Say(d.nameVoice(d.Message))
	}
	if d.decision.Verdict == route.Prompt {
		if first, err = d.novelty(); err == nil {
			input, lost, err = d.fetch(ctx, d.request(first))
		}
	}
	if why, refused := errors.AsType[texts.Text](err); refused && d.isVoice(d.Message) && ctx.Err() == nil {
		return d.refuseVoice(why)
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if err := d.refresh(ctx); err != nil {
		return err
	}
	b, settings := d.bot, d.bot.settings()
	deliver := b.set.Topics.Door(d.Bot, d.Place)
	return d.commit(func(tx *store.Tx) error {
		facts, err := factsAbout(tx, settings, d.Message, d.colleague)
		switch {
		case err != nil:
			return err
		case d.halted:
			return d.say(tx, texts.MessageNotRun.With(d.title(), texts.BecauseHalted))
		case !facts.MayTalk(d.Message):
			return d.say(tx, texts.MessageNotRun.With(d.title(), texts.BecauseBarred))
		}
		switch turns, err := topic.CountTurn(tx, d.Place.Shown().Anchor(), d.Sender); {
		case err != nil || turns > topic.MaxChain+1:
			return err
		case turns > topic.MaxChain:
			return d.say(tx, texts.ChainStopped.With(topic.MaxChain))
		}
		err = errors.Join(d.say(tx, lossNotice(lost)), d.say(tx, d.waitsElsewhere()), d.record(tx, first), d.endFetch(tx))
		if facts.Metered(d.Message) {
			err = errors.Join(err, d.charge(tx, settings))
		}
		input.Vouched = d.colleague && !topic.HandedOverByGuest(tx, d.Place, d.Message)
		inputs, gatherErr := d.holdOrMerge(tx, input)
		for _, input := range inputs {
			err = errors.Join(err, deliver(tx, input))
		}
		return errors.Join(err, gatherErr)
	})
}

// waitsElsewhere is for a message behind a turn whose card its sender cannot see.
func (d *delivery) waitsElsewhere() texts.Text {
	if d.Place.Root != "" || !d.Session.Status.Busy() || d.Session.Asked.Where == topic.Where(d.Place) {
		return texts.Text{}
	}
	return texts.WaitsBehindOtherTopic
}

// charge counts the message against its sender's quota.
func (d *delivery) charge(tx *store.Tx, settings config.Bot) error {
	if last, err := rights.Charge(tx, settings, d.Message.Chat, d.Sender.ID); !last || err != nil {
		return err
	}
	return d.say(tx, texts.LastMessage)
}

// record notes where the message goes, for its replies, a recall, an edit or a revocation.
func (d *delivery) record(tx *store.Tx, first novelty) (err error) {
	if d.Place.Shown().Root == d.Message.ID {
		err = topic.NoteOpener(tx, d.bot.app, d.Message)
	}
	w := watch{
		Message: d.Message, Digest: digest(d.sent), Title: d.title(), Place: d.Place, Since: time.Now(),
		Colleague: d.colleague, Command: d.decision.Verdict == route.Pass, novelty: first,
	}
	w.Message.Content, w.Message.Mentions = "", nil
	tx.OnCommit(func() { time.AfterFunc(quickReview, d.bot.watcher.wake) }) // by then, most messages no longer wait
	return errors.Join(err, d.item.Went(tx, d.Place.Anchor()), watches.Put(tx, w.key(), w))
}

func (d *delivery) title() string { return topic.Title(d.decision.Text) }

func (d *delivery) passthrough() session.Input {
	return session.Input{Origin: originOf(d.Message, d.decision.Text), Text: d.decision.Text, Command: true}
}

// novelty says what a prompt is the first of.
type novelty struct {
	First   bool `json:"first,omitempty"`   // of the session at its place, or of the one that will open there
	FirstIn bool `json:"firstIn,omitempty"` // of those that a group's session gets from its topic
}

func (d *delivery) novelty() (n novelty, err error) {
	err = d.bot.set.DB.View(func(tx *store.Tx) error {
		n.FirstIn = d.Place.In != "" && !topic.FoldAt(tx, d.Place).Prompted
		if err := d.findSession(tx); err != nil || d.Session.Asked.Ref != "" {
			return err
		}
		queue, err := d.bot.set.queueAt(tx, d.Place)
		picked := queue.picking && len(watches.Keys(tx, watchKey(d.Place, ""))) > 0
		n.First = queue.held == "" && len(queue.waiting) == 0 && !picked
		return err
	})
	return n, err
}

func (d *delivery) request(n novelty) promptRequest {
	request := promptRequest{
		Client: d.Client, Lang: d.Bot.Lang, Dir: d.bot.set.Home.AttachmentsDir(),
		Message: d.Message, Body: d.Body, Text: d.decision.Text, Self: d.Self.ID, Bare: d.Session.Adopted(), In: d.Place.In, Hear: d.hear,
	}
	if n.First || d.Session.ID == "" {
		request.Bots = d.otherBots()
	}
	// A topic that began with a prompt is the bot's own, and a new session in it is meant to start afresh.
	if opener := d.Place.Shown().Root; d.Message.Topic() != "" && (n.FirstIn || n.First && !d.bot.inbox.Prompted(opener)) {
		request.Opener = opener
		facts := route.Facts{Bot: d.Bot, Self: d.Self, Rules: d.Table.Rules()}
		request.IsCommand = func(m lark.Message) bool { return route.CommandOf(m, facts) != "" }
	}
	return request
}

// otherBots is only a hint: `botmux bots list` has the whole answer.
func (d *delivery) otherBots() (bots []lark.Person) {
	_ = d.bot.set.DB.View(func(tx *store.Tx) error {
		met, err := contacts.PeersIn(tx, d.bot.app, d.Message.Chat)
		for _, peer := range met {
			bots = append(bots, peer.Person)
		}
		return err
	})
	return bots
}

func lossNotice(lost []texts.Text) (notice texts.Text) {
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
