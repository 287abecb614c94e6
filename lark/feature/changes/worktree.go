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
	"botmux/session/git"
	"botmux/session/supervise"
	"botmux/store"
)

// worktrees is the half of the feature that gives a topic a checkout of its own, and lands its branch.
type worktrees struct {
	*changes
	closings supervise.Queue[string]  // by directory; the value tells one request from the next
	landings supervise.Queue[landing] // by directory
}

// The names of locks begin with these. Where one is taken inside another, it is in this order.
const (
	isolatingLock = "isolating " // and an anchor
	worktreeLock  = "worktree "  // and its directory, while it is set up or removed
	landingLock   = "landing "   // and a checkout's directory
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
		return Worktrees(ctx, c.DB.View)
	}))
	parts.Work["new worktrees"] = func(ctx context.Context) error { return c.Topics.Wishes.Run(ctx, w.grant) }
	parts.Work["closed worktrees"] = func(ctx context.Context) error { return w.closings.Run(ctx, w.tidy) }
	parts.Work["merges and pushes"] = func(ctx context.Context) error {
		return w.landings.Run(ctx, func(ctx context.Context, dir string, _ landing) error { return w.land(ctx, dir) })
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

// folder holds the temporary files of the Repos that outlive a session.
func (w *worktrees) folder() string { return w.Home.Path("data", "worktrees") }

// guard is guarded for a bot, where there may be no session.
func (w *worktrees) guard(ctx context.Context, app string, repo git.Repo) git.Repo {
	repo.Store = w.folder()
	return w.guarded(ctx, session.Info{Spec: session.Spec{Bot: app}}, repo).WithRemote(ctx)
}

// stored leaves out what guard works out afresh each time.
func stored(repo git.Repo) git.Repo {
	repo.Sandbox = nil
	return repo
}

func (w *worktrees) worktreeOf(dir string) (tree topic.Worktree, found bool) {
	_ = w.DB.View(func(tx *store.Tx) error { tree, found = topic.WorktreeOf(tx, dir); return nil })
	return tree, found
}

// worktreeHere returns the worktree of the call's session, or else the newest that its topic has kept.
func (w *worktrees) worktreeHere(call *command.Call) (tree topic.Worktree, found bool) {
	if tree, found = w.worktreeOf(call.Session.Coming().Dir); found {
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
	tree.Repo, tree.Origin = stored(tree.Repo), stored(tree.Origin)
	tx.OnCommit(func() { w.Events.Publish(worktreeChanged, tree.Repo.Dir) })
	return topic.Worktrees.Put(tx, tree.Repo.Dir, tree)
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

// sessionsIn returns the sessions, closed ones too, that work in dir or are about to.
func sessionsIn(tx *store.Tx, dir string) (infos []session.Info, err error) {
	err = session.Each(tx, func(info session.Info) error {
		if within(info.Dir, dir) || within(info.Coming().Dir, dir) {
			infos = append(infos, info)
		}
		return nil
	})
	return infos, err
}

func isOpen(info session.Info) bool { return info.Status != session.Closed }

// prune drops the records of cards that no longer work, and of removed worktrees that no session could return to.
func (w *worktrees) prune(now time.Time) error {
	return w.DB.Update(func(tx *store.Tx) error {
		var dirs []string
		err := session.Each(tx, func(info session.Info) error { dirs = append(dirs, info.Coming().Dir); return nil })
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
