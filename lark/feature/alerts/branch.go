package alerts

import (
	"context"
	"strings"

	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

type owner struct {
	place    outbox.Place
	worktree topic.Worktree
}

// routeToOwner sends an event about a branch to the topic whose worktree has that branch, if there is one.
func (a *alerts) routeToOwner(ctx context.Context, h record, e *event, in *arrival) {
	owners, err := store.Read(a.DB, func(tx *store.Tx) ([]owner, error) { return ownersOf(tx, h.Bot, e.Branch) })
	if err != nil {
		a.Log.Warn("cannot look for the topic that owns a branch, so the event gets its own", "error", err)
	}
	for _, o := range owners {
		// Another repository, or a stranger's fork, may have a branch of the same name.
		project := o.worktree.Project(ctx, a.Hosts) // without one, the name of the branch is all that we have
		if known := project != "" && e.Repo != ""; known && !strings.EqualFold(project, e.Repo) || !known && e.Fork {
			continue
		}
		if !h.allows(o.place.Chat) {
			in.Why = whyOwnerElsewhere.With(e.Branch, o.place.Chat)
			continue
		}
		in.Place, in.Joins, in.Dir, in.Why = o.place, true, o.worktree.Where(), whyOwner.With(e.Branch)
		return
	}
}

func ownersOf(tx *store.Tx, app, branch string) (owners []owner, err error) {
	exists := false // most branches are nobody's, and then no session need be read
	err = topic.Worktrees.Each(tx, "", func(_ string, w topic.Worktree) error {
		exists = exists || w.Branch == branch
		return nil
	})
	if err != nil || !exists {
		return nil, err
	}
	err = topic.Each(tx, app, func(id string, place outbox.Place) error {
		info, _ := session.Get(tx, id) // a damaged one owns nothing
		if w, found := topic.WorktreeOf(tx, info.Where()); found && w.Branch == branch {
			owners = append(owners, owner{place, w})
		}
		return nil
	})
	return owners, err
}
