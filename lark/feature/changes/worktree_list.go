package changes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"botmux/lark/api"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// ListWorktrees gives the worktrees that are on the disk, the newest first.
const ListWorktrees = api.Route[api.None, []Worktree]("GET /api/worktrees")

const worktreeChanged api.Subject = "worktree"

// Worktree is a topic's worktree as people see it.
type Worktree struct {
	Dir     string    `json:"dir"`
	Branch  string    `json:"branch"`
	Source  string    `json:"source"`
	Title   string    `json:"title"`
	Made    time.Time `json:"made"`
	Kept    bool      `json:"kept"` // no open session works in it
	Bytes   int64     `json:"bytes"`
	AtLeast bool      `json:"atLeast,omitempty"` // counting was cut short
}

// countLimit is shared among the worktrees, so that one huge node_modules leaves time for the others.
const countLimit = 3 * time.Second

// Worktrees answers ListWorktrees from the database that view reads. doctor calls it when no daemon runs.
func Worktrees(ctx context.Context, view func(func(*store.Tx) error) error) ([]Worktree, error) {
	var trees []topic.Worktree
	used, titles := map[string]bool{}, map[string]string{} // one that was made before its topic had a session has no title
	err := view(func(tx *store.Tx) (err error) {
		if trees, err = topic.Worktrees.Values(tx, ""); err != nil || len(trees) == 0 {
			return err
		}
		return session.Each(tx, func(info session.Info) error {
			if tree, own := topic.WorktreeOf(tx, info.Coming().Dir); own {
				used[tree.Repo.Dir], titles[tree.Repo.Dir] = used[tree.Repo.Dir] || isOpen(info), info.Title
			}
			return nil
		})
	})
	trees = slices.DeleteFunc(trees, func(tree topic.Worktree) bool {
		return tree.Stage == topic.WorktreeRemoved || !config.IsDir(tree.Repo.Dir)
	})
	slices.SortFunc(trees, func(a, b topic.Worktree) int { return b.Made.Compare(a.Made) })
	rows, end := []Worktree{}, time.Now().Add(countLimit)
	for i, tree := range trees {
		limited, cancel := context.WithTimeout(ctx, time.Until(end)/time.Duration(len(trees)-i))
		size, cut := tree.Size(limited)
		cancel()
		rows = append(rows, Worktree{
			Dir: tree.Repo.Dir, Branch: tree.Branch, Source: tree.Source, Title: cmp.Or(titles[tree.Repo.Dir], tree.Title), Made: tree.Made,
			Kept: !used[tree.Repo.Dir], Bytes: size, AtLeast: cut != nil,
		})
	}
	return rows, err
}
