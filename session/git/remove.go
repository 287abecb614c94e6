package git

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Loss is what would go with a worktree.
type Loss struct {
	Files   []string   `json:"files,omitempty"`   // uncommitted work
	Commits []Revision `json:"commits,omitempty"` // neither merged nor pushed: the newest hundred
	Midway  bool       `json:"midway,omitempty"`  // a merge or a rebase has been begun
	Ignored []string   `json:"ignored,omitempty"` // such as build output, which keeps no worktree
	Token   string     `json:"token"`             // for [Worktree.Discard]
}

// None reports whether the worktree may be removed without asking.
func (l Loss) None() bool { return len(l.Files)+len(l.Commits) == 0 && !l.Midway }

// Loss returns what a discard would lose.
func (w Worktree) Loss(ctx context.Context) (loss Loss, err error) {
	err = w.Repo.inRepo(ctx, func(j *job) { loss = j.loss(w) })
	return loss, err
}

// Close removes the worktree if it is clean, and merged or pushed. It is gone if the loss is [Loss.None].
func (w Worktree) Close(ctx context.Context) (loss Loss, err error) {
	err = w.Repo.inRepo(ctx, func(j *job) {
		if loss = j.loss(w); loss.None() {
			j.remove(w, false)
		}
	})
	return loss, err
}

// Discard removes the worktree and its wt/ branch, if what would be lost is still what was shown.
func (w Worktree) Discard(ctx context.Context, token string) error {
	return w.Repo.inRepo(ctx, func(j *job) {
		now := j.loss(w)
		tip, _, _ := strings.Cut(now.Token, ":")
		// With the directory gone, as after a kill, only the branch is left to compare.
		if now.Token != token && (exists(j.Dir) || !strings.HasPrefix(token, tip)) {
			j.fail(Moved)
		}
		j.remove(w, true)
	})
}

func (j *job) loss(w Worktree) (loss Loss) {
	var tips, stamps []string
	if exists(j.Dir) {
		head := j.commitAt("HEAD")
		tips = strings.Fields(head)
		loss.Files, loss.Midway = append(j.uncommitted(head), j.hidden(w.Source)...), j.midway()
		slices.Sort(loss.Files)
		loss.Files = slices.Compact(loss.Files)
		loss.Ignored = j.work().list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
		for _, name := range loss.Files {
			_ = filepath.WalkDir(filepath.Join(j.Dir, name), func(path string, _ fs.DirEntry, _ error) error {
				if info, err := os.Lstat(path); err == nil {
					stamps = append(stamps, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
				}
				return nil
			})
		}
	}
	j.inCommon(func(c *job) {
		branchTip := c.commitAt(heads + w.Branch)
		tips = slices.Compact(append(tips, strings.Fields(branchTip)...))
		loss.Token = branchTip + ":" + digest(slices.Concat(tips, loss.Files, stamps)...)
		open := slices.DeleteFunc(slices.Clone(tips), func(tip string) bool {
			return len(c.onlyOn(w.Branch, tip)) == 0 || c.squashed(tip, w.Target)
		})
		if len(open) > 0 {
			loss.Commits = c.onlyOn(w.Branch, open...)
		}
	})
	return loss
}

// uncommitted lists the paths that differ from the commit, staged or not.
func (j *job) uncommitted(head string) []string {
	g := j.work()
	if head == "" {
		head = g.tree("", nil)
	}
	paths := append(j.reallyChanged(g.unstaged()), g.list("diff-index", "-z", "--cached", "--name-only", "--ignore-submodules=none", head, "--")...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// reallyChanged drops the files that seem unstaged only because git has looked at them without their filter.
func (j *job) reallyChanged(names []string) []string {
	if !j.Confined {
		return names
	}
	unchanged := map[string]bool{}
	if filtered := j.withFilter(names); len(filtered) > 0 {
		staged := j.work().staged()
		j.inFolder(j.Dir, func(f folder) {
			for _, name := range filtered {
				unchanged[name] = staged[name].regular() && f.holds(name, staged[name], false)
			}
		})
	}
	return slices.DeleteFunc(names, func(name string) bool { return unchanged[name] })
}

// hidden lists the work that git's status does not show: what is unwatched, included files that were edited, and a replaced .git.
func (j *job) hidden(source string) []string {
	paths := j.unwatched()
	if pointer := strings.TrimSpace(strings.TrimPrefix(readInside(j.Dir, ".git"), "gitdir:")); filepath.Base(pointer) != filepath.Base(j.GitDir) {
		paths = append(paths, ".git")
	}
	for _, name := range j.included(source) {
		if j.fingerprint(j.Dir, name) != j.fingerprint(source, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// fingerprint is a digest of all of a file or a link, or "" if there is none.
func (j *job) fingerprint(top, name string) (sum string) {
	beneath(top, name, func(_ string, content io.Reader) { sum = j.blobID(content, 0) })
	return sum
}

// unwatched lists the submodules that are checked out, and the changed files that git was told not to look at.
func (j *job) unwatched() (paths []string) {
	j.inFolder(j.Dir, func(f folder) {
		for _, item := range j.work().list("ls-files", "-z", "--stage", "-v") {
			state, name, _ := strings.Cut(item, "\t")
			if fields := strings.Fields(state); fields[1] == modeModule {
				if inside, _ := fs.ReadDir(f.FS(), name); len(inside) > 0 {
					paths = append(paths, name)
				}
			} else if fields[0] != "H" && f.stat(name) != nil && !f.holds(name, entry{fields[1], fields[2]}, false) {
				paths = append(paths, name)
			}
		}
	})
	return paths
}

// onlyOn lists the commits up to the tips that no other branch has, here or on a remote.
// Another topic's branch does not count: a fork has its parent's commits, and nobody has merged them.
func (j *job) onlyOn(branch string, tips ...string) []Revision {
	return j.refs().revisions(slices.Concat(tips, []string{"--not", "--exclude=" + branch, "--exclude=" + ownPrefix + "*", "--branches", "--remotes"})...)
}

// squashed reports whether the target or the remote's default branch has, or once
// had, all that tip changes: merging it there would then change nothing.
func (j *job) squashed(tip, target string) bool {
	g := j.work()
	for _, ref := range []string{heads + target, j.tracking(j.defaultBranch())} {
		into := j.commitAt(ref)
		if into == "" {
			continue
		}
		base, related := g.ask("merge-base", into, tip)
		if !related {
			continue
		}
		edits := g.edits(base, tip)
		if len(edits) == 0 {
			return false
		}
		touching := strings.Fields(g.run("rev-list", "--reverse", into, "^"+base, "--", ":(literal)"+edits[0].path))
		for _, commit := range append([]string{into}, touching[:min(len(touching), 30)]...) {
			if tree, _ := j.mergeTree(commit, tip); tree == g.line("rev-parse", commit+"^{tree}") {
				return j.ok()
			}
		}
	}
	return false
}

// remove takes the directory away in one step, so that a kill leaves no half of a worktree.
// A branch with commits of its own goes only in a discard.
func (j *job) remove(w Worktree, discard bool) {
	if filepath.Dir(j.GitDir) != filepath.Join(j.CommonDir, "worktrees") || within(j.CommonDir, j.Dir) {
		j.fail(notAWorktree.With(j.Dir))
	}
	if exists(filepath.Join(j.GitDir, "locked")) {
		j.fail(locked.With(j.Dir))
	}
	trash := filepath.Join(filepath.Dir(j.Dir), partial+filepath.Base(j.Dir))
	if j.ok() && exists(j.Dir) {
		j.fail(removeAll(trash))
		j.fail(os.Rename(j.Dir, trash))
	}
	// Once it is gone, a new worktree may be given the same record.
	if j.ok() && filepath.Base(filepath.Dir(readInside(j.GitDir, "gitdir"))) == filepath.Base(j.Dir) {
		j.inFolder(j.CommonDir, func(f folder) { j.fail(f.RemoveAll("worktrees/" + filepath.Base(j.GitDir))) })
	}
	if j.ok() {
		j.fail(removeAll(trash))
	}
	j.inCommon(func(c *job) {
		tip := c.commitAt(heads + w.Branch)
		if _, used := c.checkoutOf(w.Branch); !used && tip != "" && strings.HasPrefix(w.Branch, ownPrefix) &&
			(discard || len(c.onlyOn(w.Branch, tip)) == 0) {
			c.refs().run("update-ref", "--no-deref", "-d", heads+w.Branch, tip)
		}
	})
}

// inCommon runs work on the repository's branches, whether or not the worktree is still there.
func (j *job) inCommon(work func(*job)) {
	r := j.Repo
	r.Dir, r.GitDir = filepath.Dir(j.temp()), r.CommonDir
	j.sibling(r, work)
}

// removeAll also removes read-only directories, such as Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, item fs.DirEntry, err error) error {
		if err == nil && item.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
