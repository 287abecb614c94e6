package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Top returns the top of the checkout that holds dir, or "". It starts no process.
func Top(dir string) string {
	top := resolved(dir)
	for ; !hasGit(top); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return ""
		}
	}
	if home, _ := os.UserHomeDir(); top == resolved(home) {
		return ""
	}
	return top
}

// BranchAt returns the branch that is checked out at dir, or "". It starts no process, and is only for showing.
func BranchAt(dir string) string {
	top := Top(dir)
	if top == "" {
		return ""
	}
	gitDir := filepath.Join(top, ".git")
	if pointer, linked := strings.CutPrefix(readInside(top, ".git"), "gitdir:"); linked {
		if gitDir = strings.TrimSpace(pointer); !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(top, gitDir)
		}
	}
	name, attached := strings.CutPrefix(strings.TrimSpace(readInside(gitDir, "HEAD")), "ref: "+heads)
	if !attached || name == ".invalid" || len(name) > 250 { // a reftable hides the name
		return ""
	}
	return name
}

// CheckBranch refuses a name that no branch may have. On a machine without git it
// lets any pass: the name is then for another machine, whose git checks it before it is used.
func CheckBranch(ctx context.Context, name string) error {
	if _, err := exec.LookPath("git"); errors.Is(err, exec.ErrNotFound) {
		return nil
	}
	j := &job{Repo: Repo{Dir: "/"}, ctx: ctx}
	j.checkBranch(name)
	return j.err
}
