package repos

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	scanDepth = 3
	maxRepos  = 5000
)

// Repo is a git repository or one of its worktrees.
type Repo struct {
	Path     string `json:"path"` // outside Scan it names its host too, as in package workdir
	Branch   string `json:"branch,omitempty"`
	Worktree bool   `json:"worktree,omitempty"`
	// ForGuests says that a guest may choose it. Scan leaves that to its caller.
	ForGuests bool `json:"forGuests,omitempty"`
	// Stale says that its host did not answer, so it is listed as it was last seen.
	Stale bool `json:"stale,omitempty"`

	real string // Path without its links; not stored
}

// Name is what people call it.
func (r Repo) Name() string { return filepath.Base(r.Path) }

// Listing is the result of a scan.
type Listing struct {
	Repos   []Repo `json:"repos"`
	Partial bool   `json:"partial,omitempty"` // it ran out of time or room
}

// Scan finds the repositories under roots, shallow ones first, and returns what
// it has when ctx ends, even if a file system hangs. It reads git's files and
// runs no git, which would cost a process for each and obey their settings.
func Scan(ctx context.Context, roots []string) Listing {
	s := &scan{seen: map[string]bool{}}
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.walk(ctx, roots)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	s.mu.Lock()
	listing := Listing{Repos: slices.Clone(s.repos), Partial: !s.complete}
	s.mu.Unlock()
	rank := map[bool]int{true: 1}
	slices.SortFunc(listing.Repos, func(a, b Repo) int {
		return cmp.Or(rank[a.Worktree]-rank[b.Worktree], cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name())),
			cmp.Compare(a.Branch, b.Branch), cmp.Compare(a.Path, b.Path))
	})
	return listing
}

type scan struct {
	seen map[string]bool // real paths

	mu       sync.Mutex
	repos    []Repo
	complete bool
}

func (s *scan) walk(ctx context.Context, level []string) {
	for depth := 0; depth <= scanDepth; depth++ {
		var below []string
		for _, dir := range level {
			if ctx.Err() != nil || len(s.seen) >= maxRepos {
				return
			}
			// A root is searched even if it is a repository, as a home with its dotfiles in git is.
			if isRepo := s.visit(dir); depth < scanDepth && (!isRepo || depth == 0) {
				below = append(below, subdirectories(dir)...)
			}
		}
		level = below
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.complete = true
}

func subdirectories(dir string) (found []string) {
	entries, _ := os.ReadDir(dir) // what cannot be read holds nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		skipped := strings.HasPrefix(name, ".") || name == "node_modules" || name == "vendor" || name == "dist"
		if !skipped && (entry.IsDir() || entry.Type() == os.ModeSymlink) {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// visit adds dir and its worktrees, if it is a repository.
func (s *scan) visit(dir string) bool {
	gitDir := filepath.Join(dir, ".git")
	if target, linked := strings.CutPrefix(firstLine(gitDir), "gitdir: "); linked {
		gitDir = resolve(dir, target)
	}
	head := firstLine(filepath.Join(gitDir, "HEAD"))
	if head == "" {
		return false
	}
	repo := Repo{Path: dir, Branch: branch(head), Worktree: firstLine(filepath.Join(gitDir, "commondir")) != ""}
	if s.add(repo) {
		worktrees, _ := os.ReadDir(filepath.Join(gitDir, "worktrees"))
		for _, worktree := range worktrees {
			record := filepath.Join(gitDir, "worktrees", worktree.Name())
			if link := firstLine(filepath.Join(record, "gitdir")); link != "" {
				s.visit(filepath.Dir(resolve(record, link)))
			}
		}
	}
	return true
}

func (s *scan) add(repo Repo) (added bool) {
	path, err := filepath.EvalSymlinks(repo.Path)
	if err != nil || s.seen[path] {
		return false
	}
	s.seen[path], repo.real = true, path
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repos = append(s.repos, repo)
	return true
}

func branch(head string) string {
	const shortHash = 7
	name, attached := strings.CutPrefix(head, "ref: refs/heads/")
	switch {
	case !attached:
		return head[:min(len(head), shortHash)]
	case name == ".invalid": // the refs are in a reftable
		return ""
	}
	return name
}

// firstLine returns "" for anything but a small regular file.
func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
