package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Unpushed returns what would be lost with the whole repository: the uncommitted work in each of its
// checkouts, and the commits of any branch or stash that no remote has. The Loss has only Files, Commits and Midway.
func (r Repo) Unpushed(ctx context.Context) (loss Loss, err error) {
	err = r.inRepo(ctx, func(j *job) {
		loss.Commits = j.refs().revisions("--exclude=refs/tags/*", "--all", "--not", "--remotes")
		for _, item := range j.refs().list("worktree", "list", "--porcelain", "-z") {
			dir, named := strings.CutPrefix(item, "worktree ")
			if !named || !hasGit(dir) {
				continue
			}
			checkout, err := Open(ctx, dir, r.Store)
			if j.fail(err); checkout.CommonDir != r.CommonDir || !within(checkout.GitDir, r.CommonDir) {
				j.fail(tampered.With(dir))
			}
			j.sibling(checkout, func(t *job) {
				for _, name := range append(t.uncommitted(t.commitAt("HEAD")), t.unwatched()...) {
					if t.Dir != r.Dir {
						name = filepath.Join(t.Dir, name)
					}
					loss.Files = append(loss.Files, name)
				}
				loss.Midway = loss.Midway || t.midway()
			})
		}
	})
	slices.Sort(loss.Files)
	loss.Files = slices.Compact(loss.Files)
	return loss, err
}
