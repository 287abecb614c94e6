package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"botmux/adapters"
	"botmux/adapters/scripted"
	"botmux/control/daemon"
	"botmux/store/config"
)

// owner runs commands in a scratch HOME, with no daemon. Of the CLIs "absent" and "present", one is installed.
type owner struct {
	t     *testing.T
	home  config.Home
	env   []string
	clis  adapters.Set
	stdin string
}

func newOwner(t *testing.T) *owner {
	t.Helper()
	dir := t.TempDir()
	o := &owner{t: t, env: []string{"HOME=" + dir, "PATH=/usr/bin:/bin", "SHELL=/bin/sh", "BOTMUX_WEB_PROXY_BASE_PORT=0"}}
	for _, id := range []string{"absent", "present"} {
		cli := scripted.New(dir + "/" + id)
		cli.ID = id
		o.clis = append(o.clis, cli)
	}
	o.write(dir+"/present", "#!/bin/sh\necho 1.2.3\n", 0o755)
	var err error
	if o.home, err = config.FindHome(o.env); err != nil {
		t.Fatal(err)
	}
	return o
}

func (o *owner) write(path, content string, mode fs.FileMode) {
	o.t.Helper()
	if err := config.WriteFile(path, []byte(content), mode); err != nil {
		o.t.Fatal(err)
	}
}

func (o *owner) read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// running is a command under way.
type running struct {
	t      *testing.T
	status chan int
	mu     sync.Mutex
	output bytes.Buffer
}

func (r *running) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(p)
}

func (r *running) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.String()
}

func (o *owner) start(ctx context.Context, args ...string) *running {
	r := &running{t: o.t, status: make(chan int, 1)}
	self, _ := os.Executable()
	app := &App{Stdin: strings.NewReader(o.stdin), Stdout: r, Stderr: r, Environ: o.env, Self: self, Product: daemon.Product{Adapters: o.clis}}
	go func() { r.status <- Main(ctx, app, args) }()
	return r
}

func (r *running) await(text string) string {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(r.String(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("%q never came:\n%s", text, r)
		}
	}
	return r.String()
}

// ends checks the exit status, and that each of wants was printed.
func (r *running) ends(status int, wants ...string) string {
	r.t.Helper()
	if got := <-r.status; got != status {
		r.t.Fatalf("exit status %d, want %d:\n%s", got, status, r)
	}
	for _, want := range wants {
		if !strings.Contains(r.String(), want) {
			r.t.Errorf("%q is not in:\n%s", want, r)
		}
	}
	return r.String()
}

func (o *owner) run(args ...string) *running { return o.start(o.t.Context(), args...) }

const twoBots = `[{"larkAppId": "cli_a", "larkAppSecret": "a", "name": "one", "mine": 1}, {"larkAppId": "cli_b", "larkAppSecret": "b",
	"cliId": "nope"}]`

func TestHelpVersionAndMistakes(t *testing.T) {
	o := newOwner(t)
	o.run().ends(0, "Usage: botmux", "setup")
	o.run("help", "logs").ends(0, "--lines")
	o.run("stat").ends(1, `did you mean`)
	if got := o.run("-v").ends(0); strings.Count(got, "\n") != 1 || got[0] < '0' || got[0] > '9' {
		t.Errorf("the version is %q", got)
	}
	o.run("start").ends(1, "botmux setup")
	o.run("stop").ends(0, "not running")
	if _, err := os.Stat(o.home.Dir); err == nil {
		t.Error("the home was created")
	}
}

func TestStatusWithoutADaemonStillJudgesTheFile(t *testing.T) {
	o := newOwner(t)
	o.write(o.home.BotsFile(), twoBots, 0o600)
	o.clis = append(o.clis, scripted.New("/bin/false"))
	said := o.run("status").ends(1, "botmux-one", "error: botmux-1: ", "bots.json: entry 1, line 2: ", `"nope"`, "present", `"mine" is not a setting`, "not running")
	if strings.Contains(said, scripted.ID) {
		t.Errorf("the stand-in CLI is offered:\n%s", said)
	}
	o.run("status", "--json").ends(1, `"running": false`, `"cliId": "absent"`, `"state": "failed"`)
}

func TestValidateJudgesABotWithNoCLIIDByTheDefaultCLI(t *testing.T) {
	o := newOwner(t)
	o.write(o.home.BotsFile(), twoBots, 0o600)
	file := o.home.Path("careful.workflow.json")
	o.write(file, `{"workflowId": "careful", "version": 1, "nodes": {
		"look": {"type": "subagent", "bot": "one", "prompt": "look", "toolPolicy": {"deny": ["Bash"]}}}}`, 0o600)
	o.run("workflow", "validate", file).ends(0, "careful is valid")
}

func TestLangSetsTheDefaultAndOneBot(t *testing.T) {
	o := newOwner(t)
	o.write(o.home.BotsFile(), twoBots, 0o600)
	o.run("lang").ends(0, "default: zh")
	o.run("lang", "en").ends(0, "default: en", "(cli_a): en (the default)")
	o.run("lang", "zh", "--bot", "one").ends(0, "(cli_a): zh\n")
	if c, err := config.Load(o.home); err != nil || c.Bots[0].Lang != "zh" || c.Bots[1].Lang != "en" {
		t.Errorf("got %+v, %v", c, err)
	}
	o.run("lang", "--bot", "0", "--unset").ends(0, "(cli_a): en (the default)")
	o.run("lang", "fr").ends(1, `"zh"`)
	o.run("lang", "en", "--bot", "three").ends(1, `no bot "three"`)
}

func TestLogsShowOneBotsLastLinesAndFollowARotation(t *testing.T) {
	o := newOwner(t)
	log := o.home.LogFile()
	o.write(o.home.BotsFile(), twoBots, 0o600)
	o.write(filepath.Join(filepath.Dir(log), "botmux-2020-01-01T00-00-00.000.log"), "n=0 bot=one\n", 0o600)
	o.write(filepath.Join(filepath.Dir(log), "botmux-2020-01-02T00-00-00.000.log"), "n=1 bot=one\nn=2 bot=one\n", 0o600)
	o.write(log, "n=3 bot=oneself\nn=4 app=cli_a\n", 0o600)
	o.run("logs", "--no-follow").ends(0, "n=1", "n=3")

	ctx, stop := context.WithCancel(t.Context())
	logs := o.start(ctx, "logs", "--lines", "2", "--bot", "0")
	logs.await("n=4")
	file := &lumberjack.Logger{Filename: log}
	_, before := io.WriteString(file, "n=5 bot=one\n")
	rotated := file.Rotate()
	_, after := io.WriteString(file, "n=6 bot=1\nn=7 bot=one\n")
	if err := errors.Join(before, rotated, after, file.Close()); err != nil {
		t.Fatal(err)
	}
	logs.await("n=7")
	stop()
	if got := logs.ends(0); got != "n=2 bot=one\nn=4 app=cli_a\nn=5 bot=one\nn=7 bot=one\n" {
		t.Errorf("got:\n%s", got)
	}
}

func TestCompletion(t *testing.T) {
	o := newOwner(t)
	for typed, want := range map[string]string{
		"sta": "start status", "tmux": "", "autostart ": "enable disable status", "logs --b": "--bot", "setup --web l": "lan local", "lang ": "zh en",
	} {
		got := o.run(append([]string{completeArgument}, strings.Split(typed, " ")...)...).ends(0)
		if strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("after %q: %q, want %q", typed, got, want)
		}
	}
}
