package git

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ownPrefix begins the names of the branches that we make, and may delete.
const ownPrefix = "wt/"

// Worktree is a checkout of a topic's own.
type Worktree struct {
	Repo   Repo   `json:"repo"`
	Source string `json:"source"` // the checkout that it was made from
	Branch string `json:"branch"`
	Target string `json:"target,omitempty"` // the branch that it is meant to be merged into
	Stale  bool   `json:"stale,omitempty"`  // the remote could not be reached, so its base may be old
}

// Place is where a worktree is to be. The caller stores it before [Repo.AddWorktree],
// so that a repeat after a kill makes no second one.
type Place struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
}

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

func slug(text string) string {
	text = strings.Trim(notSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
	return strings.TrimRight(text[:min(len(text), 48)], "-")
}

// FindPlace picks an unused directory beside the checkout. Unless a branch is named,
// it also picks an unused wt/<slug> from the title. Taken are the places that closed topics may return to.
func (r Repo) FindPlace(ctx context.Context, title, branch string, taken ...Place) (place Place, err error) {
	err = r.inRepo(ctx, func(j *job) {
		if branch != "" {
			j.checkBranch(branch)
			title = strings.TrimPrefix(branch, ownPrefix)
		}
		for n := 1; j.ok(); n++ {
			name := slug(title)
			if name == "" || n > 1 {
				name = strings.TrimPrefix(name+"-"+strconv.Itoa(n), "-")
			}
			place = Place{Dir: r.Dir + "-wt-" + name, Branch: cmp.Or(branch, ownPrefix+name)}
			reserved := slices.ContainsFunc(taken, func(other Place) bool { return other.Dir == place.Dir })
			if !reserved && !exists(place.Dir) && (branch != "" || j.commitAt(heads+place.Branch)+j.commitAt(j.tracking(place.Branch)) == "") {
				j.fail(os.Mkdir(place.Dir, 0o777)) // so that no other topic picks it
				return
			}
		}
	})
	return place, err
}

// AddWorktree makes a worktree, or makes again one that was removed. A branch that
// exists, here or on the remote, is checked out. A new one starts from the remote's
// default branch if there is one, and else from HEAD.
func (r Repo) AddWorktree(ctx context.Context, place Place) (w Worktree, err error) {
	err = r.inRepo(ctx, func(j *job) {
		j.checkBranch(place.Branch)
		base := j.defaultBranch()
		w = Worktree{Source: r.Dir, Branch: place.Branch, Target: base}
		if base == "" || j.commitAt(heads+base) == "" {
			w.Target = j.branch()
		}
		if resolved(place.Dir) != place.Dir {
			j.fail(tampered.With(place.Dir))
		}
		if !exists(filepath.Join(place.Dir, ".git")) {
			w.Stale = j.register(place, base)
		}
		checkout, found := j.checkoutOf(place.Branch)
		if !found || checkout.Dir != place.Dir || checkout.GitDir == checkout.CommonDir {
			j.fail(placeTaken.With(place.Dir))
		}
		j.sibling(checkout, func(t *job) {
			if w.Repo = t.Repo; exists(filepath.Join(t.GitDir, "index")) {
				return
			}
			// The index comes last, and so says that the worktree is whole.
			head, index := t.commitAt("HEAD"), t.temp()
			t.work().filtered().index(index).run("read-tree", "--reset", "-u", "--no-recurse-submodules", head) // no agent is here yet
			t.include(j)
			t.copyFile(filepath.Dir(index), filepath.Base(index), t.GitDir, "index")
			t.tell("post-checkout", t.noID(), head, "1")
		})
	})
	if err != nil {
		if info, _ := os.Lstat(place.Dir); info != nil && info.IsDir() {
			_ = os.Remove(place.Dir) // only if it is empty
		}
		return Worktree{}, err
	}
	return w, nil
}

// register makes the branch and a worktree with no files.
func (j *job) register(place Place, base string) (stale bool) {
	if other, found := j.checkoutOf(place.Branch); found && other.Dir != place.Dir {
		j.fail(branchInUse.With(place.Branch, other.Dir))
	}
	if j.commitAt(heads+place.Branch) == "" {
		if !strings.HasPrefix(place.Branch, ownPrefix) {
			j.fetch(place.Branch)
		}
		start := j.commitAt(j.tracking(place.Branch))
		if start == "" && base != "" {
			stale = !j.fetch(base)
			start = j.commitAt(j.tracking(base))
		}
		if start = cmp.Or(start, j.commitAt("HEAD")); start == "" {
			j.fail(noCommits)
		}
		j.refs().run("update-ref", "--no-deref", "-m", "branch: Created by botmux", heads+place.Branch, start, "")
	}
	// --force takes over the record of a worktree whose directory was deleted by hand.
	j.refs().run("worktree", "add", "--quiet", "--force", "--no-checkout", "--", place.Dir, place.Branch)
	return stale
}

// included lists the ignored files that the source's .worktreeinclude names.
func (j *job) included(source string) []string {
	patterns := readInside(source, ".worktreeinclude")
	if patterns == "" {
		return nil
	}
	file := j.temp()
	j.write(file, patterns)
	return j.ignoredAmong(j.work().list("ls-files", "-z", "--others", "--ignored", "--exclude-from="+file))
}

// include copies them from the source. It follows no link, and replaces nothing.
func (j *job) include(source *job) {
	names := source.included(source.Dir)
	j.fail(source.err)
	j.inFolder(source.Dir, func(from folder) {
		j.inFolder(j.Dir, func(to folder) {
			for _, name := range names {
				to.copyFrom(from, strings.TrimSuffix(name, "/"))
			}
		})
	})
}

// Size returns the bytes in the worktree's files, ignored ones too.
func (w Worktree) Size(ctx context.Context) (size int64, err error) {
	err = filepath.WalkDir(w.Repo.Dir, func(_ string, item fs.DirEntry, err error) error {
		if err == nil && item.Type().IsRegular() {
			if info, err := item.Info(); err == nil {
				size += info.Size()
			}
		}
		return ctx.Err()
	})
	return size, err
}
