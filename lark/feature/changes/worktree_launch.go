package changes

import (
	"context"
	"errors"
	"fmt"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/workdir"
	"botmux/store"
)

// beforeLaunch returns the worktree that a session is to move into, if any, and has whichever it works in ready.
func (w *worktrees) beforeLaunch(ctx context.Context, info session.Info) (dir string, err error) {
	var place outbox.Place
	var placed bool
	if err = w.DB.View(func(tx *store.Tx) (err error) { place, placed, err = topic.PlaceOf(tx, info.ID); return err }); err != nil {
		return "", err
	}
	if placed {
		if err = errors.Join(w.wishIfSet(ctx, info, place), w.isolate(ctx, topic.WishKey(place, info.Where()))); err == nil {
			dir, err = w.destination(ctx, info, place)
		}
	}
	if dir != "" {
		info.Dir = dir
	}
	if tree, own := w.worktreeAround(info); own && err == nil {
		if !placed {
			place = tree.Place
		}
		err = w.ready(ctx, tree.Where(), place)
	}
	return dir, err
}

// wishIfSet asks for a worktree for a new topic, if its bot gives each one.
func (w *worktrees) wishIfSet(ctx context.Context, info session.Info, place outbox.Place) error {
	if !info.Launched.IsZero() || info.Conversation != "" || !w.isolates(info) {
		return nil
	}
	if top, err := topOp.on(ctx, w.Hosts, info.At(), info.Dir); top == "" {
		return err
	}
	key := topic.WishKey(place, info.Where())
	return w.DB.Update(func(tx *store.Tx) error {
		plan, wished, _ := isolations.Get(tx, key)
		if wished && runsOn(plan.At, info) && (plan.Made.IsZero() || unclaimed(tx, plan)) || w.Topics.Wishes.Bucket.Has(tx, key) {
			return nil
		}
		for _, other := range sessionsAt(tx, place) { // a second bot works where the first does
			if tree, own := worktreeAround(tx, coming(other)); own && runsOn(tree.At, info) || !other.Launched.IsZero() && other.Where() == info.Where() {
				return nil
			}
		}
		return w.Topics.WantWorktree(tx, place, topic.WorktreeWish{Dir: info.Where(), Title: info.Title})
	})
}

// isolates is topic.Isolates for a session, in whose directory a ~ of bots.json has been spelt out.
func (w *worktrees) isolates(info session.Info) bool {
	bot, _ := w.Bots.Bot(info.Bot)
	return topic.Isolates(bot, info.Dir) || info.Host != "" && topic.Isolates(bot, workdir.Portable(w.Hosts, info.At(), info.Dir))
}

// unclaimed reports a worktree that was asked for before its topic had a session, and still waits for one.
func unclaimed(tx *store.Tx, plan isolation) bool {
	if plan.Made.IsZero() {
		return false
	}
	tree, _, _ := topic.Worktrees.Get(tx, plan.spot().where())
	users, _ := sessionsIn(tx, plan.spot())
	return tree.Stage != topic.WorktreeRemoved && len(users) == 0
}

// destination returns where in its topic's worktree a session is to work, or "" if it stays where it is.
func (w *worktrees) destination(ctx context.Context, info session.Info, place outbox.Place) (dir string, err error) {
	var from, to string
	fresh := info.Launched.IsZero()
	err = w.DB.View(func(tx *store.Tx) error {
		plan, _, _ := isolations.Get(tx, topic.WishKey(place, info.Where()))
		if planned := fresh && runsOn(plan.At, info); planned && plan.failed() {
			return wtUndecided
		} else if planned && unclaimed(tx, plan) {
			from, to = plan.Leaving, plan.Spot.Dir
		}
		for _, other := range sessionsAt(tx, place) {
			switch tree, own := worktreeAround(tx, coming(other)); {
			case !own || !runsOn(tree.At, info):
			case other.ID == info.ID: // it may have been moved a moment ago
				dir = other.Coming().Dir
			case fresh && to == "":
				from, to = tree.Source, tree.Repo.Dir
			}
		}
		return nil
	})
	if err == nil && dir == "" && to != "" {
		return counterpartOp.on(ctx, w.Hosts, info.At(), move{info.Dir, from, to})
	}
	return dir, err
}

// ready returns once the worktree is there and set up. One that was removed is made again, at the same path.
func (w *worktrees) ready(ctx context.Context, where string, place outbox.Place) error {
	return w.holding(ctx, worktreeLock+where, func() error {
		tree, _, err := topic.Worktrees.Load(w.DB, where)
		there := false
		if err == nil && tree.Stage != topic.WorktreeRemoved {
			there, err = isDirOp.on(ctx, w.Hosts, tree.At, tree.Repo.Dir)
		}
		if err == nil && !there {
			tree.Place = place
			err = w.remake(ctx, tree)
		}
		if err != nil {
			return err
		}
		return w.setUp(ctx, where)
	})
}

func (w *worktrees) remake(ctx context.Context, tree topic.Worktree) error {
	// Until it is whole it counts as removed, also if it was deleted by hand.
	tree.Stage, tree.Discard = topic.WorktreeRemoved, ""
	if err := w.DB.Update(func(tx *store.Tx) error { return w.put(tx, tree) }); err != nil {
		return err
	}
	var made git.Worktree
	origin, err := w.guard(ctx, tree.Place.App, originOf(tree))
	if err == nil {
		made, err = w.addWorktree(ctx, origin, blueprint{Spot: git.Place{Dir: tree.Repo.Dir, Branch: tree.Branch}})
	}
	if isAway(err) {
		return err
	} else if err != nil {
		return wtNotRemade.With(tree.Repo.Dir, texts.Of(err))
	}
	tree.Repo, tree.Stale, tree.Made = made.Repo, made.Stale, time.Now()
	return w.DB.Update(func(tx *store.Tx) error {
		// What the sessions have found out about the old one may no longer hold, such as where its git directory is.
		var err error
		now := stored(checkoutOf(tree))
		for _, key := range checkouts.Keys(tx, "") {
			if old, _, _ := checkouts.Get(tx, key); old.site() == now.site() {
				err = errors.Join(err, checkouts.Put(tx, key, now))
			}
		}
		return errors.Join(err, w.announce(tx, tree, wtRemade))
	})
}

// briefings holds, by session, the worktree of which its agent was last told.
const briefings = store.Bucket[briefing]("worktree-briefings")

type briefing struct {
	Made  time.Time `json:"made"`  // of the worktree
	Token string    `json:"token"` // of the message that says so
}

// whereabouts tells an agent once where it works. The paths in its conversation would lead it back to the shared checkout.
func (w *worktrees) whereabouts(info session.Info, m bridge.Message) string {
	tree, own := w.worktreeAround(info)
	if !own || m.Command != "" {
		return ""
	}
	if told, _, _ := briefings.Load(w.DB, info.ID); told.Made.Equal(tree.Made) && told.Token != m.Token {
		return ""
	}
	_ = briefings.Save(w.DB, info.ID, briefing{tree.Made, m.Token}) // or else it is told again
	return fmt.Sprintf("You work in %s, a git worktree of %s on the branch %s. Read and edit files only in this worktree, "+
		"whatever paths came up earlier, and look at a file again before you rely on it.\n", info.Dir, tree.Source, tree.Branch)
}
