package changes

import (
	"cmp"
	"context"
	"errors"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/workflow/schedule"
)

const (
	isolations = store.Bucket[isolation]("worktree-isolations") // by topic.WishKey

	actionWorktreeAgain = "worktree_again"
	actionWorktreeShare = "worktree_share"
)

// An isolation is what has become of a topic's last wish for a worktree. It lasts until the topic's sessions are closed.
type isolation struct {
	topic.WorktreeWish
	At      host.Address `json:"at,omitzero"`
	Begun   time.Time    `json:"begun"`
	Spot    git.Place    `json:"spot,omitzero"`     // stored first, so that a repeat after a kill makes no second worktree
	Leaving string       `json:"leaving,omitempty"` // the top of the checkout whose sessions move
	Made    time.Time    `json:"made,omitzero"`
	Failure texts.Text   `json:"failure,omitzero"` // while a card asks what to do about it
}

func (plan isolation) failed() bool { return plan.Failure != texts.Text{} }

func (plan isolation) asksFor(wish topic.WorktreeWish) bool {
	return plan.Dir == wish.Dir && plan.Branch == wish.Branch
}

func (plan isolation) key() string { return topic.WishKey(plan.Place, plan.Dir) }

// spot is the checkout that it makes, with only its directory filled in.
func (plan isolation) spot() checkout { return checkout{At: plan.At, facts: facts{Dir: plan.Spot.Dir}} }

func (plan isolation) cardKey() string { return store.Key("worktree-failure", plan.ID) }

// worktree is /worktree. It holds up the topic's later messages until they are sure to go to the worktree.
func (w *worktrees) worktree(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	wish := topic.WorktreeWish{Dir: call.Session.Coming().Where(), Title: call.Session.Title}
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
	case has:
		err = w.reach(ctx, checkoutOf(tree))
	default:
		err = w.checkRepository(ctx, call.Session.ID, wish.Dir)
	}
	if err != nil {
		return reply, err
	}
	key := topic.WishKey(call.Place, wish.Dir)
	// The command stays in the inbox meanwhile, so that a crash lets no later message get ahead of it.
	err = w.DB.Update(func(tx *store.Tx) (err error) {
		pending, _, _ := w.Topics.Wishes.Bucket.Get(tx, key)
		if last, _, _ := isolations.Get(tx, key); last.asksFor(wish) && unclaimed(tx, last) {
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
	if err = w.isolate(ctx, key); err != nil {
		return later(err)
	}
	return reply, nil
}

// checkRepository refuses a directory that is in none, as the session sees it.
func (w *worktrees) checkRepository(ctx context.Context, id, where string) error {
	name, dir := workdir.Split(where)
	top, err := topOp.on(ctx, w.Hosts, w.machine(name, id), dir)
	if err == nil && top == "" {
		return wtNoRepository.With(where)
	}
	return err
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
func (w *worktrees) grant(ctx context.Context, key string) error {
	if err := w.isolate(ctx, key); err != nil {
		return err
	}
	plan, _, err := isolations.Load(w.DB, key)
	if plan.Made.IsZero() {
		return err
	}
	where := plan.spot().where()
	return w.holding(ctx, worktreeLock+where, func() error { return w.setUp(ctx, where) })
}

// isolate makes the worktree that a topic is waiting for, if any, and moves its sessions. It tells the topic if it cannot.
func (w *worktrees) isolate(ctx context.Context, key string) error {
	return w.holding(ctx, isolatingLock+key, func() error {
		wish, pending, err := w.Topics.Wishes.Bucket.Load(w.DB, key)
		if !pending {
			return err
		}
		plan, _, _ := isolations.Load(w.DB, key) // after damage it starts again
		if plan.ID != wish.ID {
			plan, err = w.replan(plan, wish)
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
		return w.whileWished(plan, func(tx *store.Tx) error { return w.Topics.Wishes.Bucket.Delete(tx, key) })
	})
}

// replan returns the plan for a new wish, which takes the place of the last.
func (w *worktrees) replan(last isolation, wish topic.WorktreeWish) (isolation, error) {
	var info session.Info
	err := w.DB.Update(func(tx *store.Tx) (err error) {
		info, err = topic.SessionAt(tx, wish.Place)
		return errors.Join(err, w.Outbox.RetireCard(tx, last.cardKey(), wtTriedAgain))
	})
	plan := isolation{WorktreeWish: wish, At: w.machine(workdir.Host(wish.Dir), info.ID), Begun: time.Now()}
	if last.failed() && last.asksFor(wish) && last.At == plan.At {
		plan.Spot = last.Spot // which may hold half a worktree
	}
	return plan, err
}

// isWished is false once the topic has been closed, or has asked for another worktree.
func (w *worktrees) isWished(tx *store.Tx, plan isolation) bool {
	wish, _, _ := w.Topics.Wishes.Bucket.Get(tx, plan.key())
	return wish.ID == plan.ID
}

// whileWished stores the plan and does the rest, unless the plan has been given up.
func (w *worktrees) whileWished(plan isolation, rest func(*store.Tx) error) error {
	return w.DB.Update(func(tx *store.Tx) error {
		if !w.isWished(tx, plan) {
			return nil
		}
		return errors.Join(isolations.Put(tx, plan.key(), plan), rest(tx))
	})
}

// make stores the worktree or, if it cannot be made, the question. Its own error is one after which it is tried again.
func (w *worktrees) make(ctx context.Context, plan *isolation) error {
	tree, err := w.build(ctx, plan)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case isAway(err):
		return err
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
			return errors.Join(w.put(tx, tree), w.lookAgain(tx, tree.Where()))
		}
		var notes []texts.Text
		for _, info := range sessionsAt(tx, plan.Place) {
			if runsOn(plan.At, info) && !info.Launched.IsZero() && !plan.AsItIs {
				notes = []texts.Text{wtMovedAlong.With(plan.Leaving)}
			}
		}
		return errors.Join(isolations.Put(tx, plan.key(), *plan), w.announce(tx, tree, notes...))
	})
}

// build runs git. It may be repeated with the plan that it has stored.
func (w *worktrees) build(ctx context.Context, plan *isolation) (tree topic.Worktree, err error) {
	from, err := w.sourceOf(ctx, *plan)
	if err != nil {
		return tree, err
	}
	origin, how := from, blueprint{}
	if parent, own := w.parentOf(*plan); own { // which may be removed before this one is
		origin, err = w.guard(ctx, plan.Place.App, originOf(parent))
		how.Target = parent.Target
	}
	if plan.Leaving = from.Dir; err == nil {
		err = w.chooseSpot(ctx, origin, plan)
	}
	if err != nil {
		return tree, err
	}
	if how.Spot = plan.Spot; plan.AsItIs {
		how.Like = new(git.Repo(from.facts))
	}
	made, err := w.addWorktree(ctx, origin, how)
	return topic.Worktree{
		Worktree: made, At: plan.At, Origin: git.Repo(origin.facts), Place: plan.Place, Title: card.Line(plan.Title, 50), Made: time.Now(),
	}, err
}

// addWorktree takes only the worktree that was asked for, since its directory is its key.
func (w *worktrees) addWorktree(ctx context.Context, origin checkout, how blueprint) (git.Worktree, error) {
	made, err := addWorktreeOp.in(ctx, w.Hosts, origin, how)
	if err == nil && made.Repo.Dir != how.Spot.Dir {
		err = hostTalksNonsense.With(origin.At.Host)
	}
	return made, err
}

// parentOf returns the worktree of ours from which the plan starts, if it does.
func (w *worktrees) parentOf(plan isolation) (topic.Worktree, bool) {
	parent, own := w.worktreeOf(plan.Dir)
	return parent, own && parent.At == plan.At
}

// sourceOf prefers the checkout as it was found before the topic's agent first ran in it.
func (w *worktrees) sourceOf(ctx context.Context, plan isolation) (repo checkout, err error) {
	var info session.Info
	if err = w.DB.View(func(tx *store.Tx) (err error) { info, err = topic.SessionAt(tx, plan.Place); return err }); err != nil {
		return repo, err
	}
	switch parent, own := w.parentOf(plan); {
	case own && plan.AsItIs:
		err = w.ready(ctx, parent.Where(), parent.Place)
		parent, _ = w.parentOf(plan)
		repo = checkoutOf(parent)
	case own:
		repo = checkoutOf(parent)
	case info.Where() == plan.Dir && !info.Launched.IsZero():
		repo, err = w.checkout(ctx, info)
	default:
		_, dir := workdir.Split(plan.Dir)
		repo, err = w.open(ctx, plan.At, dir, "")
	}
	if err != nil {
		return repo, err
	}
	return w.guard(ctx, plan.Place.App, repo)
}

// chooseSpot stores the plan with a place for its worktree. Where each session has a machine of its own, the names
// still differ, so that a worktree has one record and its branch meets no other on the remote.
func (w *worktrees) chooseSpot(ctx context.Context, origin checkout, plan *isolation) error {
	return w.holding(ctx, placingLock+origin.where(), func() (err error) {
		if plan.Spot.Dir == "" {
			wanted := search{Title: card.Line(plan.Title, 100), Branch: plan.Branch}
			if wanted.Taken, err = store.Read(w.DB, func(tx *store.Tx) ([]git.Place, error) { return takenBeside(tx, origin) }); err == nil {
				plan.Spot, err = findPlaceOp.in(ctx, w.Hosts, origin, wanted)
			}
		}
		if err != nil {
			plan.Spot = git.Place{}
			return err
		}
		return w.whileWished(*plan, func(*store.Tx) error { return nil })
	})
}

func takenBeside(tx *store.Tx, origin checkout) (taken []git.Place, err error) {
	for _, where := range topic.Worktrees.Keys(tx, origin.where()) {
		_, dir := workdir.Split(where)
		taken = append(taken, git.Place{Dir: dir})
	}
	err = isolations.Each(tx, "", func(_ string, other isolation) error {
		if other.At.Host == origin.At.Host && other.At != origin.At { // on one machine, its directory is there already
			taken = append(taken, other.Spot)
		}
		return nil
	})
	return taken, err
}

// moveSessions has each of the topic's sessions in the old checkout go on in the worktree, once its turn is over.
func (w *worktrees) moveSessions(ctx context.Context, plan isolation) error {
	return w.eachSession(plan, func(info session.Info) error {
		dir, err := counterpartOp.on(ctx, w.Hosts, plan.At, move{info.Coming().Dir, plan.Leaving, plan.Spot.Dir})
		if dir == "" {
			return err
		}
		err = w.Sessions.Do(ctx, info.ID, session.Reconfigure(func(next *session.Workspace) {
			if next.Host == plan.At.Host { // it may have left for another meanwhile
				next.Dir = dir
			}
		}))
		if err != nil {
			return err
		}
		return w.DB.Update(func(tx *store.Tx) error {
			place, _, err := topic.PlaceOf(tx, info.ID)
			return errors.Join(err, schedule.Redirect(tx, topic.TargetAt(place), workdir.Join(plan.At.Host, dir)))
		})
	})
}

// eachSession takes those on the plan's machine. It passes over those that refuse, since they are adopted, damaged or closed.
func (w *worktrees) eachSession(plan isolation, do func(session.Info) error) error {
	var infos []session.Info
	err := w.DB.View(func(tx *store.Tx) error { infos = sessionsAt(tx, plan.Place); return nil })
	for _, info := range infos {
		if !runsOn(plan.At, coming(info)) {
			continue
		}
		failure := do(info)
		if _, refused := errors.AsType[texts.Text](failure); !refused || isAway(failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (w *worktrees) failureCard(plan isolation) card.Card {
	bot, _ := w.Bots.Bot(plan.Place.App)
	button := func(label texts.Text, name string, style card.Style) card.Button {
		action := card.Action{Name: name}.With("anchor", plan.key()).With("wish", plan.ID)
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
		plan.Failure = texts.Text{}
		return errors.Join(isolations.Put(tx, plan.key(), plan), w.Topics.Wishes.Bucket.Delete(tx, plan.key()),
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
