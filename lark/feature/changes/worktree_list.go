package changes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"botmux/lark/api"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/store"
)

// ListWorktrees gives the worktrees that are on the disk, the newest first.
const ListWorktrees = api.Route[api.None, []Worktree]("GET /api/worktrees")

const worktreeChanged api.Subject = "worktree"

// Worktree is a topic's worktree as people see it.
type Worktree struct {
	Host    string    `json:"host,omitempty"`
	Dir     string    `json:"dir"`
	Branch  string    `json:"branch"`
	Source  string    `json:"source"`
	Title   string    `json:"title"`
	Made    time.Time `json:"made"`
	Kept    bool      `json:"kept"` // no open session works in it
	Bytes   int64     `json:"bytes"`
	AtLeast bool      `json:"atLeast,omitempty"` // counting was cut short, or its host is away
}

// countLimit is shared among the worktrees, so that one huge node_modules leaves time for the others.
const countLimit = 3 * time.Second

// Worktrees answers ListWorktrees from the database that view reads. doctor calls it when no daemon runs.
func Worktrees(ctx context.Context, view func(func(*store.Tx) error) error) ([]Worktree, error) {
	return list(ctx, view, nil)
}

// list gives no size for what lies on another machine, if hosts is nil.
func list(ctx context.Context, view func(func(*store.Tx) error) error, hosts *host.Hosts) ([]Worktree, error) {
	var trees []topic.Worktree
	used, titles := map[string]bool{}, map[string]string{} // one that was made before its topic had a session has no title
	err := view(func(tx *store.Tx) (err error) {
		if trees, err = topic.Worktrees.Values(tx, ""); err != nil || len(trees) == 0 {
			return err
		}
		return session.Each(tx, func(info session.Info) error {
			if tree, own := worktreeAround(tx, coming(info)); own {
				used[tree.Where()], titles[tree.Where()] = used[tree.Where()] || isOpen(info), info.Title
			}
			return nil
		})
	})
	trees = slices.DeleteFunc(trees, func(tree topic.Worktree) bool {
		// What is left of a session's own machine is its host's to list.
		return tree.Stage == topic.WorktreeRemoved || tree.At.Session != "" && !used[tree.Where()]
	})
	slices.SortFunc(trees, func(a, b topic.Worktree) int { return b.Made.Compare(a.Made) })
	rows, end := []Worktree{}, time.Now().Add(countLimit)
	for i, tree := range trees {
		found := sizeOf(ctx, hosts, tree, time.Until(end)/time.Duration(len(trees)-i))
		if !found.Gone {
			rows = append(rows, Worktree{
				Host: tree.At.Host, Dir: tree.Repo.Dir, Branch: tree.Branch, Source: tree.Source, Title: cmp.Or(titles[tree.Where()], tree.Title),
				Made: tree.Made, Kept: !used[tree.Where()], Bytes: max(0, found.Bytes), AtLeast: found.AtLeast,
			})
		}
	}
	return rows, err
}

// sizeOf neither waits for a machine that is not up, nor starts one.
func sizeOf(ctx context.Context, hosts *host.Hosts, tree topic.Worktree, limit time.Duration) size {
	found, asked := size{AtLeast: true}, count{tree.Worktree, limit}
	if tree.At.Host == "" {
		found, _ = measure(ctx, host.Here{}, asked) // it never fails
	} else if hosts != nil && limit > 0 && hosts.State(tree.At).Phase == host.Up {
		ctx, cancel := context.WithTimeout(ctx, limit+time.Second)
		defer cancel()
		if answer, err := sizeOp.on(ctx, hosts, tree.At, asked); err == nil {
			found = answer
		}
	}
	return found
}
