package changes

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
)

const (
	// checkouts has what git.Open found, by session and by each directory in which that has worked.
	checkouts = store.Bucket[git.Repo]("changes-checkouts")
	// exposed lists the directories that a confined agent could have written. What it left there outlasts its session, and so does the record.
	exposed = store.Bucket[struct{}]("changes-exposed")
)

// storeOf is the folder of a session's snapshots.
func (c *changes) storeOf(id string) string { return c.Home.Path("data", "snapshots", id) }

// checkout returns the checkout in which a session works now, or git.NotARepository. It is
// found once and then stored, so that nothing which the agent writes later can lead us elsewhere.
func (c *changes) checkout(ctx context.Context, info session.Info) (git.Repo, error) {
	key := store.Key(info.ID, info.Dir)
	repo, found, err := checkouts.Load(c.DB, key)
	if err == nil && !found {
		if repo, err = c.open(ctx, info.Dir, c.storeOf(info.ID)); err == nil {
			err = checkouts.Save(c.DB, key, repo)
		}
	}
	if info.Confined {
		if err := c.expose(info, repo); err != nil {
			return repo, err
		}
	}
	return c.distrusted(repo), err
}

// checkoutAt returns the checkout in which a session worked when dir was its directory.
func (c *changes) checkoutAt(id, dir string) (git.Repo, error) {
	repo, found, err := checkouts.Load(c.DB, store.Key(id, dir))
	if !found && err == nil {
		err = git.NotARepository
	}
	return c.distrusted(repo), err
}

// open is git.Open, except in a worktree of our own making, which is known already.
func (c *changes) open(ctx context.Context, dir, folder string) (repo git.Repo, err error) {
	var made topic.Worktree
	own := false
	_ = c.DB.View(func(tx *store.Tx) error { made, own = topic.WorktreeOf(tx, dir); return nil })
	if repo = made.Repo; own && made.Stage != topic.WorktreeRemoved {
		repo.Store = folder
	} else if repo, err = git.Open(ctx, dir, folder); err != nil {
		return git.Repo{}, err
	}
	return c.distrusted(repo), nil
}

// expose notes all that a confined session's agent can write. repo is empty outside a repository, and there may be some below.
func (c *changes) expose(info session.Info, repo git.Repo) error {
	bot, _ := c.Bots.Bot(info.Bot)
	dirs := append([]string{repo.CommonDir}, bot.SandboxPaths.ReadWrite...)
	// A sandbox is never given a directory that holds the home or botmux's own.
	if dir := adapters.RealPath(info.Dir); !within(adapters.RealPath(c.Home.Env["HOME"]), dir) && !within(adapters.RealPath(c.Home.Dir), dir) {
		dirs = append(dirs, dir)
	}
	var err error
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		if _, known, _ := exposed.Load(c.DB, adapters.RealPath(dir)); !known {
			err = errors.Join(err, exposed.Save(c.DB, adapters.RealPath(dir), struct{}{}))
		}
	}
	return err
}

// distrusted marks a repository of which a confined agent could have written any part.
func (c *changes) distrusted(repo git.Repo) git.Repo {
	if repo.Dir == "" {
		return repo
	}
	err := c.DB.View(func(tx *store.Tx) error {
		for _, dir := range exposed.Keys(tx, "") {
			repo.Confined = repo.Confined || within(repo.CommonDir, dir) || within(repo.Dir, dir) || within(dir, repo.Dir)
		}
		return nil
	})
	repo.Confined = repo.Confined || err != nil
	return repo
}

// guarded readies a repository for what runs its hooks and filters: a commit, a merge, a push or a new worktree.
// Where a confined agent could have written those, they run in a sandbox like that of the session's bot, or not at all.
func (c *changes) guarded(ctx context.Context, info session.Info, repo git.Repo) git.Repo {
	repo = c.distrusted(repo)
	if repo.Confined = repo.Confined || info.Confined; !repo.Confined {
		return repo
	}
	var err error
	if repo.Sandbox, err = c.Sessions.Sandboxed(ctx, info.Bot); err != nil {
		c.Log.Warn("git runs no hook or filter, since no sandbox starts", "checkout", repo.Dir, "error", err)
	}
	return repo
}

// denied lists what the sandbox hides of a checkout. A diff must not show that to a guest either.
func (c *changes) denied(info session.Info, repo git.Repo) (names []string) {
	bot, _ := c.Bots.Bot(info.Bot)
	for _, path := range adapters.AlsoInWorktree(repo.Dir, bot.SandboxPaths.Deny) {
		if name, err := filepath.Rel(repo.Dir, adapters.RealPath(path)); err == nil && info.Confined && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
