package adapters

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Upwards returns dir, with its links resolved, and each directory above it.
func Upwards(dir string) []string {
	dirs := []string{RealPath(dir)}
	for last := dirs[0]; last != filepath.Dir(last); last = filepath.Dir(last) {
		dirs = append(dirs, filepath.Dir(last))
	}
	return dirs
}

// Repository returns dir and the directories above it as far as the root of its git
// work tree, and the root of the main work tree, by which the CLIs remember trust. Outside git it returns nothing.
func Repository(dir string) (dirs []string, main string) {
	dirs = Upwards(dir)
	for i, root := range dirs {
		if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
			continue
		}
		pointer, _ := Current(root, ".git") // a file only in a linked work tree or a submodule
		if main, _, linked := strings.Cut(strings.TrimPrefix(pointer, "gitdir: "), "/.git/worktrees/"); linked {
			if !filepath.IsAbs(main) {
				main = filepath.Join(root, main)
			}
			return dirs[:i+1], RealPath(main)
		}
		return dirs[:i+1], root
	}
	return nil, ""
}

// A Mover is an Adapter whose CLI finds a conversation only in the directory where that took place.
type Mover interface {
	// Move lets the CLI, with this environment, resume the conversation in another directory. It may be repeated.
	Move(conversation string, env map[string]string, from, to string) error
}

// AlsoInWorktree adds, for each path in a repository's main work tree, the same path in the
// linked one that holds dir. What is to be hidden in one, such as .env, has a copy in the other.
func AlsoInWorktree(dir string, paths []string) []string {
	dirs, main := Repository(dir)
	if main == "" || main == dirs[len(dirs)-1] {
		return paths
	}
	all := slices.Clone(paths)
	for _, path := range paths {
		// Only its folder is resolved: a link is copied as a link.
		below, err := filepath.Rel(main, filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path)))
		if err == nil && below != "." && filepath.IsLocal(below) {
			all = append(all, filepath.Join(dirs[len(dirs)-1], below))
		}
	}
	return all
}
