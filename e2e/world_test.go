package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"botmux/adapters/mockmodel"
	"botmux/adapters/scratch/scratchtest"
	"botmux/adapters/scripted"
	"botmux/control"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/store/agentfile"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
)

// settings is one entry of bots.json.
type settings = map[string]any

// world is one installation of botmux and all around it. Ann operates the bot
// "Claude", and both are in the topic group "Dev". Change it, then call start.
type world struct {
	*simtest.Feishu
	t     testing.TB
	ann   *sim.Account
	bot   *sim.App
	group *sim.Chat
	model *mockmodel.Server

	home string   // BOTMUX_HOME
	work string   // the bots' working directory
	env  []string // the whole environment of every botmux command
	web  string   // the address of the web port
	bots []settings

	apps   []*sim.App
	daemon *exec.Cmd
	prefix []string // a command through which the daemon is started
}

// newWorld returns a world whose bot runs the scripted CLI, with any further settings.
func newWorld(t testing.TB, extra ...settings) *world {
	t.Helper()
	model, err := mockmodel.Start(mockmodel.Options{})
	must(t, err)
	t.Cleanup(func() { _ = model.Close() })
	env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	return buildWorld(t, scripted.ID, model, env, t.TempDir(), extra)
}

// withRealCLI runs body, isolated from this machine, in a world whose bot runs the real CLI with that id and program.
func withRealCLI[T testing.TB](t T, id, program string, body func(t T, w *world)) {
	t.Helper()
	testtool.Need(t, program)
	testtool.Need(t, "tmux")
	scratchtest.Isolate(t, func(t T) {
		home, model := scratchtest.Home(t, id)
		body(t, buildWorld(t, id, model, home.Env, home.Work, nil))
	})
}

func buildWorld(t testing.TB, cli string, model *mockmodel.Server, env []string, work string, extra []settings) *world {
	t.Helper()
	testtool.Need(t, "tmux")
	home, err := os.MkdirTemp("", "home") // short, because it holds sockets
	must(t, err)
	w := &world{Feishu: simtest.Start(t), t: t, model: model, home: home, work: work, web: freeAddress(t)}
	w.Timeout = patience
	_, port, _ := net.SplitHostPort(w.web)
	w.env = append(slices.Clip(env), "BOTMUX_HOME="+home, "SHELL=/bin/sh", "TMUX_TMPDIR="+home, scripted.ModelVar+"="+model.URL,
		"WEB_HOST=127.0.0.1", "WEB_EXTERNAL_HOST=127.0.0.1", "BOTMUX_WEB_PROXY_BASE_PORT="+port,
		"GORACE=atexit_sleep_ms=0") // or each hook of a -race binary takes a second
	w.ann = w.AddUser("Ann")
	w.group = w.AddChat("Dev", sim.TopicGroup, w.ann)
	w.bot = w.addBot("Claude", append([]settings{{"cliId": cli}}, extra...)...)
	t.Cleanup(w.end)
	return w
}

// nextPort counts through ports that the system never hands out by itself. One that it
// does could go to any connection while a daemon is down, and the next daemon would find it taken.
var nextPort atomic.Int32

func freeAddress(t testing.TB) string {
	const first, count = 10_000, 20_000
	for range count {
		address := fmt.Sprint("127.0.0.1:", first+(os.Getpid()*500+int(nextPort.Add(1)))%count)
		if listener, err := net.Listen("tcp", address); err == nil {
			must(t, listener.Close())
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}

// addBot adds an app to the group and to bots.json. It runs the scripted CLI unless extra says otherwise.
func (w *world) addBot(name string, extra ...settings) *sim.App {
	app := w.AddApp(name)
	w.Join(w.group, app, w.ann)
	entry := settings{
		"larkAppId": app.AppID, "larkAppSecret": app.Secret, "larkBaseUrl": w.URL, "name": strings.ToLower(name), "cliId": scripted.ID,
		"allowedUsers": []string{w.ann.OpenID(app)}, "defaultWorkingDir": w.work, "regularGroupMentionMode": "topic",
	}
	for _, more := range extra {
		maps.Copy(entry, more)
	}
	w.apps, w.bots = append(w.apps, app), append(w.bots, entry)
	return app
}

// saveBots writes bots.json, without the settings that are nil. A running daemon reloads it.
func (w *world) saveBots() {
	for _, entry := range w.bots {
		maps.DeleteFunc(entry, func(_ string, value any) bool { return value == nil })
	}
	content, err := json.Marshal(w.bots)
	must(w.t, err)
	must(w.t, os.WriteFile(filepath.Join(w.home, "bots.json"), content, 0o600))
}

// start runs the daemon, and waits until every bot is online.
func (w *world) start() *world {
	w.t.Helper()
	w.launch()
	w.WaitOnline(w.apps...)
	return w
}

// launch runs the daemon, and waits for nothing.
func (w *world) launch() {
	w.t.Helper()
	w.saveBots()
	output, err := os.OpenFile(filepath.Join(w.home, "output"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(w.t, err)
	defer output.Close()
	w.daemon = w.command("run")
	w.daemon.Args = append(slices.Clip(w.prefix), w.daemon.Args...)
	w.daemon.Path = w.daemon.Args[0]
	w.daemon.Stdout, w.daemon.Stderr = output, output
	must(w.t, w.daemon.Start())
}

// kill is kill -9.
func (w *world) kill() { w.t.Helper(); _ = w.signal(syscall.SIGKILL) }

// stop asks the daemon to end, and expects it to succeed.
func (w *world) stop() { w.t.Helper(); must(w.t, w.signal(syscall.SIGTERM)) }

func (w *world) signal(signal syscall.Signal) error {
	w.t.Helper()
	must(w.t, w.daemon.Process.Signal(signal))
	err := w.daemon.Wait()
	w.daemon = nil
	for _, app := range w.apps {
		w.Until("the connection to close", func() bool { return w.Connections(app) == 0 })
	}
	return err
}

// output is all that the daemons have printed.
func (w *world) output() string {
	content, _ := os.ReadFile(filepath.Join(w.home, "output"))
	return string(content)
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary(), args...)
	cmd.Env, cmd.Dir = w.env, w.work
	return cmd
}

// try runs a botmux command, and returns what it printed and its exit status.
func (w *world) try(args ...string) (stdout, stderr string, status int) {
	w.t.Helper()
	var out, errs bytes.Buffer
	cmd := w.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			w.t.Fatal(err)
		}
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// botmux runs a botmux command that must succeed, and returns its stdout.
func (w *world) botmux(args ...string) string {
	w.t.Helper()
	stdout, stderr, status := w.try(args...)
	if status != 0 {
		w.t.Fatalf("botmux %v: status %d\n%s%s", args, status, stdout, stderr)
	}
	return stdout
}

func (w *world) status() (status control.Status) {
	w.t.Helper()
	stdout, stderr, _ := w.try("status", "--json")
	if err := json.Unmarshal([]byte(stdout), &status); err != nil {
		w.t.Fatalf("botmux status --json: %v\n%s%s", err, stdout, stderr)
	}
	return status
}

// tmux runs a command on botmux's own server. It prints nothing if there is none.
func (w *world) tmux(args ...string) string {
	out, _ := exec.Command("tmux", append([]string{"-u", "-N", "-S", tmux.Socket(w.home)}, args...)...).Output()
	return strings.TrimSpace(string(out))
}

// pane is one CLI in botmux's tmux server.
type pane struct {
	id  string
	pid int
}

// panes are the sessions' live ones.
func (w *world) panes() []pane {
	panes, _ := w.allPanes()
	return panes
}

// allPanes tells a spare by its topic's variables, which are still empty.
func (w *world) allPanes() (sessions, spares []pane) {
	for line := range strings.Lines(w.tmux("list-panes", "-a", "-f", "#{?pane_dead,0,#{!=:#{session_name},"+tmux.LinkSession+"}}", "-F", "#{pane_id} #{pane_pid} id:#{@bmx}")) {
		var p pane
		var tag string
		_, err := fmt.Sscan(line, &p.id, &p.pid, &tag)
		must(w.t, err)
		id, _, _ := strings.Cut(strings.TrimPrefix(tag, "id:"), ".")
		run := filepath.Join(w.home, "run", "sessions", id, "1")
		if isEmpty(filepath.Join(run, "topic.env")) || isEmpty(filepath.Join(run, agentfile.Folder, "topic.env")) {
			spares = append(spares, p)
		} else {
			sessions = append(sessions, p)
		}
	}
	return sessions, spares
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

// pane returns the only live pane.
func (w *world) pane() pane {
	w.t.Helper()
	panes := w.panes()
	expect(w.t, "live panes", len(panes), 1)
	return panes[0]
}

func (w *world) screen(p pane) string { return w.tmux("capture-pane", "-p", "-t", p.id) }

// end checks what must hold in every test, and leaves no process behind.
func (w *world) end() {
	if w.daemon != nil {
		_ = w.daemon.Process.Kill()
		_ = w.daemon.Wait()
	}
	output := w.output()
	for _, app := range w.apps {
		if strings.Contains(output, app.Secret) {
			w.t.Error("an app secret is in the log")
		}
	}
	if strings.Contains(output, "DATA RACE") || strings.Contains(output, "panic:") {
		w.t.Error("the daemon raced or panicked")
	}
	if w.t.Failed() {
		w.t.Logf("the daemon printed:\n%s", output[max(0, len(output)-12<<10):])
	}
	for i, p := range slices.Concat(w.allPanes()) {
		if w.t.Failed() && i < 4 {
			w.t.Logf("pane %s shows:\n%s", p.id, w.screen(p))
		}
		_ = process.EndSession(context.Background(), p.pid, false)
	}
	w.tmux("kill-server")
	_ = os.RemoveAll(w.home)
}
