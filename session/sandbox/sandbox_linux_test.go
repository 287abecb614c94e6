package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/adapters/opencode"
	"botmux/adapters/scratch/scratchtest"
	"botmux/assets/texts"
	"botmux/bridge/tail"
	"botmux/session/shellenv"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == Subcommand {
		os.Exit(Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// world is an owner's home with a repository in it.
type world struct {
	t    testing.TB
	home string
	Spec
}

func newWorld(t testing.TB) *world {
	testtool.Need(t, "bwrap")
	testtool.Need(t, "git")
	self, err := os.Executable()
	panetest.Must(t, err)
	home := filepath.Join(t.TempDir(), "the home")
	w := &world{t: t, home: home, Spec: Spec{
		Adapter: shell{}, Adapters: adapters.Set{claude.New(), opencode.Adapter{}}, Dir: filepath.Join(home, "project"), Self: self,
		Botmux: filepath.Join(home, ".botmux"), State: filepath.Join(home, ".botmux", "state"),
		Env: map[string]string{"HOME": home, "PATH": "/usr/bin:/bin", "GORACE": "atexit_sleep_ms=0", "OWNER": home}, Given: []string{"OWNER"},
	}}
	panetest.Must(t, os.MkdirAll(w.Dir, 0o700))
	w.outside(`mkdir ~/.ssh; echo key >~/.ssh/id; git config --global user.name Owner; git config --global user.email o@example.com
		git init -q -b main; mkdir sub; touch sub/a b; git add .; git commit -qm first`)
	return w
}

func (w *world) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = w.Dir, shellenv.Env(w.Env).List()
	return cmd
}

func (w *world) outside(script string) string {
	w.t.Helper()
	out, err := w.command("/bin/sh", "-ec", script).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) confined(script string) (*exec.Cmd, error) {
	w.RunDir = w.t.TempDir()
	box, err := Prepare(w.t.Context(), w.Spec)
	if err != nil {
		return nil, err
	}
	argv, err := box.Command([]string{"/bin/sh", "-c", script}, adapters.Launch{})
	if err != nil {
		return nil, err
	}
	return w.command(argv...), nil
}

// expect runs each line of can and of cannot in one sandbox.
func (w *world) expect(can, cannot string) {
	w.t.Helper()
	script := ""
	for line := range strings.Lines(can) {
		script += fmt.Sprintf("(%s) || echo cannot: %s\n", line, adapters.ShellLine(line))
	}
	for line := range strings.Lines(cannot) {
		script += fmt.Sprintf("(%s) >/dev/null 2>&1 && echo can: %s\n", line, adapters.ShellLine(line))
	}
	cmd, err := w.confined(script + "true")
	panetest.Must(w.t, err)
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		w.t.Errorf("%v\n%s", err, out)
	}
}

// start returns once the sandbox is up. It runs then when its input is closed.
func (w *world) start(first, then string) (cmd *exec.Cmd, finish func() string) {
	w.t.Helper()
	cmd, err := w.confined(first + "; echo up; read line; " + then)
	panetest.Must(w.t, err)
	in, err := cmd.StdinPipe()
	panetest.Must(w.t, err)
	out, err := cmd.StdoutPipe()
	panetest.Must(w.t, err)
	cmd.Stderr = cmd.Stdout
	panetest.Must(w.t, cmd.Start())
	w.t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	lines := bufio.NewReader(out)
	if line, _ := lines.ReadString('\n'); line != "up\n" {
		w.t.Fatal("the sandbox said: ", line)
	}
	return cmd, func() string {
		if then != "" {
			_ = in.Close()
		}
		rest, _ := io.ReadAll(lines)
		_ = cmd.Wait()
		return strings.TrimSpace(string(rest))
	}
}

func (w *world) tree() (paths []string) {
	_ = filepath.WalkDir(w.home, func(path string, _ fs.DirEntry, _ error) error {
		if path == w.Botmux {
			return fs.SkipDir
		}
		paths = append(paths, path)
		return nil
	})
	return paths
}

func TestProbePassesForThisUserAndAnOrdinaryOne(t *testing.T) {
	testtool.Need(t, "bwrap")
	probe := func(t *testing.T) {
		self, err := os.Executable()
		panetest.Must(t, err)
		panetest.Must(t, Probe(t.Context(), self))
	}
	t.Run("this", probe)
	t.Run("ordinary", func(t *testing.T) { scratchtest.Isolate(t, probe) })
}

func TestTheCureFitsTheCause(t *testing.T) {
	const complaint = "bwrap: setting up uid map: Permission denied"
	if cure(complaint+"\nexit status 1", true) != texts.SandboxNeedsProfile.With(complaint) || cure(complaint, false) != texts.SandboxNeedsNamespaces.With(complaint) {
		t.Error("the wrong cure")
	}
}

const guarded = `touch .git/hooks/pre-commit
git config core.fsmonitor x
echo /tmp >"$(git rev-parse --git-dir)/commondir"
mv .git aside
mkdir -p .claude && touch .claude/settings.json
rm -rf .mcp.json && touch .mcp.json
touch "$OWNER/.bashrc"
cat "$OWNER/.ssh/id"
`

func TestCommitsButPlantsNothing(t *testing.T) {
	w := newWorld(t)
	w.outside("git config core.hooksPath tools/hooks")
	w.expect("touch c && git add c && git commit -qm second\ngit checkout -qb other\ntouch ~/own /tmp/own", guarded+"mkdir -p tools/hooks && touch tools/hooks/pre-push\nmv tools aside")
	if got := w.outside("git log -1 --format='%an %s'; git status --porcelain"); got != "Owner second" {
		t.Error(got)
	}
}

func TestCommitsInAWorktreeAndASubfolder(t *testing.T) {
	w := newWorld(t)
	w.outside("git worktree add -q ../tree")
	w.Dir = filepath.Join(w.home, "tree")
	w.expect("touch c && git add c && git commit -qm second", guarded+`echo x >.git
touch "$OWNER/project/.git/hooks/pre-commit"
touch "$OWNER/project/.git/index"
cat "$OWNER/project/b"`)
	w.Dir = filepath.Join(w.home, "project", "sub")
	w.expect("echo x >a && git commit -qam third", "touch ../b\ntouch ../.git/hooks/pre-commit\ngit init")
	if got := w.outside("git log -1 --format=%s tree; git show --format=%s --name-only main"); got != "second\nthird\n\nsub/a" {
		t.Error(got)
	}
}

func TestAForgedGitFileOpensNoOtherRepository(t *testing.T) {
	w := newWorld(t)
	w.outside(`git worktree add -q ../tree; mkdir ../forged; cp ../tree/.git ../forged`)
	w.Dir = filepath.Join(w.home, "forged")
	w.expect("touch c", `ls "$OWNER/project/.git"`)
}

func TestRootStaysOutOfTheMachinesSecretsAndSettings(t *testing.T) {
	newWorld(t).expect("test -r /etc/passwd\ngrep -q 'CapEff:.0*$' /proc/self/status", "test -r /etc/shadow -a -s /etc/shadow\ntest -w /proc/sys/kernel/core_pattern\nls /proc/1/fd/3")
}

func TestSandboxPaths(t *testing.T) {
	w := newWorld(t)
	w.outside("mkdir -p ~/rw/private ~/ro; touch ~/rw/private/a ~/ro/a; echo x >.env; ln -s ~/.ssh planted")
	in := func(names string) []string { return inHome(w.home, names) }
	w.ReadWrite, w.ReadOnly, w.Deny = in("rw missing project/planted"), in("ro project/sub"), in("rw/private project/.env project/later")
	w.expect(`touch "$OWNER/rw/a"`+"\n"+`cat "$OWNER/ro/a" sub/a`,
		`touch "$OWNER/ro/a"`+"\n"+`cat "$OWNER/rw/private/a"`+"\ncat .env\ntouch sub/a\nrm -rf later && touch later\ncat planted/id")
}

func TestACLIsFilesStayHiddenWhereverTheyLie(t *testing.T) {
	w := newWorld(t)
	w.outside("mkdir -p ~/shown/claude; touch ~/shown/a ~/shown/claude/login")
	w.ReadOnly, w.Env["CLAUDE_CONFIG_DIR"] = inHome(w.home, "shown"), filepath.Join(w.home, "shown/claude")
	w.expect(`cat "$OWNER/shown/a"`, `cat "$OWNER/shown/claude/login"`)
}

func TestAGuardedLinkIsRefusedUnlessAccepted(t *testing.T) {
	w := newWorld(t)
	w.outside("ln -s sub .claude")
	link := filepath.Join(w.Dir, ".claude")
	if _, err := w.confined("true"); err == nil || texts.Of(err) != texts.SandboxGuardIsLink.With(link) {
		t.Fatal(err)
	}
	w.ReadWrite = []string{link}
	w.expect("ls .claude >/dev/null", "touch .claude/settings.json")
}

func TestALinkedHomeAndItsTools(t *testing.T) {
	w := newWorld(t)
	w.outside(`ln -s ~ ~/../link; mkdir -p ~/tools/bin ~/tools/lib; echo true >~/tools/lib/run; chmod +x ~/tools/lib/run; ln -s ../lib/run ~/tools/bin/tool`)
	link := filepath.Join(w.home, "../link")
	w.Dir, w.Env["HOME"], w.Env["PATH"] = link+"/project", link, link+"/tools/bin:/usr/bin:/bin"
	w.expect("tool\ntouch "+adapters.ShellLine(link+"/project/c"), guarded)
}

func TestTheHomeIsSwappedForAnEmptyDirectory(t *testing.T) {
	w := newWorld(t)
	dir, err := WorkDir(w.home, w.home, w.Botmux, w.State)
	panetest.Must(t, err)
	w.Dir = dir
	w.expect("touch c", `ls "$OWNER/project"`)
}

func TestNothingIsLeftByTheLastSandboxToEnd(t *testing.T) {
	w := newWorld(t)
	before := w.tree()
	_, finishFirst := w.start(":", "true")
	_, finishSecond := w.start(":", "touch .claude/settings.json 2>/dev/null || echo guarded")
	if got := w.outside("git status --porcelain"); got != "" {
		t.Error("git sees: ", got)
	}
	if got := finishFirst() + finishSecond(); got != "guarded" {
		t.Error(got)
	}
	stubborn, finish := w.start("trap '' TERM HUP", "")
	panetest.Must(t, stubborn.Process.Signal(syscall.SIGTERM))
	finish()
	if after := w.tree(); !slices.Equal(before, after) {
		t.Errorf("before: %q\nafter: %q", before, after)
	}
	killed, finish := w.start(":", "")
	panetest.Must(t, killed.Process.Kill())
	finish()
	w.expect("true", "false")
	if after := w.tree(); !slices.Equal(before, after) {
		t.Errorf("before: %q\nafter a crash: %q", before, after)
	}
}

func TestEndsWhenAGuardedFileIsReplacedFromOutside(t *testing.T) {
	w := newWorld(t)
	_, finish := w.start(":", "")
	w.outside("git config core.abbrev 12")
	if got := finish(); !strings.Contains(got, ".git/config was replaced from outside") {
		t.Error(got)
	}
}

func TestAFileThatCanHaveNoStandInIsSetAside(t *testing.T) {
	w := newWorld(t)
	cmd, err := w.confined("echo planted >draft; mv draft opencode.json; sleep 600")
	panetest.Must(t, err)
	if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "opencode.json may not be made") {
		t.Errorf("%s", out)
	}
	if got := w.outside("test ! -e opencode.json; cat opencode.json.set-aside-*"); got != "planted" {
		t.Error(got)
	}
}

func TestAResizeAndAnExitStatusArrive(t *testing.T) {
	cmd, err := newWorld(t).confined(`trap 'stty size; exit 7' WINCH; echo up; while :; do sleep 0.05; done`)
	panetest.Must(t, err)
	terminal, err := pty.Start(cmd)
	panetest.Must(t, err)
	defer terminal.Close()
	lines := bufio.NewReader(terminal)
	_, _ = lines.ReadString('\n')
	panetest.Must(t, pty.Setsize(terminal, &pty.Winsize{Rows: 12, Cols: 34}))
	size, _ := lines.ReadString('\n')
	if _ = cmd.Wait(); size != "12 34\r\n" || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("%q, %v", size, cmd.ProcessState)
	}
}

func TestANamedPortIsReachedAndAQuestionWaitsForTheDaemon(t *testing.T) {
	testtool.Need(t, "curl")
	serve := func(word string) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, word) }))
		t.Cleanup(server.Close)
		return server
	}
	// The owner's proxy stands for the internet, and the namespace has no name server.
	scratchtest.Isolate(t, func(t *testing.T) {
		w, named, other := newWorld(t), serve("named "), serve("other ")
		w.Hosts, w.Env["HTTP_PROXY"] = []string{named.Listener.Addr().String()}, serve("far ").URL
		_, finish := w.start(":", fmt.Sprintf("curl -sf %s %s; curl -sf --noproxy '' %[2]s; for i in 1 2; do curl -sf http://yes.test http://no.test; done", named.URL, other.URL))
		files, err := tail.NewWatcher()
		panetest.Must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		go func() { _ = files.Run(t.Context()) }()
		said := make(chan string)
		go func() { said <- finish() }()
		Attend(ctx, w.RunDir, files, func(context.Context, string) bool { stop(); return false }) // a daemon that stops before an answer
		asked := make(chan string, 10)
		go Attend(t.Context(), w.RunDir, files, func(_ context.Context, target string) bool { asked <- target; return target == "yes.test:80" })
		if got := <-said; got != "named far far" || len(asked) != 2 {
			t.Errorf("got %q after %d questions", got, len(asked))
		}
	})
}

// BenchmarkLaunch is all that a sandbox adds to a launch, and its end as well.
func BenchmarkLaunch(b *testing.B) {
	w := newWorld(b)
	for b.Loop() {
		panetest.Must(b, Check(b.Context()))
		w.expect("", "")
	}
}
