package changes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

const (
	// leaving lists the closed sessions whose CLI may still run in a worktree.
	leaving = store.Bucket[struct{}]("worktree-leaving")

	actionDiscardAsk = "discard_ask"
	actionDiscard    = "discard"
	actionDiscardNot = "discard_not"
)

// hearClosing has a worktree looked at once a session's CLI has left it.
func (w *worktrees) hearClosing(tx *store.Tx, info session.Info, out session.Output) error {
	switch out.(type) {
	case session.Released:
		if tree, own := worktreeAround(tx, coming(info)); own {
			return errors.Join(leaving.Delete(tx, info.ID), w.lookAgain(tx, tree.Where()))
		}
	case session.Ended:
		if _, own := worktreeAround(tx, coming(info)); own {
			return errors.Join(leaving.Put(tx, info.ID, struct{}{}), w.endIsolation(tx, info))
		}
		return w.endIsolation(tx, info)
	}
	return nil
}

// endIsolation forgets a topic's wishes with its last session, so that the next one starts afresh.
func (w *worktrees) endIsolation(tx *store.Tx, info session.Info) error {
	place, placed, _ := topic.PlaceOf(tx, info.ID)
	if !placed || slices.ContainsFunc(sessionsAt(tx, place), func(other session.Info) bool { return other.ID != info.ID }) {
		return nil
	}
	var err error
	for _, key := range wishKeys(tx, w.Topics.Wishes.Bucket, place) {
		err = errors.Join(err, w.Topics.Wishes.Bucket.Delete(tx, key))
	}
	for _, key := range wishKeys(tx, isolations, place) {
		plan, _, _ := isolations.Get(tx, key)
		if err = errors.Join(err, isolations.Delete(tx, key)); plan.failed() {
			err = errors.Join(err, w.Outbox.RetireCard(tx, plan.cardKey(), texts.CardOutOfDate))
		} else if !plan.Made.IsZero() && !worksIn(coming(info), plan.spot()) { // it has left by /cd or /host
			err = errors.Join(err, w.lookAgain(tx, plan.spot().where()))
		}
	}
	return err
}

// wishKeys lists the keys that a topic has in a bucket, whatever the host.
func wishKeys[T any](tx *store.Tx, bucket store.Bucket[T], place outbox.Place) []string {
	return slices.DeleteFunc(bucket.Keys(tx, place.Anchor()), func(key string) bool {
		anchor, _, _ := strings.Cut(key, "@")
		return anchor != place.Anchor()
	})
}

// lookAgain has a worktree removed if it is no longer needed.
func (w *worktrees) lookAgain(tx *store.Tx, where string) error {
	return w.closings.Add(tx, where, uuid.NewString())
}

// tidy removes a worktree in which no session works, if that loses nothing or was agreed to. The topic is told either way.
func (w *worktrees) tidy(ctx context.Context, where, request string) error {
	return w.holding(ctx, worktreeLock+where, func() error {
		if tree, found := w.worktreeOf(where); found {
			if err := w.land(ctx, checkoutOf(tree).site()); err != nil { // a merge that a kill cut short still needs the worktree
				return err
			}
		}
		tree, unused, err := w.abandoned(where)
		var report func(*store.Tx) error
		if unused && tree.session != "" {
			err = w.finishCommit(ctx, tree.session)
		}
		if unused && err == nil {
			report, err = w.remove(ctx, tree)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		return w.DB.Update(func(tx *store.Tx) (err error) {
			if report != nil {
				err = report(tx)
			} else if tree.resumed && tree.Discard != "" { // the agreement has lapsed
				now, _, _ := topic.Worktrees.Get(tx, where)
				now.Discard = ""
				err = w.put(tx, now)
			}
			if latest, _, _ := w.closings.Bucket.Get(tx, where); latest == request {
				err = errors.Join(err, w.closings.Bucket.Delete(tx, where))
			}
			return err
		})
	})
}

// A leftWorktree has the Place of the last session that worked in it.
type leftWorktree struct {
	topic.Worktree
	session string
	since   time.Time // when that was closed
	resumed bool      // a session works in it again
}

func (w *worktrees) abandoned(where string) (tree leftWorktree, unused bool, err error) {
	err = w.DB.View(func(tx *store.Tx) error {
		tree.Worktree, unused, _ = topic.Worktrees.Get(tx, where)
		if !unused {
			return nil
		}
		// One on a session's own machine goes with that, which is not started again for this.
		unused = tree.Stage != topic.WorktreeRemoved && (tree.At.Session == "" || tree.Discard != "")
		users, err := sessionsIn(tx, checkoutOf(tree.Worktree))
		for _, info := range users {
			tree.resumed = tree.resumed || isOpen(info)
			unused = unused && !isOpen(info) && !leaving.Has(tx, info.ID)
			if place, placed, _ := topic.PlaceOf(tx, info.ID); placed && info.Closed.After(tree.since) {
				tree.Place, tree.session, tree.since = place, info.ID, info.Closed
			}
		}
		return err
	})
	return tree, unused && err == nil, err
}

// remove runs git, and returns what stores the outcome.
func (w *worktrees) remove(ctx context.Context, tree leftWorktree) (func(*store.Tx) error, error) {
	var loss git.Loss
	dir := tree.Where()
	said := wtRemoved.With(dir)
	repo, err := w.guard(ctx, tree.Place.App, checkoutOf(tree.Worktree))
	switch {
	case err != nil:
	case tree.Discard != "":
		said = wtDiscarded.With(dir)
		_, err = discardOp.in(ctx, w.Hosts, repo, agreement{tree.Worktree.Worktree, tree.Discard})
	default:
		if loss, err = closeOp.in(ctx, w.Hosts, repo, tree.Worktree.Worktree); len(loss.Ignored) > 0 {
			said = wtRemovedWithIgnored.With(said, someOf(loss.Ignored, 5, ", "))
		}
	}
	if isAway(err) {
		return nil, err
	}
	bot, _ := w.Bots.Bot(tree.Place.App)
	key := store.Key("worktree-kept", dir, strconv.FormatInt(tree.since.UnixNano(), 36))
	return func(tx *store.Tx) error {
		if now, _, _ := topic.Worktrees.Get(tx, dir); now.Discard == tree.Discard {
			tree.Discard = ""
		} else {
			tree.Discard = now.Discard // agreed to meanwhile, and seen to next
		}
		switch {
		case err != nil:
			return errors.Join(w.put(tx, tree.Worktree), w.Outbox.Say(tx, tree.Place, wtNotRemoved.With(dir, texts.Of(err))))
		case !loss.None():
			return errors.Join(w.put(tx, tree.Worktree), w.Outbox.SetCard(tx, key, tree.Place, keptCard(tree.Worktree, loss, bot.Lang)))
		}
		tree.Stage = topic.WorktreeRemoved
		return errors.Join(w.put(tx, tree.Worktree), w.Outbox.RetireCard(tx, key, wtIsGone.With(dir)), w.Outbox.Say(tx, tree.Place, said))
	}, nil
}

// someOf lists the first few, and says how many more there are.
func someOf(items []string, most int, separator string) texts.Text {
	var lines []string
	for _, item := range items[:min(most, len(items))] {
		lines = append(lines, shortPath(item))
	}
	listed := texts.Verbatim(strings.Join(lines, separator))
	if more := len(items) - most; more > 0 {
		return texts.Verbatim("%s%s%s").With(listed, separator, moreFiles.With(more))
	}
	return listed
}

func subjects(commits []git.Revision) (lines []string) {
	for _, commit := range commits {
		lines = append(lines, commit.ID[:7]+" "+card.Line(commit.Subject, 80))
	}
	return lines
}

func listUnder(heading texts.Text, items []string, most int, lang texts.Lang) card.Element {
	if len(items) == 0 {
		return card.Element{}
	}
	return card.Text(heading.With(len(items)).In(lang) + "\n" + someOf(items, most, "\n").In(lang))
}

func drawLoss(loss git.Loss, lang texts.Lang) []card.Element {
	elements := []card.Element{listUnder(lossFiles, loss.Files, 20, lang), listUnder(lossCommits, subjects(loss.Commits), 15, lang)}
	if loss.Midway {
		elements = append(elements, card.Text(lossMidway.In(lang)))
	}
	return elements
}

func keptCard(tree topic.Worktree, loss git.Loss, lang texts.Lang) card.Card {
	c := card.Card{Title: wtKeptTitle.With(tree.Branch).In(lang), Color: card.Orange}
	c.Add(card.Text(wtKept.With(tree.Where()).In(lang)))
	c.Add(drawLoss(loss, lang)...)
	c.Add(card.Buttons(card.Button{Label: discardAsk.In(lang), Action: card.Action{Name: actionDiscardAsk}.With("dir", tree.Where())}))
	return c
}

// askToDiscard is /discard, and the button of a worktree that was kept.
func (w *worktrees) askToDiscard(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	tree, found := w.worktreeHere(call)
	place := call.Place
	if dir := call.Action.Args["dir"]; dir != "" {
		tree, found = w.worktreeOf(dir)
		place = tree.Place
	}
	if !found {
		return reply, discardNothing
	} else if tree.Stage == topic.WorktreeRemoved {
		return reply, wtIsGone.With(tree.Where())
	}
	loss, err := w.loss(ctx, call, tree)
	if err != nil {
		return reply, err
	}
	lang, id := call.Bot.Lang, uuid.NewString()
	c := card.Card{Title: discardTitle.With(tree.Branch).In(lang), Color: card.Red}
	if loss.None() {
		c.Add(card.Text(discardLosesNothing.With(tree.Where()).In(lang)))
	} else {
		c.Add(card.Text(discardLoses.With(tree.Where()).In(lang)))
	}
	c.Add(append(drawLoss(loss, lang), listUnder(lossIgnored, loss.Ignored, 10, lang))...)
	if !strings.HasPrefix(tree.Branch, "wt/") {
		c.Add(card.Text(discardKeepsBranch.With(tree.Branch).In(lang)))
	}
	if call.Session.ID != "" && worksIn(coming(call.Session), checkoutOf(tree)) {
		c.Add(card.Text(discardCloses.In(lang)))
	}
	yes := card.Action{Name: actionDiscard}.With("card", id).With("dir", tree.Where()).With("token", loss.Token).With("anchor", place.Anchor())
	c.Add(card.Buttons(
		card.Button{Label: discardYes.In(lang), Style: card.Danger, Action: yes},
		card.Button{Label: discardNo.In(lang), Action: card.Action{Name: actionDiscardNot}.With("card", id)},
	))
	place.App = call.Bot.AppID
	return reply, call.Commit(func(tx *store.Tx) error { return w.Outbox.SetCard(tx, discardCardKey(id), place, c) })
}

func (w *worktrees) loss(ctx context.Context, call *command.Call, tree topic.Worktree) (git.Loss, error) {
	repo, err := w.guard(ctx, call.Bot.AppID, checkoutOf(tree))
	if err != nil {
		return git.Loss{}, err
	}
	return lossOp.in(ctx, w.Hosts, repo, tree.Worktree)
}

func discardCardKey(id string) string { return store.Key("worktree-discard", id) }

func (w *worktrees) keepAfterAll(_ context.Context, call *command.Call) (texts.Text, error) {
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		return w.Outbox.RetireCard(tx, discardCardKey(call.Action.Args["card"]), discardCancelled)
	})
}

// discard closes the topic's sessions. The worktree goes once their CLIs have, if it still holds only what was shown.
func (w *worktrees) discard(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	args := call.Action.Args
	tree, found := w.worktreeOf(args["dir"])
	if !found || tree.Stage == topic.WorktreeRemoved {
		return reply, wtIsGone.With(args["dir"])
	}
	dir := tree.Where()
	if loss, err := w.loss(ctx, call, tree); err != nil {
		return reply, err
	} else if loss.Token != args["token"] {
		return reply, errors.Join(discardMoved, w.DB.Update(func(tx *store.Tx) error {
			return w.Outbox.RetireCard(tx, discardCardKey(args["card"]), discardMoved)
		}))
	}
	users, err := w.usersAt(checkoutOf(tree), args["anchor"])
	if err != nil {
		return reply, err
	}
	// The agreement is stored after the close, so that a crash between the two leaves none to be acted on days later.
	return reply, w.holding(ctx, worktreeLock+dir, func() error {
		for _, info := range users {
			if err := w.Sessions.Do(ctx, info.ID, call.Closing()); err != nil && !errors.Is(err, session.ErrClosed) {
				return err
			}
		}
		return call.Commit(func(tx *store.Tx) error {
			tree, _, err := topic.Worktrees.Get(tx, dir)
			tree.Discard = args["token"]
			return errors.Join(err, w.put(tx, tree), w.lookAgain(tx, dir), w.Outbox.RetireCard(tx, discardCardKey(args["card"]), discardAgreed))
		})
	})
}

// usersAt returns the open sessions in a checkout, and refuses if one of them is not in the topic at anchor.
func (w *worktrees) usersAt(repo checkout, anchor string) (users []session.Info, err error) {
	err = w.DB.View(func(tx *store.Tx) error {
		all, err := sessionsIn(tx, repo)
		for _, info := range all {
			if place, _, _ := topic.PlaceOf(tx, info.ID); isOpen(info) && place.Anchor() != anchor {
				return discardInUse.With(info.ID[:8])
			} else if isOpen(info) {
				users = append(users, info)
			}
		}
		return err
	})
	return users, err
}
