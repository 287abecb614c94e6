package changes

import (
	"context"
	"errors"
	"strings"

	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

const (
	// checkouts has what git.Open found, by session and by each directory in which that has worked.
	checkouts = store.Bucket[git.Repo]("changes-checkouts")
	// ownCheckouts lists the worktrees that botmux made for topics, by their Dir.
	ownCheckouts = store.Bucket[git.Repo]("changes-own-checkouts")
	// exposed lists the repositories that a confined agent could have written, by CommonDir.
	exposed = store.Bucket[git.Repo]("changes-exposed")
)

// storeOf is the folder of a session's snapshots.
func (c *changes) storeOf(id string) string { return c.Home.Path("data", "snapshots", id) }

// checkout returns the checkout in which a session works now, or git.NotARepository. It is
// found once and then stored, so that nothing which the agent writes later can lead us elsewhere.
func (c *changes) checkout(ctx context.Context, info session.Info) (git.Repo, error) {
	key := store.Key(info.ID, info.Dir)
	repo, found, err := checkouts.Load(c.DB, key)
	if err == nil && !found {
		repo, err = c.open(ctx, info.Dir, c.storeOf(info.ID))
	}
	if err != nil {
		return repo, err
	}
	if repo = c.distrusted(repo); found && (repo.Confined || !info.Confined) {
		return repo, nil
	}
	err = c.DB.Update(func(tx *store.Tx) (err error) {
		if info.Confined && !exposed.Has(tx, repo.CommonDir) {
			err = exposed.Put(tx, repo.CommonDir, repo)
		}
		repo.Confined = repo.Confined || info.Confined
		return errors.Join(err, checkouts.Put(tx, key, repo))
	})
	return repo, err
}

// open is git.Open, except in a worktree of our own making, which is known already.
func (c *changes) open(ctx context.Context, dir, folder string) (repo git.Repo, err error) {
	own := false
	_ = c.DB.View(func(tx *store.Tx) error { repo, own = ownCheckout(tx, dir); return nil })
	if own {
		repo.Store = folder
	} else if repo, err = git.Open(ctx, dir, folder); err != nil {
		return repo, err
	}
	return c.distrusted(repo), nil
}

// ownCheckout returns the topic's worktree that holds dir, if there is one.
func ownCheckout(tx *store.Tx, dir string) (repo git.Repo, found bool) {
	for _, top := range ownCheckouts.Keys(tx, "") {
		if within(dir, top) {
			repo, found, _ = ownCheckouts.Get(tx, top)
		}
	}
	return repo, found
}

// distrusted marks a repository that a confined agent could have written, also one that it could have made inside another.
func (c *changes) distrusted(repo git.Repo) git.Repo {
	_ = c.DB.View(func(tx *store.Tx) error {
		return exposed.Each(tx, "", func(_ string, other git.Repo) error {
			repo.Confined = repo.Confined || other.CommonDir == repo.CommonDir || within(repo.Dir, other.Dir)
			return nil
		})
	})
	return repo
}

// guarded readies a repository for what runs its hooks and filters: a commit, a merge, a push or a new worktree.
// Where a confined agent could have written those, they run in a sandbox like that of the session's bot, or not at all.
func (c *changes) guarded(_ context.Context, info session.Info, repo git.Repo) git.Repo {
	repo = c.distrusted(repo)
	repo.Confined = repo.Confined || info.Confined
	return repo
}

func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
