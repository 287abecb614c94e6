// Package git runs the real git for a topic: snapshots, diffs, undo, worktrees,
// commits, merges and pushes. Operations take and return plain data, and keep
// nothing in memory. A refusal is a [texts.Text]. One that was killed may be
// repeated with the same arguments, and then does what is left.
package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a checkout, as [Open] found it. The caller stores it and does not open
// it again, so that nothing an agent writes later can redirect us.
type Repo struct {
	Dir       string `json:"dir"` // the top of the checkout
	GitDir    string `json:"gitDir"`
	CommonDir string `json:"commonDir"` // the same for all worktrees of a repository
	Format    string `json:"format"`    // sha1 or sha256
	Remote    string `json:"remote,omitempty"`
	RemotePin string `json:"remotePin"` // a digest of the remote's addresses
	LayoutPin string `json:"layoutPin"` // a digest of the files that point git at other repositories

	// Store holds the snapshots and temporary files. No agent may be able to write
	// it. Removing it removes the snapshots.
	Store string `json:"store"`
	// Confined says that a confined agent could have written the checkout or its
	// git directory. Hooks, filters and merge drivers then run after the command
	// prefix Sandbox, or not at all if that is empty.
	Confined bool     `json:"confined,omitempty"`
	Sandbox  []string `json:"sandbox,omitempty"`
	// Denied names the files and folders that such an agent may not read. It could find them in git's objects, or in a filter's cache.
	Denied []string `json:"denied,omitempty"`
}

// Open finds the checkout that holds dir. Outside one it returns [NotARepository],
// having started no process and written nothing.
func Open(ctx context.Context, dir, store string) (Repo, error) {
	top, err := filepath.Abs(dir)
	if err != nil {
		return Repo{}, err
	}
	if top, err = filepath.EvalSymlinks(top); err != nil {
		return Repo{}, err
	}
	for ; !hasGit(top); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return Repo{}, NotARepository
		}
	}
	if home, _ := os.UserHomeDir(); top == resolved(home) {
		return Repo{}, NotARepository // a repository of dotfiles is no project
	}
	if store, err = filepath.Abs(store); err != nil {
		return Repo{}, err
	}
	if within(resolved(store), top) {
		return Repo{}, storeInside.With(store, top)
	}
	j := &job{ctx: ctx}
	found := strings.Split(runner{job: j, dir: top}.line("rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"), "\n")
	if !j.ok() {
		return Repo{}, j.err
	}
	if len(found) != 4 {
		return Repo{}, tooOld
	}
	if found[0] != top {
		return Repo{}, tampered.With("core.worktree")
	}
	j.Repo = Repo{Dir: top, GitDir: resolved(found[1]), CommonDir: resolved(found[2]), Format: found[3], Store: store}
	remotes := strings.Fields(j.plain().run("remote"))
	if slices.Contains(remotes, "origin") {
		j.Remote = "origin"
	} else if len(remotes) > 0 {
		j.Remote = remotes[0]
	}
	j.RemotePin, j.LayoutPin = digest(j.addresses()), j.layout()
	return j.Repo, j.err
}

// hasGit passes over an empty .git, which is what a sandbox puts where there is none.
func hasGit(dir string) bool {
	inside, err := os.ReadDir(filepath.Join(dir, ".git"))
	return len(inside) > 0 || err != nil && exists(filepath.Join(dir, ".git"))
}

// Branch returns the branch that is checked out, or "" if there is none.
func (r Repo) Branch(ctx context.Context) (string, error) {
	j := &job{Repo: r, ctx: ctx}
	return j.branch(), j.err
}

func (j *job) branch() string {
	ref, _ := j.refs().ask("symbolic-ref", "-q", "HEAD")
	return strings.TrimPrefix(ref, heads)
}

const heads = "refs/heads/"

// commitAt returns the commit that a full ref names, or "".
func (j *job) commitAt(ref string) string {
	id, _ := j.refs().ask("rev-parse", "-q", "--verify", "--end-of-options", ref+"^{commit}")
	return id
}

// checkBranch refuses a name that git would read as anything but a branch.
func (j *job) checkBranch(name string) {
	_, valid := j.refs().ask("check-ref-format", heads+name)
	if !valid || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "refs/") || name == "HEAD" || name == "@" {
		j.fail(badBranch.With(name))
	}
}

// checkIdle refuses a checkout in which a merge or the like has been begun.
func (j *job) checkIdle() {
	if j.midway() {
		j.fail(unfinished.With(j.Dir))
	}
}

func (r Repo) midway() bool {
	return slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"},
		func(name string) bool { return exists(filepath.Join(r.GitDir, name)) })
}

// sibling is a job on another checkout, which is trusted no more than this one.
// Its failure is this job's.
func (j *job) sibling(r Repo, work func(*job)) {
	if !j.ok() {
		return
	}
	r.Confined, r.Sandbox, r.Denied = j.Confined, j.Sandbox, j.Denied
	r.Remote, r.RemotePin, r.LayoutPin = j.Remote, j.RemotePin, j.LayoutPin
	other := &job{Repo: r, ctx: j.ctx, lock: j.lock, scratch: j.scratch}
	work(other)
	j.fail(other.err)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolved follows the symbolic links in as much of the path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func within(path, dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
