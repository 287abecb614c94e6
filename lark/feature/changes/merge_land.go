package changes

import (
	"context"
	"errors"

	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session/git"
	"botmux/store"
)

// A landing is a merge or a push that an operator has asked for. It is stored before git runs, and deleted with the
// message that tells its outcome. After a kill or a lost link it is repeated, which git finds done or does, so the topic always learns which.
type landing struct {
	Repo     checkout     `json:"repo"`
	Place    outbox.Place `json:"place"`
	Stranded bool         `json:"stranded,omitempty"` // the topic has been told that it waits for its host

	Proposal string `json:"proposal,omitempty"` // of a merge
	Checked  bool   `json:"checked,omitempty"`  // it was still as shown. From then on, a change may be the merge's own doing

	Push  git.Outgoing `json:"push,omitzero"`
	Title string       `json:"title,omitempty"` // of the push's request
}

// mayLand refuses while a confined agent is at work in the checkout: it could swap what git has checked before git uses it.
func (w *worktrees) mayLand(repo checkout) error {
	if !repo.Confined {
		return nil
	}
	return w.DB.View(func(tx *store.Tx) error {
		users, err := sessionsIn(tx, repo)
		for _, info := range users {
			if info.Confined && info.Status.Busy() {
				return landWhileBusy
			}
		}
		return err
	})
}

func (w *worktrees) begin(tx *store.Tx, l landing) error {
	if l.Repo = stored(l.Repo); w.landings.Bucket.Has(tx, l.Repo.site()) {
		return landUnderWay
	}
	return w.landings.Add(tx, l.Repo.site(), l)
}

// land carries out the landing of the checkout at site, if it has one.
func (w *worktrees) land(ctx context.Context, site string) error {
	return w.holding(ctx, landingLock+site, func() error {
		l, found, err := w.landings.Bucket.Load(w.DB, site)
		if !found {
			return err
		}
		report, err := w.carryOut(ctx, l)
		switch {
		case ctx.Err() != nil:
			return ctx.Err() // the daemon is stopping, and the next one finds out how far it got
		case isAway(err) && !l.Stranded:
			return errors.Join(err, w.DB.Update(func(tx *store.Tx) error {
				l, _, err := w.landings.Bucket.Get(tx, site) // it may have been Checked meanwhile
				l.Stranded = true
				return errors.Join(err, w.landings.Bucket.Put(tx, site, l), w.Outbox.Say(tx, l.Place, finishesLater.With(l.Repo.At.Host)))
			}))
		case err != nil:
			return err
		}
		return w.DB.Update(func(tx *store.Tx) (err error) {
			if topic.Worktrees.Has(tx, l.Repo.where()) { // one that a closed topic has kept may be free to go now
				err = w.lookAgain(tx, l.Repo.where())
			}
			return errors.Join(err, report(tx), w.landings.Bucket.Delete(tx, site))
		})
	})
}

// carryOut returns what stores the outcome, or an error if that is not known.
func (w *worktrees) carryOut(ctx context.Context, l landing) (report func(*store.Tx) error, err error) {
	if l.Repo, err = w.guard(ctx, l.Place.App, l.Repo); isAway(err) { // after any other failure, the remote is as it was last seen
		return nil, err
	}
	bot, _ := w.Bots.Bot(l.Place.App)
	if l.Proposal != "" {
		return w.mergeNow(ctx, l, bot.Lang)
	}
	return w.pushNow(ctx, l, bot.Lang)
}
