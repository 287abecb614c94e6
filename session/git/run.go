package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A job is one operation. It keeps its first failure, after which no command runs
// and each returns nothing. So a step that changes a file must ask ok first.
type job struct {
	Repo
	ctx      context.Context
	err      error
	decided  bool // past the point of no return: the context no longer stops it
	lock     *os.File
	scratch  string
	settings map[string]string
	shadow   []string // the environment of work
}

// do runs work while it holds a lock on the directory.
func (r Repo) do(ctx context.Context, dir string, work func(*job)) error {
	j := &job{Repo: r, ctx: ctx}
	if resolved(r.Dir) != r.Dir {
		return tampered.With(r.Dir)
	}
	if err := os.MkdirAll(r.vault(), 0o700); err != nil {
		return err
	}
	if j.lock, j.err = os.Open(dir); j.err != nil {
		return j.err
	}
	defer j.lock.Close()
	for j.ok() {
		err := syscall.Flock(int(j.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			j.fail(err)
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	if !j.ok() {
		return j.err
	}
	defer syscall.Flock(int(j.lock.Fd()), syscall.LOCK_UN) //nolint:errcheck // closing unlocks too, unless a child lingers
	if j.scratch, j.err = os.MkdirTemp(r.Store, "tmp-"); j.err != nil {
		return j.err
	}
	defer os.RemoveAll(j.scratch)
	work(j)
	return j.err
}

// inVault runs work on the snapshots.
func (r Repo) inVault(ctx context.Context, work func(*job)) error { return r.do(ctx, r.vault(), work) }

// inRepo runs work on the user's repository, one job at a time.
func (r Repo) inRepo(ctx context.Context, work func(*job)) error {
	return r.do(ctx, r.CommonDir, func(j *job) {
		if j.guard(); j.ok() {
			work(j)
		}
	})
}

func (j *job) ok() bool {
	if j.ctx.Err() != nil && !j.decided {
		j.fail(context.Cause(j.ctx))
	}
	return j.err == nil
}

func (j *job) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

// write makes a file of our own, whole or not at all.
func (j *job) write(path, content string) {
	if j.ok() {
		j.fail(os.MkdirAll(filepath.Dir(path), 0o700))
		j.fail(os.WriteFile(path+".new", []byte(content), 0o600))
	}
	if j.ok() {
		j.fail(os.Rename(path+".new", path))
	}
}

// temp returns a path that nothing has, and that goes when the job ends.
func (j *job) temp() string {
	dir, err := os.MkdirTemp(j.scratch, "")
	j.fail(err)
	return filepath.Join(dir, "file")
}

// A runner is one way to run git.
type runner struct {
	*job
	dir     string
	env     []string
	stdin   io.Reader
	limit   int  // how much output is kept, if not all
	foreign bool // it may leave a daemon behind, which must not inherit the lock
}

// plain runs git as the user would. In a confined checkout it may only read settings.
func (j *job) plain() runner {
	return runner{job: j, dir: j.Dir, env: []string{
		"GIT_DIR=" + j.GitDir, "GIT_COMMON_DIR=" + j.CommonDir, "GIT_WORK_TREE=" + j.Dir, "GIT_OPTIONAL_LOCKS=0",
	}}
}

func (g runner) with(env ...string) runner {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g runner) index(path string) runner { return g.with("GIT_INDEX_FILE=" + path) }

func (g runner) input(text string) runner {
	g.stdin = strings.NewReader(text)
	return g
}

// run returns the output of a command that must succeed.
func (g runner) run(args ...string) string {
	out, said, code := g.exec("git", args...)
	if code != 0 {
		g.fail(complaint(args, said))
		return ""
	}
	return out
}

func (g runner) line(args ...string) string { return strings.TrimSuffix(g.run(args...), "\n") }

func (g runner) list(args ...string) []string { return split(g.run(args...)) }

// ask runs a command that answers "no" with status 1.
func (g runner) ask(args ...string) (string, bool) {
	out, said, code := g.exec("git", args...)
	if code != 0 && code != 1 {
		g.fail(complaint(args, said))
		return "", false
	}
	return strings.TrimSuffix(out, "\n"), code == 0
}

func complaint(args []string, said string) error {
	if args[0] == "-c" {
		args = args[2:]
	}
	return failed.With("git "+args[0], brief(said))
}

// exec returns a program's output, its error output and its status, which is -1 if the job has failed.
func (g runner) exec(program string, args ...string) (out, said string, code int) {
	if !g.ok() {
		return "", "", -1
	}
	ctx := g.ctx
	if g.decided {
		ctx = context.WithoutCancel(ctx)
	}
	stdout, stderr := &capped{limit: g.limit}, &capped{limit: 1 << 20}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.stdin, stdout, stderr
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirects.MatchString), "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1")
	cmd.Env = append(cmd.Env, g.env...)
	// With no terminal nothing can ask for a password. On SIGTERM git removes its lock files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	if g.lock != nil && !g.foreign {
		cmd.ExtraFiles = []*os.File{g.lock} // if we are killed, the next job waits for this command
	}
	err := cmd.Run()
	if (cmd.ProcessState == nil || errors.Is(err, exec.ErrWaitDelay) && !g.foreign) && g.ok() {
		g.fail(cannotRun.With(program, err.Error()))
	}
	if !g.ok() {
		return "", "", -1
	}
	return stdout.kept.String(), stderr.kept.String(), cmd.ProcessState.ExitCode()
}

// redirects matches the variables that would point git at something else, or change what it prints.
var redirects = regexp.MustCompile(`^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|PREFIX|OBJECT_DIRECTORY|` +
	`ALTERNATE_OBJECT_DIRECTORIES|SHALLOW_FILE|GRAFT_FILE|CONFIG|CONFIG_PARAMETERS|DIFF_OPTS|\w+_PATHSPECS)=`)

type capped struct {
	kept  bytes.Buffer
	limit int
}

func (c *capped) Write(p []byte) (int, error) {
	keep := len(p)
	if c.limit > 0 {
		keep = min(keep, c.limit-c.kept.Len())
	}
	c.kept.Write(p[:keep])
	return len(p), nil
}

// configured returns the environment that sets each key to the value after it.
func configured(pairs ...string) []string {
	env := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		n := strconv.Itoa(i / 2)
		env = append(env, "GIT_CONFIG_KEY_"+n+"="+pairs[i], "GIT_CONFIG_VALUE_"+n+"="+pairs[i+1])
	}
	return env
}

// setting returns a value of git's configuration. The key's first and last parts are in lower case.
func (j *job) setting(key string) string { return j.allSettings()[key] }

func (j *job) allSettings() map[string]string {
	if j.settings == nil {
		j.settings = map[string]string{}
		for _, item := range j.plain().list("config", "--list", "-z") {
			key, value, given := strings.Cut(item, "\n")
			if !given {
				value = "true"
			}
			j.settings[key] = value
		}
	}
	return j.settings
}

// split and joined convert a list in which each item ends with a zero byte.
func split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

func joined(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\x00") + "\x00"
}

var login = regexp.MustCompile(`://[^/\s]*@`)

// brief makes a program's complaint fit for a card: its end, with no password.
func brief(said string) string {
	said = login.ReplaceAllString(strings.TrimSpace(said), "://")
	return strings.ToValidUTF8(said[max(0, len(said)-2000):], "")
}

// named lists paths for a refusal.
func named(paths []string) string {
	if len(paths) > 10 {
		paths = append(slices.Clone(paths[:10]), "…")
	}
	return strings.Join(paths, ", ")
}
