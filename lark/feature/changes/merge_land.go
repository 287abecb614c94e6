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
// message that tells its outcome. After a kill it is repeated, which git finds done or does, so the topic always learns which.
type landing struct {
	Repo  git.Repo     `json:"repo"`
	Place outbox.Place `json:"place"`

	Proposal string `json:"proposal,omitempty"` // of a merge
	Checked  bool   `json:"checked,omitempty"`  // it was still as shown. From then on, a change may be the merge's own doing

	Push  git.Outgoing `json:"push,omitzero"`
	Title string       `json:"title,omitempty"` // of the push's request
}

// mayLand refuses while a confined agent is at work in the checkout: it could swap what git has checked before git uses it.
func (w *worktrees) mayLand(repo git.Repo) error {
	if !repo.Confined {
		return nil
	}
	return w.DB.View(func(tx *store.Tx) error {
		users, err := sessionsIn(tx, repo.Dir)
		for _, info := range users {
			if info.Confined && info.Status.Busy() {
				return landWhileBusy
			}
		}
		return err
	})
}

func (w *worktrees) begin(tx *store.Tx, l landing) error {
	if l.Repo = stored(l.Repo); w.landings.Bucket.Has(tx, l.Repo.Dir) {
		return landUnderWay
	}
	return w.landings.Add(tx, l.Repo.Dir, l)
}

// land carries out the landing of the checkout at dir, if it has one.
func (w *worktrees) land(ctx context.Context, dir string) error {
	return w.holding(ctx, landingLock+dir, func() error {
		l, found, err := w.landings.Bucket.Load(w.DB, dir)
		if !found {
			return err
		}
		limited, cancel := context.WithTimeoutCause(ctx, gitLimit, gitTookTooLong)
		defer cancel()
		bot, _ := w.Bots.Bot(l.Place.App)
		run := w.pushNow
		if l.Repo = w.guard(ctx, l.Place.App, l.Repo); l.Proposal != "" {
			run = w.mergeNow
		}
		report := run(limited, l, bot.Lang)
		if ctx.Err() != nil {
			return ctx.Err() // the daemon is stopping, and the next one finds out how far it got
		}
		return w.DB.Update(func(tx *store.Tx) (err error) {
			if topic.Worktrees.Has(tx, dir) { // one that a closed topic has kept may be free to go now
				err = w.lookAgain(tx, dir)
			}
			return errors.Join(err, report(tx), w.landings.Bucket.Delete(tx, dir))
		})
	})
}
