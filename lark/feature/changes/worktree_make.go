package changes

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

const (
	isolations = store.Bucket[isolation]("worktree-isolations") // by anchor

	actionWorktreeAgain = "worktree_again"
	actionWorktreeShare = "worktree_share"
)

// An isolation is what has become of a topic's last wish for a worktree. It lasts until the topic's sessions are closed.
type isolation struct {
	topic.WorktreeWish
	Begun   time.Time  `json:"begun"`
	Spot    git.Place  `json:"spot,omitzero"`     // stored first, so that a repeat after a kill makes no second worktree
	Leaving string     `json:"leaving,omitempty"` // the top of the checkout whose sessions move
	Made    time.Time  `json:"made,omitzero"`
	Failure texts.Text `json:"failure,omitzero"` // while a card asks what to do about it
}

func (plan isolation) failed() bool { return plan.Failure != texts.Text{} }

func (plan isolation) asksFor(wish topic.WorktreeWish) bool {
	return plan.Dir == wish.Dir && plan.Branch == wish.Branch
}

func (plan isolation) cardKey() string { return store.Key("worktree-failure", plan.ID) }

// worktree is /worktree. It holds up the topic's later messages until they are sure to go to the worktree.
func (w *worktrees) worktree(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	wish := topic.WorktreeWish{Dir: call.Session.Coming().Dir, Title: call.Session.Title}
	if call.Args != "" {
		wish.Branch, err = topic.ReadBranch(ctx, call.Args)
	}
	if err == nil && wish.Dir == "" {
		wish.Dir, err = w.Topics.DirAt(call.Bot, call.Place)
	}
	switch tree, has := w.worktreeOf(wish.Dir); {
	case err != nil:
		return reply, err
	case call.Session.Adopted():
		return reply, session.ErrAdopted
	case wish.Dir == "":
		return reply, wtNeedsRepository
	case has && (tree.Place.Anchor() == call.Place.Anchor() || w.cameWith(call.Session, tree)):
		return wtAlready.With(tree.Repo.Dir, tree.Branch), nil
	case !has && git.Top(wish.Dir) == "":
		return reply, wtNoRepository.With(wish.Dir)
	}
	// The command stays in the inbox meanwhile, so that a crash lets no later message get ahead of it.
	err = w.DB.Update(func(tx *store.Tx) (err error) {
		pending, _, _ := w.Topics.Wishes.Bucket.Get(tx, call.Place.Anchor())
		if last, _, _ := isolations.Get(tx, call.Place.Anchor()); last.asksFor(wish) && unclaimed(tx, last) {
			reply = wtAlready.With(last.Spot.Dir, last.Spot.Branch)
		} else if !(isolation{WorktreeWish: pending}).asksFor(wish) {
			err = w.Topics.WantWorktree(tx, call.Place, wish)
		}
		if call.Session.ID == "" {
			err = errors.Join(err, w.Topics.Choose(tx, call.Place, wish.Dir))
		}
		return err
	})
	if err != nil {
		return reply, err
	}
	return reply, w.isolate(ctx, call.Place.Anchor())
}

// cameWith reports whether the session was relayed from the topic for which the worktree was made.
func (w *worktrees) cameWith(info session.Info, tree topic.Worktree) (here bool) {
	_ = w.DB.View(func(tx *store.Tx) error {
		former, err := topic.FormerPlaces(tx, info.ID)
		for _, place := range former {
			here = here || place.Anchor() == tree.Place.Anchor()
		}
		return err
	})
	return here
}

// grant runs the queue of wishes. It sets the worktree up at once, and does not leave that to the first message.
func (w *worktrees) grant(ctx context.Context, anchor string, _ topic.WorktreeWish) error {
	if err := w.isolate(ctx, anchor); err != nil {
		return err
	}
	plan, _, err := isolations.Load(w.DB, anchor)
	if plan.Made.IsZero() {
		return err
	}
	return w.holding(ctx, worktreeLock+plan.Spot.Dir, func() error { return w.setUp(ctx, plan.Spot.Dir) })
}

// isolate makes the worktree that a topic is waiting for, if any, and moves its sessions. It tells the topic if it cannot.
func (w *worktrees) isolate(ctx context.Context, anchor string) error {
	return w.holding(ctx, isolatingLock+anchor, func() error {
		wish, pending, err := w.Topics.Wishes.Bucket.Load(w.DB, anchor)
		if !pending {
			return err
		}
		plan, _, _ := isolations.Load(w.DB, anchor) // after damage it starts again
		if plan.ID != wish.ID {
			last := plan
			if plan = (isolation{WorktreeWish: wish, Begun: time.Now()}); last.failed() && last.asksFor(wish) {
				plan.Spot = last.Spot // which may hold half a worktree
			}
			err = w.DB.Update(func(tx *store.Tx) error { return w.Outbox.RetireCard(tx, last.cardKey(), wtTriedAgain) })
		}
		if err == nil && plan.Made.IsZero() {
			err = w.make(ctx, &plan)
		}
		if err == nil && !plan.Made.IsZero() {
			err = w.moveSessions(ctx, plan)
		}
		if err != nil {
			return err
		}
		return w.whileWished(plan, func(tx *store.Tx) error { return w.Topics.Wishes.Bucket.Delete(tx, anchor) })
	})
}

// isWished is false once the topic has been closed, or has asked for another worktree.
func (w *worktrees) isWished(tx *store.Tx, plan isolation) bool {
	wish, _, _ := w.Topics.Wishes.Bucket.Get(tx, plan.Place.Anchor())
	return wish.ID == plan.ID
}

// whileWished stores the plan and does the rest, unless the plan has been given up.
func (w *worktrees) whileWished(plan isolation, rest func(*store.Tx) error) error {
	return w.DB.Update(func(tx *store.Tx) error {
		if !w.isWished(tx, plan) {
			return nil
		}
		return errors.Join(isolations.Put(tx, plan.Place.Anchor(), plan), rest(tx))
	})
}

// make stores the worktree or, if it cannot be made, the question. Its own error is one after which it is tried again.
func (w *worktrees) make(ctx context.Context, plan *isolation) error {
	limited, cancel := context.WithTimeoutCause(ctx, gitLimit, gitTookTooLong)
	defer cancel()
	tree, err := w.build(limited, plan)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case plan.AsItIs && errors.Is(err, git.NotARepository):
		return nil
	case err != nil:
		plan.Failure = texts.Of(err)
		return w.whileWished(*plan, func(tx *store.Tx) error {
			return w.Outbox.SetCard(tx, plan.cardKey(), plan.Place, w.failureCard(*plan))
		})
	}
	plan.Made = tree.Made
	return w.DB.Update(func(tx *store.Tx) error {
		if !w.isWished(tx, *plan) {
			return errors.Join(w.put(tx, tree), w.lookAgain(tx, tree.Repo.Dir))
		}
		var notes []texts.Text
		for _, info := range sessionsAt(tx, plan.Place) {
			if !info.Launched.IsZero() && !plan.AsItIs {
				notes = []texts.Text{wtMovedAlong.With(plan.Leaving)}
			}
		}
		return errors.Join(isolations.Put(tx, plan.Place.Anchor(), *plan), w.announce(tx, tree, notes...))
	})
}

// build runs git. It may be repeated with the plan that it has stored.
func (w *worktrees) build(ctx context.Context, plan *isolation) (tree topic.Worktree, err error) {
	from, err := w.sourceOf(ctx, *plan)
	if err != nil {
		return tree, err
	}
	origin, target := from, ""
	if parent, own := w.worktreeOf(plan.Dir); own { // which may be removed before this one is
		origin, target = w.guard(ctx, plan.Place.App, parent.Origin), parent.Target
	}
	if plan.Leaving = from.Dir; plan.Spot.Dir == "" {
		if plan.Spot, err = w.findSpot(ctx, origin, *plan); err != nil {
			return tree, err
		}
	}
	if err = w.whileWished(*plan, func(*store.Tx) error { return nil }); err == nil && plan.AsItIs {
		err = from.BranchOff(ctx, plan.Spot.Branch)
	}
	if err != nil {
		return tree, err
	}
	made, err := origin.AddWorktree(ctx, plan.Spot)
	if err == nil && plan.AsItIs {
		if target == "" {
			target, err = from.Branch(ctx)
		}
		made.Target, err = cmp.Or(target, made.Target), errors.Join(err, made.Copy(ctx, from))
	}
	return topic.Worktree{Worktree: made, Origin: origin, Place: plan.Place, Title: card.Line(plan.Title, 50), Made: time.Now()}, err
}

// sourceOf prefers the checkout as it was found before the topic's agent first ran in it.
func (w *worktrees) sourceOf(ctx context.Context, plan isolation) (repo git.Repo, err error) {
	var info session.Info
	if err = w.DB.View(func(tx *store.Tx) (err error) { info, err = topic.SessionAt(tx, plan.Place); return err }); err != nil {
		return repo, err
	}
	switch parent, own := w.worktreeOf(plan.Dir); {
	case own && plan.AsItIs:
		err = w.ready(ctx, parent.Repo.Dir, parent.Place)
		parent, _ = w.worktreeOf(plan.Dir)
		repo = parent.Repo
	case own:
		repo = parent.Repo
	case info.Dir == plan.Dir && !info.Launched.IsZero():
		repo, err = w.checkout(ctx, info)
	default:
		repo, err = w.open(ctx, plan.Dir, w.folder())
	}
	if err != nil {
		return repo, err
	}
	return w.guard(ctx, plan.Place.App, repo), nil
}

func (w *worktrees) findSpot(ctx context.Context, origin git.Repo, plan isolation) (git.Place, error) {
	var taken []git.Place
	err := w.DB.View(func(tx *store.Tx) error {
		for _, dir := range topic.Worktrees.Keys(tx, origin.Dir) {
			taken = append(taken, git.Place{Dir: dir})
		}
		return nil
	})
	if err != nil {
		return git.Place{}, err
	}
	return origin.FindPlace(ctx, card.Line(plan.Title, 100), plan.Branch, taken...)
}

// counterpart returns the directory of a worktree that stands for dir, or "" if dir is not in the checkout at top.
// A folder that git does not track, or that is a link, has the worktree's top stand for it.
func counterpart(dir, top, worktree string) string {
	below, err := filepath.Rel(top, adapters.RealPath(dir))
	if err != nil || !filepath.IsLocal(below) {
		return ""
	}
	if there := filepath.Join(worktree, below); config.IsDir(there) && adapters.RealPath(there) == there {
		return there
	}
	return worktree
}

// moveSessions has each of the topic's sessions in the old checkout go on in the worktree, once its turn is over.
func (w *worktrees) moveSessions(ctx context.Context, plan isolation) error {
	return w.eachSession(plan, func(info session.Info) error {
		dir := counterpart(info.Coming().Dir, plan.Leaving, plan.Spot.Dir)
		if dir == "" {
			return nil
		}
		if err := w.Sessions.Do(ctx, info.ID, session.Reconfigure(func(next *session.Workspace) { next.Dir = dir })); err != nil {
			return err
		}
		return w.DB.Update(func(tx *store.Tx) error {
			place, _, err := topic.PlaceOf(tx, info.ID)
			return errors.Join(err, schedule.Redirect(tx, topic.TargetAt(place), dir))
		})
	})
}

// eachSession passes over those that refuse, since they are adopted, damaged or closed.
func (w *worktrees) eachSession(plan isolation, do func(session.Info) error) error {
	var infos []session.Info
	err := w.DB.View(func(tx *store.Tx) error { infos = sessionsAt(tx, plan.Place); return nil })
	for _, info := range infos {
		failure := do(info)
		if _, refused := errors.AsType[texts.Text](failure); !refused {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (w *worktrees) failureCard(plan isolation) card.Card {
	bot, _ := w.Bots.Bot(plan.Place.App)
	button := func(label texts.Text, name string, style card.Style) card.Button {
		action := card.Action{Name: name}.With("anchor", plan.Place.Anchor()).With("wish", plan.ID)
		return card.Button{Label: label.In(bot.Lang), Style: style, Action: action}
	}
	return card.Card{Title: wtFailedTitle.In(bot.Lang), Color: card.Red, Body: []card.Element{
		card.Text(plan.Failure.In(bot.Lang)),
		card.Text(wtFailedAsk.With(plan.Dir).In(bot.Lang)),
		card.Buttons(button(wtAgain, actionWorktreeAgain, card.Primary), button(wtShare, actionWorktreeShare, "")),
	}}
}

// asked returns the failure on whose card the click was made, if that is still open.
func asked(tx *store.Tx, call *command.Call) (isolation, error) {
	plan, _, err := isolations.Get(tx, call.Action.Args["anchor"])
	if plan.ID != call.Action.Args["wish"] || !plan.failed() {
		return plan, cmp.Or[error](err, texts.CardOutOfDate)
	}
	return plan, nil
}

func (w *worktrees) tryAgain(_ context.Context, call *command.Call) (texts.Text, error) {
	return wtTriedAgain, call.Commit(func(tx *store.Tx) error {
		plan, err := asked(tx, call)
		if err != nil {
			return err
		}
		return w.Topics.WantWorktree(tx, plan.Place, plan.WorktreeWish)
	})
}

func (w *worktrees) doWithout(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	var plan isolation
	err = call.Commit(func(tx *store.Tx) (err error) {
		if plan, err = asked(tx, call); err != nil {
			return err
		}
		anchor := plan.Place.Anchor()
		plan.Failure = texts.Text{}
		return errors.Join(isolations.Put(tx, anchor, plan), w.Topics.Wishes.Bucket.Delete(tx, anchor),
			w.Outbox.RetireCard(tx, plan.cardKey(), wtShared.With(plan.Dir)))
	})
	if err != nil {
		return reply, err
	}
	// A change of nothing lets a session try again to launch, and leaves a running CLI alone.
	return reply, w.eachSession(plan, func(info session.Info) error {
		return w.Sessions.Do(ctx, info.ID, session.Reconfigure(func(*session.Workspace) {}))
	})
}

func scheduledDirs(tx *store.Tx) (dirs []string, err error) {
	tasks, err := schedule.List(tx)
	for _, task := range tasks {
		dirs = append(dirs, task.Target.Dir)
	}
	return dirs, err
}
