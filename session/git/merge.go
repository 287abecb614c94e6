package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/assets/texts"
)

// Proposal is a merge as it is shown. [Repo.Merge] takes it back unchanged.
type Proposal struct {
	Branch      string     `json:"branch"`
	Head        string     `json:"head"`
	Target      string     `json:"target"`
	TargetHead  string     `json:"targetHead"`
	Commits     []Revision `json:"commits"`               // the newest hundred
	Change      Change     `json:"change"`                // to the target; its To is the tree that it will have
	Conflicts   []string   `json:"conflicts,omitempty"`   // if there are any, it cannot be merged
	Uncommitted []string   `json:"uncommitted,omitempty"` // the topic's files that are no part of it
}

// Revision is a commit in a list.
type Revision struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

func (g runner) revisions(selection ...string) (list []Revision) {
	out := g.run(slices.Concat([]string{"rev-list", "-100", "--no-commit-header", "--format=%H %s"}, selection, []string{"--"})...)
	for line := range strings.Lines(out) {
		id, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		list = append(list, Revision{id, subject})
	}
	return list
}

// Trunk returns the branch into which others are merged: the remote's default branch, else main or master, else "".
func (r Repo) Trunk(ctx context.Context) (string, error) {
	j := &job{Repo: r, ctx: ctx}
	for _, name := range []string{j.defaultBranch(), "main", "master"} {
		if name != "" && j.commitAt(heads+name) != "" {
			return name, nil
		}
	}
	return "", j.err
}

// Propose works out the merge of the checked-out branch into the target, and changes nothing.
func (r Repo) Propose(ctx context.Context, target string) (p Proposal, err error) {
	err = r.inRepo(ctx, func(j *job) {
		j.checkBranch(target)
		j.checkIdle()
		g := j.work()
		p = Proposal{Branch: j.branch(), Head: j.commitAt("HEAD"), Target: target, TargetHead: j.commitAt(heads + target)}
		switch {
		case p.Branch == "" || p.Head == "":
			j.fail(notOnBranch)
		case p.TargetHead == "":
			j.fail(noBranch.With(target))
		}
		if p.Commits = g.revisions(p.Head, "^"+p.TargetHead); len(p.Commits) == 0 {
			j.fail(nothingToMerge.With(p.Branch, target))
		}
		var tree string
		if tree, p.Conflicts = j.mergeTree(p.TargetHead, p.Head); tree != "" {
			p.Change = g.compare(p.TargetHead, tree)
			p.Change.InRepo = true
		}
		p.Uncommitted = j.uncommitted(p.Head)
	})
	return p, err
}

// mergeTree merges two commits without a checkout. It returns a tree, or else the conflicts.
func (j *job) mergeTree(ours, theirs string) (tree string, conflicts []string) {
	out, clean := j.work().ask("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	items := split(out)
	if len(items) == 0 {
		j.fail(tooOld)
		return "", nil
	}
	if !clean {
		return "", items[1:]
	}
	return items[0], nil
}

func (j *job) contains(tip, commit string) bool {
	_, yes := j.work().ask("merge-base", "--is-ancestor", "--end-of-options", commit, tip)
	return yes
}

// Merged says how a merge ended.
type Merged struct {
	ID      string   `json:"id"`                // the target's commit
	Already bool     `json:"already,omitempty"` // an earlier call, or somebody else, had merged it
	Changed []string `json:"changed,omitempty"` // files that somebody saved during the merge, and which stay as saved
}

// Merge gives the target exactly the tree that was proposed. It happens when the
// target's ref moves. The files of a checkout of the target follow, and a repeat
// after a kill finishes them. So an error comes with an ID if the merge was done all the same.
func (r Repo) Merge(ctx context.Context, p Proposal) (result Merged, err error) {
	if p.Change.To == "" {
		return result, conflicting.With(named(p.Conflicts))
	}
	moved := false
	err = r.inRepo(ctx, func(j *job) {
		j.checkBranch(p.Target)
		checkout, found := j.checkoutOf(p.Target)
		purpose := "botmux-merge-" + p.Head
		result.ID = j.commitAt(heads + p.Target)
		if result.ID == "" {
			j.fail(noBranch.With(p.Target))
		}
		result.Already = j.contains(result.ID, p.Head)
		if found && result.Already && j.work().line("rev-parse", result.ID+"^{tree}") == p.Change.To {
			j.sibling(checkout, func(t *job) { result.Changed = t.follow(p, purpose, nil) })
		} else if found && checkout.holdsIndex(purpose) { // killed before anything happened
			j.sibling(checkout, func(t *job) { t.editIndex(purpose, func(runner) {}) })
		}
		if moved = result.Already; moved {
			return
		}
		if result.ID != p.TargetHead || j.commitAt(heads+p.Branch) != p.Head {
			j.fail(Moved)
		}
		result.ID = j.mergeCommit(p)
		move := func(t *job) {
			t.decided = t.ok()
			t.refs().run("update-ref", "-m", "merge "+p.Branch, heads+p.Target, result.ID, p.TargetHead)
			moved = t.err == nil
		}
		if !found {
			j.checkNotRebased(p.Target)
			move(j)
			return
		}
		j.sibling(checkout, func(t *job) {
			t.checkIdle()
			result.Changed = t.follow(p, purpose, move)
			t.tell("post-merge", "0")
		})
	})
	switch {
	case !moved:
		return Merged{}, err
	case err != nil:
		return result, filesBehind.With(p.Target, texts.Of(err))
	}
	return result, nil
}

// checkNotRebased refuses a branch that any checkout is rebasing. Git lists that checkout
// as detached, and an abort would put the branch back to where it was before the merge.
func (j *job) checkNotRebased(branch string) {
	dirs := []string{"."}
	linked, _ := os.ReadDir(filepath.Join(j.CommonDir, "worktrees"))
	for _, item := range linked {
		dirs = append(dirs, filepath.Join("worktrees", item.Name()))
	}
	for _, dir := range dirs {
		for _, kind := range []string{"rebase-merge", "rebase-apply"} {
			if strings.TrimSpace(readInside(j.CommonDir, filepath.Join(dir, kind, "head-name"))) == heads+branch {
				j.fail(unfinished.With(branch))
			}
		}
	}
}

// mergeCommit returns the commit that the target is to have.
func (j *job) mergeCommit(p Proposal) string {
	tree, id := j.work().tree(p.Change.To, nil), p.Head // reading it, git refuses a path such as .git/config
	if j.contains(p.Head, p.TargetHead) {
		tree = j.work().line("rev-parse", p.Head+"^{tree}")
	} else {
		var message string
		tree, message = j.review("pre-merge-commit", tree, "Merge branch '"+p.Branch+"' into "+p.Target)
		id = j.commitTree(tree, message, p.TargetHead, p.Head)
	}
	if tree != p.Change.To {
		j.fail(Moved)
	}
	return id
}

// follow brings the files and the index of the target's checkout to the merged tree.
// It calls move, unless the ref has moved already, once it is sure that nothing is in the way.
func (j *job) follow(p Proposal, purpose string, move func(*job)) (left []string) {
	j.editIndex(purpose, func(index runner) {
		staged, entries := index.staged(), map[string]entry{}
		var edits []edit
		var blocked []string
		for _, e := range j.work().edits(p.TargetHead, p.Change.To) {
			if staged[e.path] != e.from && (staged[e.path] != e.to || move == nil) {
				blocked = append(blocked, e.path)
				continue
			}
			entries[e.path] = e.to
			// As with git, a submodule's directory is for the user to update.
			for _, state := range []*entry{&e.from, &e.to} {
				if state.mode == modeModule {
					*state = entry{}
				}
			}
			if e.from != e.to {
				edits = append(edits, e)
			}
		}
		index.stage(entries)
		j.inFolder(j.Dir, func(f folder) {
			if j.decided = move == nil; move != nil {
				after := index.staged()
				for path := range staged {
					if _, changed := entries[path]; !changed && after[path] == (entry{}) {
						blocked = append(blocked, path) // staged where the merge needs a directory, or the reverse
					}
				}
				blocked = append(blocked, f.blocked(edits)...)
				if slices.Sort(blocked); len(blocked) > 0 {
					j.fail(inTheWay.With(j.Dir, named(blocked)))
				}
				j.checkFilters(edits)
				move(j)
			}
			_, left = f.apply(edits, false)
		})
	})
	return left
}

// checkFilters fails now, rather than halfway, if a filter will not give us a file.
func (j *job) checkFilters(edits []edit) {
	var paths []string
	wanted := map[string]entry{}
	for _, e := range edits {
		if e.to.regular() {
			paths, wanted[e.path] = append(paths, e.path), e.to
		}
	}
	for _, path := range j.withFilter(paths) {
		j.work().filtered().run("cat-file", "--filters", "--path="+path, wanted[path].id)
	}
}

// checkoutOf finds where a branch is checked out. The list of worktrees may be an
// agent's work, so the directory must itself belong to this repository.
func (j *job) checkoutOf(branch string) (Repo, bool) {
	dir := ""
	for _, item := range j.refs().list("worktree", "list", "--porcelain", "-z") {
		if path, ok := strings.CutPrefix(item, "worktree "); ok {
			dir = path
		} else if item == "branch "+heads+branch && exists(dir) {
			checkout, err := Open(j.ctx, dir, j.Store)
			if j.fail(err); checkout.CommonDir != j.CommonDir || checkout.Dir != resolved(dir) || !within(checkout.GitDir, j.CommonDir) {
				j.fail(tampered.With(dir))
			}
			j.sibling(checkout, func(t *job) {
				if t.branch() != branch {
					t.fail(tampered.With(dir))
				}
			})
			return checkout, j.ok()
		}
	}
	return Repo{}, false
}
