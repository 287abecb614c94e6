package changes

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
)

const (
	// checkouts has what git.Open found, by session and by each directory in which that has worked.
	checkouts = store.Bucket[checkout]("changes-checkouts")
	// exposed lists the sites that a confined agent could have written. What it left there outlasts its session, and so does the record.
	exposed = store.Bucket[struct{}]("changes-exposed")
)

// checkout returns the checkout in which a session works now, or git.NotARepository. It is
// found once and then stored, so that nothing which the agent writes later can lead us elsewhere.
func (c *changes) checkout(ctx context.Context, info session.Info) (checkout, error) {
	key := store.Key(info.ID, info.Where())
	repo, found, err := checkouts.Load(c.DB, key)
	if err == nil && !found {
		if repo, err = c.open(ctx, c.machine(info.Host, info.ID), info.Dir, info.ID); err == nil {
			err = checkouts.Save(c.DB, key, repo)
		}
	}
	if repo.Session = info.ID; info.Confined {
		if err := c.expose(ctx, info, repo); err != nil {
			return repo, err
		}
	}
	return c.distrusted(repo), err
}

// checkoutAt returns the checkout in which a session worked when that was its Where.
func (c *changes) checkoutAt(id, where string) (checkout, error) {
	repo, found, err := checkouts.Load(c.DB, store.Key(id, where))
	if repo.Session = id; !found && err == nil {
		err = git.NotARepository
	}
	return c.distrusted(repo), err
}

// open is git.Open, except in a worktree of our own making, which is known already.
func (c *changes) open(ctx context.Context, at host.Address, dir, session string) (checkout, error) {
	var made topic.Worktree
	own := false
	_ = c.DB.View(func(tx *store.Tx) error { made, own = topic.WorktreeOf(tx, workdir.Join(at.Host, dir)); return nil })
	repo := checkout{At: at, Session: session}
	found := made.Repo
	if !own || made.At != at || made.Stage == topic.WorktreeRemoved {
		var err error
		if found, err = openOp.in(ctx, c.Hosts, repo, dir); err != nil {
			return repo, err
		}
	}
	repo.facts = facts(found)
	return c.distrusted(stored(repo)), nil
}

// isWorktree reports whether the checkout is one of our own making.
func isWorktree(tx *store.Tx, repo checkout) bool {
	tree, own := topic.WorktreeOf(tx, repo.where())
	return own && tree.At == repo.At
}

// expose notes all that a confined session's agent can write. repo is empty outside a repository, and there may be some below.
// That is settled when its CLI is launched, so the machine is not asked again for each prompt.
func (c *changes) expose(ctx context.Context, info session.Info, repo checkout) error {
	bot, _ := c.Bots.Bot(info.Bot)
	at, given := c.machine(info.Host, info.ID), exposure{info.Dir, repo.CommonDir, botPaths{bot.SandboxPaths.ReadWrite, c.Home.UserDir()}}
	asked := fmt.Sprintf("%q %q", at, given)
	if last, _ := c.exposures.Load(info.ID); last == asked {
		return nil
	}
	dirs, err := writableOp.on(ctx, c.Hosts, at, given)
	for _, dir := range dirs {
		if _, known, _ := exposed.Load(c.DB, siteOf(at, dir)); !known {
			err = errors.Join(err, exposed.Save(c.DB, siteOf(at, dir), struct{}{}))
		}
	}
	if err == nil {
		c.exposures.Store(info.ID, asked)
	}
	return err
}

// distrusted marks a repository of which a confined agent could have written any part.
func (c *changes) distrusted(repo checkout) checkout {
	if repo.Dir == "" {
		return repo
	}
	top, common := repo.site(), siteOf(repo.At, repo.CommonDir)
	err := c.DB.View(func(tx *store.Tx) error {
		for _, dir := range exposed.Keys(tx, "") {
			repo.Confined = repo.Confined || within(common, dir) || within(top, dir) || within(dir, top)
		}
		return nil
	})
	repo.Confined = repo.Confined || err != nil
	return repo
}

// guarded readies a repository for what runs its hooks and filters: a commit, a merge, a push or a new worktree.
// Where a confined agent could have written those, they run in a sandbox like that of the session's bot, or not at all.
// It fails only if its machine gives no answer.
func (c *changes) guarded(ctx context.Context, info session.Info, repo checkout) (checkout, error) {
	repo = c.distrusted(repo)
	if repo.Confined = repo.Confined || info.Confined; !repo.Confined {
		return repo, nil
	}
	var err error
	if denied := c.denied(info.Bot); len(denied.Paths) > 0 {
		if repo.Denied, err = deniedOp.in(ctx, c.Hosts, repo, denied); err != nil {
			return repo, err
		}
	}
	if repo.Sandbox, err = c.Sessions.SandboxedOn(ctx, repo.At, info.Bot); isAway(err) {
		return repo, lostAt(repo.At, err)
	} else if err != nil {
		c.Log.Warn("git runs no hook or filter, since no sandbox starts", "checkout", repo.where(), "error", err)
	}
	return repo, nil
}

// stored leaves out what guarded works out afresh each time.
func stored(repo checkout) checkout {
	repo.Sandbox, repo.Denied = nil, nil
	return repo
}

// denied is what a bot's sandbox hides. A diff must not show that to a guest either.
func (c *changes) denied(app string) botPaths {
	bot, _ := c.Bots.Bot(app)
	return botPaths{bot.SandboxPaths.Deny, c.Home.UserDir()}
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
