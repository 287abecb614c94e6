package git

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"botmux/assets/texts"
	"botmux/terminal/testtool"
)

const patience = 5 * time.Minute

// TestMain keeps git from this machine's settings, and lets it reach only local repositories.
func TestMain(m *testing.M) {
	if order := os.Getenv("BOTMUX_TEST_GIT_CALL"); order != "" {
		perform(order)
	}
	home := must(os.MkdirTemp("", "git-home"))
	config := filepath.Join(home, ".gitconfig")
	check(os.WriteFile(config, []byte("[user]\nname=User\nemail=user@example.test\n[init]\ndefaultBranch=main\n"+
		"templateDir=\n[gc]\nauto=0\n[maintenance]\nauto=false\n[core]\nfsync=none\n"), 0o600))
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"} {
		os.Setenv(name, value)
	}
	code := m.Run()
	os.RemoveAll(home)
	os.Exit(code)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// refused checks that err is that refusal, whatever its arguments, and that it names each of the words.
func refused(t testing.TB, err error, want texts.Text, words ...string) {
	t.Helper()
	got, ok := errors.AsType[texts.Text](err)
	if !ok || strings.Contains(got.En+got.Zh, "%!") {
		t.Fatalf("got %v, want %q", err, want.En)
	}
	for _, part := range append(strings.Split(strings.NewReplacer("%d", "%s", "%q", "%s").Replace(want.En), "%s"), words...) {
		if !strings.Contains(got.En, part) {
			t.Fatalf("%q lacks %q", got.En, part)
		}
	}
}

type files = map[string]string

// A checkout is a repository as its user and an agent handle it.
type checkout struct {
	Repo
	t testing.TB
}

func newCheckout(t testing.TB, committed files, options ...string) checkout {
	t.Helper()
	testtool.Need(t, "git")
	top := resolved(t.TempDir())
	c := checkout{Repo{Dir: filepath.Join(top, "项目 one")}, t}
	check(os.Mkdir(c.Dir, 0o777))
	c.git(append([]string{"init", "-q"}, options...)...)
	if committed != nil {
		c.commit(committed)
	}
	c.Repo = must(Open(t.Context(), c.Dir, filepath.Join(top, "store")))
	return c
}

// eachTrust runs a test on an ordinary checkout and on a confined one.
func eachTrust(t *testing.T, committed files, test func(*testing.T, checkout)) {
	t.Parallel()
	for _, confined := range []bool{false, true} {
		t.Run(fmt.Sprint("confined=", confined), func(t *testing.T) {
			c := newCheckout(t, committed)
			c.Confined = confined
			test(t, c)
		})
	}
}

func (c checkout) git(args ...string) string {
	c.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "core.quotePath=false"}, args...)...)
	cmd.Dir = c.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (c checkout) path(name string) string { return filepath.Join(c.Dir, name) }

func (c checkout) beside(name string) string { return filepath.Join(filepath.Dir(c.Dir), name) }

// put writes files. "-> target" makes a link, and what begins with "#!" is executable.
func (c checkout) put(contents files) {
	for name, content := range contents {
		if !filepath.IsAbs(name) {
			name = c.path(name)
		}
		check(os.MkdirAll(filepath.Dir(name), 0o777))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			_ = os.Remove(name)
			check(os.Symlink(target, name))
			continue
		}
		syscall.ForkLock.RLock() // or another test's child could hold a script open, which then cannot be run
		check(os.WriteFile(name, []byte(content), 0o666))
		syscall.ForkLock.RUnlock()
		if strings.HasPrefix(content, "#!") {
			check(os.Chmod(name, 0o755))
		}
	}
}

func (c checkout) rm(names ...string) {
	for _, name := range names {
		check(os.RemoveAll(c.path(name)))
	}
}

func (c checkout) commit(contents files) {
	c.put(contents)
	c.git("add", "-A")
	c.git("commit", "-qm", "work")
}

// files reads the checkout in the form that put takes.
func (c checkout) files() files {
	found := files{}
	_ = filepath.WalkDir(c.Dir, func(path string, item fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, c.Dir+"/")
		switch {
		case err != nil:
		case item.IsDir() && item.Name() == ".git":
			return fs.SkipDir
		case item.Type() == fs.ModeSymlink:
			found[name] = "-> " + must(os.Readlink(path))
		case !item.IsDir() && item.Name() != ".git":
			found[name] = string(must(os.ReadFile(path)))
		}
		return nil
	})
	return found
}

func (c checkout) snap() string { return must(c.Snapshot(c.t.Context(), patience)) }

func (c checkout) turn(agent func()) Turn {
	before := c.snap()
	agent()
	return Turn{Before: before, After: c.snap()}
}

func (c checkout) edit(contents files) Turn { return c.turn(func() { c.put(contents) }) }

func (c checkout) worktree(title string) (Worktree, checkout) {
	w := must(c.AddWorktree(c.t.Context(), must(c.FindPlace(c.t.Context(), title, ""))))
	return w, checkout{w.Repo, c.t}
}

// withRemote gives the checkout an origin that has its main.
func (c *checkout) withRemote() checkout {
	remote := checkout{Repo{Dir: c.beside("remote.git")}, c.t}
	c.git("init", "-q", "--bare", remote.Dir)
	c.git("remote", "add", "origin", remote.Dir)
	c.git("push", "-q", "origin", "main")
	c.reopen()
	return remote
}

func (c *checkout) reopen() {
	r := must(Open(c.t.Context(), c.Dir, c.Store))
	r.Confined, r.Sandbox = c.Confined, c.Sandbox
	c.Repo = r
}

// numbered returns ten lines, with some replaced.
func numbered(replaced map[int]string) string {
	var text strings.Builder
	for n := 1; n <= 10; n++ {
		line, ok := replaced[n]
		if !ok {
			line = fmt.Sprint("line ", n)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// A call is an operation for another process, which kills itself at its KillAt'th step.
type call struct {
	Name     string
	KillAt   int64
	Worktree Worktree
	Turn     Turn
	Commit   Commit
	Proposal Proposal
	Place    Place
}

// fuse counts the steps: a job asks its context before each.
type fuse struct {
	context.Context
	steps  atomic.Int64
	killAt int64
}

func (f *fuse) Err() error {
	if f.steps.Add(1) == f.killAt {
		die()
	}
	return nil
}

func die() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	time.Sleep(patience)
}

func (c call) run(ctx context.Context) (err error) {
	switch r := c.Worktree.Repo; c.Name {
	case "snapshot":
		time.AfterFunc(time.Duration(c.KillAt)*time.Millisecond/2, die) // it has a context of its own
		_, err = r.Snapshot(ctx, patience)
	case "undo":
		_, err = r.Undo(ctx, c.Turn)
	case "redo":
		_, err = r.Redo(ctx, c.Turn)
	case "commit":
		_, err = r.Commit(ctx, c.Commit)
	case "merge":
		_, err = r.Merge(ctx, c.Proposal)
	case "push":
		_, err = r.Push(ctx, c.Worktree.Branch)
	case "add":
		_, err = r.AddWorktree(ctx, c.Place)
	case "close":
		_, err = c.Worktree.Close(ctx)
	}
	return err
}

func perform(order string) {
	var c call
	check(json.Unmarshal([]byte(order), &c))
	_ = c.run(&fuse{Context: context.Background(), killAt: c.KillAt})
	die()
}

func (c call) crash(t testing.TB, step int64) {
	t.Helper()
	c.KillAt = step
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), "BOTMUX_TEST_GIT_CALL="+string(must(json.Marshal(c))))
	if out, _ := cmd.CombinedOutput(); len(out) > 0 || cmd.ProcessState.Exited() {
		t.Fatalf("%s was not killed: %s", c.Name, out)
	}
}

// atEachStep kills a call on a fresh scene and then has it judged: at every step
// in a full run, and else at a few of the last, where the changes are made.
func atEachStep(t *testing.T, scene func(*testing.T) (call, func())) {
	t.Parallel()
	c, judge := scene(t)
	counter := &fuse{Context: t.Context()}
	check(c.run(counter))
	judge()
	steps := counter.steps.Load()
	try := func(t *testing.T, step int64) {
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			c, judge := scene(t)
			c.crash(t, step)
			judge()
		})
	}
	for back := int64(3); back < min(steps, 60); back = back*2 + 2 {
		try(t, steps-back)
	}
	t.Run("all", func(t *testing.T) {
		testtool.Full(t)
		for step := range steps {
			try(t, step+1)
		}
	})
}
