package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/session/shellenv"
)

// gitSettings are the last values of the settings that concern us, and each file that the configuration includes.
type gitSettings struct {
	values   map[string]string
	included []string
}

// readGit asks git, which runs nothing for this. Without git there are no settings.
func readGit(ctx context.Context, dir string, env shellenv.Env) gitSettings {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "config", "-z", "--get-regexp", `^(core\.(hookspath|worktree)|user\.(name|email)|include.*\.path)$`)
	cmd.Dir, cmd.Env = dir, env.List()
	out, _ := cmd.Output()
	settings := gitSettings{values: map[string]string{}}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		name, value, _ := strings.Cut(entry, "\n")
		if settings.values[name] = value; strings.HasPrefix(name, "include") {
			settings.included = append(settings.included, value)
		}
	}
	return settings
}

// from resolves a path in one of git's files.
func (s *survey) from(dir, path string) string {
	path = strings.TrimSpace(path)
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(s.Home, rest)
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// workTree returns the root of the work tree that holds the directory, or "" if there is none that may be shown.
func (s *survey) workTree() string {
	for _, dir := range adapters.Upwards(s.Dir) {
		if refused(dir, s.Home, s.Botmux) {
			break
		}
		// An empty folder is another sandbox's stand-in.
		if dotGit := filepath.Join(dir, ".git"); locate(dotGit).File || !locate(filepath.Join(dotGit, "HEAD")).Missing {
			return dir
		}
	}
	return ""
}

// repository lets the agent commit, and guards what git would run.
func (s *survey) repository(settings gitSettings) {
	root := s.workTree()
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	if root != s.Dir || err != nil || !info.IsDir() {
		s.guard(Place{Path: filepath.Join(s.Dir, ".git")})
	}
	if root == "" || err != nil {
		return
	}
	s.allow(&s.Read, root) // or git would take all the rest of it for deleted
	gitDir := dotGit
	if !info.IsDir() {
		if gitDir = s.linkedGitDir(root, settings); gitDir == "" {
			return
		}
	}
	s.Write = append(s.Write, Place{Path: gitDir})
	// Through commondir, git would take its configuration and hooks from any other folder.
	for name, file := range map[string]bool{"hooks": false, "modules": false, "config": true, "config.worktree": true, "commondir": true} {
		s.guard(Place{Path: filepath.Join(gitDir, name), File: file})
	}
	for _, name := range []string{"worktrees", "gitdir"} {
		if path := filepath.Join(gitDir, name); !locate(path).Missing {
			s.guard(Place{Path: path})
		}
	}
	if hooks := settings.values["core.hookspath"]; hooks != "" {
		path := s.from(root, hooks)
		s.guard(Place{Path: strings.TrimSuffix(path, "/_")}) // husky's hooks in .husky/_ run those in .husky
	}
	for _, path := range settings.included {
		s.guard(Place{Path: s.from(gitDir, path), File: true})
	}
	// A hook is often a link to a script in the project.
	hooks, _ := os.ReadDir(filepath.Join(gitDir, "hooks"))
	for _, hook := range hooks {
		if hook.Type()&os.ModeSymlink != 0 {
			s.Guarded = append(s.Guarded, locate(filepath.Join(gitDir, "hooks", hook.Name())))
		}
	}
}

// linkedGitDir returns git's folder for a worktree or a submodule. An agent could have written
// the file that names it, so that folder must name the work tree in return.
func (s *survey) linkedGitDir(root string, settings gitSettings) string {
	pointer, _ := adapters.Current(root, ".git")
	gitDir := locate(s.from(root, strings.TrimPrefix(pointer, "gitdir: "))).Path
	if tree := settings.values["core.worktree"]; tree != "" && strings.Contains(gitDir, "/.git/modules/") && locate(s.from(gitDir, tree)).Path == root {
		return gitDir
	}
	back, _ := adapters.Current(gitDir, "gitdir")
	common := filepath.Dir(filepath.Dir(gitDir))
	if filepath.Base(filepath.Dir(gitDir)) != "worktrees" || locate(filepath.Join(common, "HEAD")).Missing ||
		locate(s.from(gitDir, back)).Path != filepath.Join(root, ".git") {
		return ""
	}
	// The rest is read only, and with it the main work tree's index and branch.
	s.Read = append(s.Read, Place{Path: common})
	for _, name := range []string{"objects", "refs", "reftable", "logs", "lfs"} {
		if place := locate(filepath.Join(common, name)); place.Path == filepath.Join(common, name) {
			s.Write = append(s.Write, place)
		}
	}
	return gitDir
}
