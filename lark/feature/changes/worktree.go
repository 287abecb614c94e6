package changes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"botmux/bridge"
	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
)

// worktrees is the half of the feature that gives a topic a checkout of its own, and lands its branch.
type worktrees struct {
	*changes
	closings supervise.Queue[string]  // by the Where of the worktree; the value tells one request from the next
	landings supervise.Queue[landing] // by site
}

// The names of locks begin with these. Where one is taken inside another, it is in this order.
const (
	isolatingLock = "isolating " // and a topic.WishKey
	placingLock   = "placing "   // and the Where of a checkout, while a place beside it is chosen
	worktreeLock  = "worktree "  // and its Where, while it is set up or removed
	landingLock   = "landing "   // and a checkout's site
)

const (
	// gitLimit ends a hook, a fetch or a push that hangs, since it holds a lock on the repository.
	gitLimit = 10 * time.Minute
	// keepCards is how long Feishu lets a card's buttons work.
	keepCards = 14 * 24 * time.Hour
)

// withWorktrees completes the feature's parts.
func (c *changes) withWorktrees(parts *command.Parts) {
	w := &worktrees{changes: c}
	w.closings = supervise.Queue[string]{DB: c.DB, Bucket: "worktree-closings", Log: c.Log}
	w.landings = supervise.Queue[landing]{DB: c.DB, Bucket: "worktree-landings", Log: c.Log}
	parts.Commands = append(parts.Commands,
		command.Command{Name: "/worktree", Usage: wtUsage, Help: wtHelp, Right: route.Operate, Run: w.worktree},
		command.Command{Name: "/merge", Usage: mergeUsage, Help: mergeHelp, Right: route.Operate, Run: w.propose},
		command.Command{Name: "/pr", Usage: prUsage, Help: prHelp, Right: route.Operate, Run: w.pr},
		command.Command{Name: "/discard", Help: discardHelp, Right: route.Operate, Run: w.askToDiscard},
	)
	parts.Buttons = append(parts.Buttons,
		command.Button{Name: actionWorktreeAgain, Right: route.Operate, Run: w.tryAgain},
		command.Button{Name: actionWorktreeShare, Right: route.Operate, Run: w.doWithout},
		command.Button{Name: actionDiscardAsk, Right: route.Operate, Run: w.askToDiscard},
		command.Button{Name: actionDiscard, Right: route.Operate, Run: w.discard},
		command.Button{Name: actionDiscardNot, Right: route.Operate, Run: w.keepAfterAll},
		command.Button{Name: actionMerge, Right: route.Operate, Closed: true, Run: w.merge},
		command.Button{Name: actionMergeAnew, Right: route.Operate, Closed: true, Run: w.proposeAnew},
		command.Button{Name: actionMergeResolve, Right: route.Operate, Run: w.handOver},
	)
	parts.Routes = append(parts.Routes, ListWorktrees.Handler(func(ctx context.Context, _ api.None) ([]Worktree, error) {
		return list(ctx, c.DB.View, c.Hosts)
	}))
	parts.Work["new worktrees"] = func(ctx context.Context) error {
		return c.Topics.Wishes.Run(ctx, func(ctx context.Context, key string, _ topic.WorktreeWish) error {
			return c.patiently(ctx, func() error { return w.grant(ctx, key) })
		})
	}
	parts.Work["closed worktrees"] = func(ctx context.Context) error {
		return w.closings.Run(ctx, func(ctx context.Context, where, request string) error {
			return c.patiently(ctx, func() error { return w.tidy(ctx, where, request) })
		})
	}
	parts.Work["merges and pushes"] = func(ctx context.Context) error {
		return w.landings.Run(ctx, func(ctx context.Context, site string, _ landing) error {
			return c.patiently(ctx, func() error { return w.land(ctx, site) })
		})
	}
	w.addHooks(parts)
}

// addHooks goes ahead of the hooks of the other half, which must see the directory that a session has moved to.
func (w *worktrees) addHooks(parts *command.Parts) {
	other := *parts
	parts.Session.BeforeLaunch = func(ctx context.Context, info session.Info) (string, error) {
		dir, err := w.beforeLaunch(ctx, info)
		if info.Dir = cmp.Or(dir, info.Dir); err == nil && other.Session.BeforeLaunch != nil {
			_, err = other.Session.BeforeLaunch(ctx, info)
		}
		return dir, err
	}
	parts.Session.BeforePrompt = func(ctx context.Context, info session.Info, m bridge.Message) string {
		return w.whereabouts(info, m) + other.Session.BeforePrompt(ctx, info, m)
	}
	parts.Session.Hear = func(tx *store.Tx, info session.Info, out session.Output) error {
		return errors.Join(other.Session.Hear(tx, info, out), w.hearClosing(tx, info, out))
	}
	parts.Forget = func(tx *store.Tx, id string) error {
		return errors.Join(other.Forget(tx, id), briefings.Delete(tx, id), leaving.Delete(tx, id))
	}
	parts.Prune = func(now time.Time) error { return errors.Join(other.Prune(now), w.prune(now)) }
}

// guard is guarded for a bot, where there may be no session. It also notices a remote that was added.
func (w *worktrees) guard(ctx context.Context, app string, repo checkout) (checkout, error) {
	repo.Session = ""
	repo, err := w.guarded(ctx, session.Info{Spec: session.Spec{Bot: app}}, repo)
	if err != nil || repo.Confined {
		return repo, err
	}
	now, err := remoteOp.in(ctx, w.Hosts, repo, none{})
	if err == nil {
		repo.Remote, repo.RemotePin = now.Remote, now.RemotePin
	}
	return repo, err
}

func checkoutOf(tree topic.Worktree) checkout { return checkout{At: tree.At, facts: facts(tree.Repo)} }

func originOf(tree topic.Worktree) checkout { return checkout{At: tree.At, facts: facts(tree.Origin)} }

func (w *worktrees) worktreeOf(where string) (tree topic.Worktree, found bool) {
	_ = w.DB.View(func(tx *store.Tx) error { tree, found = topic.WorktreeOf(tx, where); return nil })
	return tree, found
}

// worktreeAround returns the worktree in which a session works.
func worktreeAround(tx *store.Tx, info session.Info) (topic.Worktree, bool) {
	if tree, found := topic.WorktreeOf(tx, info.Where()); found && runsOn(tree.At, info) {
		return tree, true
	}
	return topic.Worktree{}, false
}

func (w *worktrees) worktreeAround(info session.Info) (tree topic.Worktree, found bool) {
	_ = w.DB.View(func(tx *store.Tx) error { tree, found = worktreeAround(tx, info); return nil })
	return tree, found
}

// worktreeHere returns the worktree of the call's session, or else the newest that its topic has kept.
func (w *worktrees) worktreeHere(call *command.Call) (tree topic.Worktree, found bool) {
	if tree, found = w.worktreeAround(coming(call.Session)); found {
		return tree, true
	}
	_ = w.DB.View(func(tx *store.Tx) error {
		return topic.Worktrees.Each(tx, "", func(_ string, other topic.Worktree) error {
			if other.Place.Anchor() == call.Place.Anchor() && other.Stage != topic.WorktreeRemoved && other.Made.After(tree.Made) {
				tree, found = other, true
			}
			return nil
		})
	})
	return tree, found
}

func (w *worktrees) put(tx *store.Tx, tree topic.Worktree) error {
	tree.Repo.Sandbox, tree.Origin.Sandbox = nil, nil
	tx.OnCommit(func() { w.Events.Publish(worktreeChanged, tree.Where()) })
	return topic.Worktrees.Put(tx, tree.Where(), tree)
}

// sessionsAt returns the open sessions of all bots in the topic of place.
func sessionsAt(tx *store.Tx, place outbox.Place) (infos []session.Info) {
	ids, _ := topic.At(tx, place.Anchor()) // one that cannot be read is left where it is
	for _, id := range ids {
		if info, err := session.Get(tx, id); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

// sessionsIn returns the sessions, closed ones too, that work in the checkout or are about to.
func sessionsIn(tx *store.Tx, repo checkout) (infos []session.Info, err error) {
	err = session.Each(tx, func(info session.Info) error {
		if worksIn(info, repo) || worksIn(coming(info), repo) {
			infos = append(infos, info)
		}
		return nil
	})
	return infos, err
}

func worksIn(info session.Info, repo checkout) bool {
	return runsOn(repo.At, info) && within(info.Dir, repo.Dir)
}

func isOpen(info session.Info) bool { return info.Status != session.Closed }

// prune drops the records of cards that no longer work, and of removed worktrees that no session could return to.
func (w *worktrees) prune(now time.Time) error {
	return w.DB.Update(func(tx *store.Tx) error {
		var dirs []string
		known := map[string]bool{}
		err := session.Each(tx, func(info session.Info) error {
			dirs, known[info.ID] = append(dirs, info.Coming().Where()), true
			return nil
		})
		tasks, tasksErr := scheduledDirs(tx)
		if err = errors.Join(err, tasksErr); err != nil {
			return err
		}
		dirs = append(dirs, tasks...)
		return errors.Join(
			proposals.DeleteFunc(tx, "", func(_ string, p proposal) bool { return now.Sub(p.Shown) > keepCards }),
			isolations.DeleteFunc(tx, "", func(_ string, plan isolation) bool {
				return now.Sub(plan.Begun) > keepCards && len(sessionsAt(tx, plan.Place)) == 0
			}),
			topic.Worktrees.DeleteFunc(tx, "", func(top string, tree topic.Worktree) bool {
				if tree.At.Session != "" { // its machine goes with that session
					return !known[tree.At.Session]
				}
				return tree.Stage == topic.WorktreeRemoved && !slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, top) })
			}),
		)
	})
}

// holding runs work under a lock.
func (w *worktrees) holding(ctx context.Context, name string, work func() error) error {
	unlock, err := w.locks.lock(ctx, name)
	defer unlock()
	if err != nil {
		return err
	}
	return work()
}
