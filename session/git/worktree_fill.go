package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"botmux/assets/texts"
)

// BranchOff makes a branch at the commit that is checked out, unless it is there already.
func (r Repo) BranchOff(ctx context.Context, branch string) error {
	return r.inRepo(ctx, func(j *job) {
		j.checkBranch(branch)
		if head := j.commitAt("HEAD"); head == "" {
			j.fail(noCommits)
		} else if j.commitAt(heads+branch) == "" {
			j.refs().run("update-ref", "--no-deref", "-m", "branch: Created by botmux", heads+branch, head, "")
		}
	})
}

// Copy gives a new worktree the files of another checkout as they are now, but for those
// that are ignored and not in .worktreeinclude. It follows no link, and stages nothing.
func (w Worktree) Copy(ctx context.Context, from Repo) error {
	return w.Repo.inRepo(ctx, func(j *job) {
		var names []string
		head := j.commitAt("HEAD")
		j.sibling(from, func(source *job) { names = append(source.uncommitted(head), source.included(source.Dir)...) })
		j.inFolder(from.Dir, func(source folder) {
			j.inFolder(j.Dir, func(target folder) {
				names = slices.DeleteFunc(names, func(name string) bool { return !writable(name) }) // such as "other-repository/"
				for _, name := range names {
					// Removals go first, to make room where a file and a directory change places.
					if old := target.stat(name); old != nil && !old.IsDir() {
						j.fail(target.Remove(name))
					}
				}
				for _, name := range names {
					target.copyFrom(source, name)
				}
			})
		})
	})
}

// copyFrom copies a file or a link, unless something other than empty directories is in its place.
func (f folder) copyFrom(source folder, name string) {
	info := source.stat(name)
	if info == nil || info.IsDir() || f.obstacle(name) != "" || !f.job.ok() {
		return
	}
	if old := f.stat(name); old != nil && (!old.IsDir() || !f.removeEmpty(name)) {
		return
	}
	if info.Mode().IsRegular() {
		f.job.copyFile(source.Name(), name, f.Name(), name)
	} else if target, err := source.Readlink(name); err == nil && info.Mode().Type() == fs.ModeSymlink {
		f.job.fail(errors.Join(f.MkdirAll(filepath.Dir(name), 0o777), f.Symlink(target, name)))
	}
}

// ErrNoSandbox means that a command was not run, because a confined agent could have written what it would execute.
var ErrNoSandbox = texts.Text{Zh: "无法启动沙箱。", En: "No sandbox can start."}

// SetUp runs a shell command at the top of the worktree, and writes what that prints to out.
// env is its environment, unless it runs in the sandbox.
func (w Worktree) SetUp(ctx context.Context, command string, env []string, out io.Writer) error {
	j := &job{Repo: w.Repo}
	if j.Confined && len(j.Sandbox) == 0 {
		return ErrNoSandbox
	}
	words := j.confine([]string{"BOTMUX_SOURCE_DIR=" + w.Source, "BOTMUX_WORKTREE_DIR=" + j.Dir, "BOTMUX_BRANCH=" + w.Branch}, "sh", "-c", command)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	if cmd.Dir, cmd.Stdout, cmd.Stderr = j.Dir, out, out; !j.Confined {
		cmd.Env = env
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) { // it may leave a server running
		return err
	}
	return nil
}
