package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"botmux/control"
	"botmux/lark/sim"
	"botmux/terminal/process"
)

// inBackground has the test's end stop a daemon that `botmux start` left behind.
func (w *world) inBackground() *world {
	w.t.Cleanup(func() {
		w.try("stop")
		log := w.read("logs/botmux.log") + w.read("logs/stderr.log")
		must(w.t, os.WriteFile(filepath.Join(w.home, "output"), []byte(w.output()+log), 0o600))
	})
	return w
}

func (w *world) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(w.home, name))
	return string(content)
}

func (w *world) variable(name string) (value string) {
	for _, entry := range w.env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// scanQR runs setup, scans its code as Ann, and makes the new app the world's bot.
func (w *world) scanQR(args ...string) {
	w.t.Helper()
	setup := w.command(append([]string{"setup", "--qr", "--base-url", w.URL}, args...)...)
	stderr, err := setup.StderrPipe()
	must(w.t, err)
	must(w.t, setup.Start())
	lines := bufio.NewScanner(stderr)
	for lines.Scan() && !strings.HasPrefix(lines.Text(), w.URL) {
		continue
	}
	w.Leave(w.group, w.bot, w.ann)
	w.bot, err = w.ScanQR(lines.Text(), sim.Scan{By: w.ann})
	must(w.t, err)
	said, _ := io.ReadAll(stderr)
	if err := setup.Wait(); err != nil {
		w.t.Fatalf("setup: %v\n%s", err, said)
	}
	w.apps = []*sim.App{w.bot}
	w.Join(w.group, w.bot, w.ann)
}

func TestFromAnEmptyHomeToARunningService(t *testing.T) {
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		w.inBackground().scanQR("--dir", w.work)
		expectIn(t, w.botmux("start"), "connected")
		topic := w.Say(w.ann, w.group, "@"+w.bot.Name+" [[say first answer]]")
		w.answer(topic, "first answer")
		cli, daemon := w.pane(), w.status().PID

		expectIn(t, w.botmux("restart"), "connected")
		expect(t, "the daemon is a new one", w.status().PID != daemon, true)
		w.Reply(w.ann, topic, "[[say second answer]]")
		w.answer(topic, "second answer")
		expect(t, "the CLI after the restart", w.pane(), cli)
		expect(t, "sessions", w.status().Bots[0].Sessions, 1)
		expectIn(t, w.botmux("logs", "--no-follow", "--bot", "0"), "connected")

		w.botmux("stop")
		expect(t, "running", w.status().Running, false)
		w.Until("the connection to close", func() bool { return w.Connections(w.bot) == 0 })
		expect(t, "the CLI after the stop", w.pane(), cli)
	})
}

func TestABadBotFailsAloneAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t).inBackground()
	w.addBot("Secret", settings{"larkAppSecret": "wrong"})
	w.addBot("Unknown", settings{"cliId": "nope"})
	w.addBot("Missing", settings{"cliId": "codex", "cliPathOverride": "/no/such/cli"})
	w.addBot("Twin", settings{"larkAppId": w.bot.AppID, "larkAppSecret": w.bot.Secret})
	w.addBot("Confined", settings{"sandbx": true})
	unscoped := w.addBot("Unscoped")
	w.Revoke(unscoped, sim.ScopeGroupAll)
	w.addBot("Offline", settings{"larkBaseUrl": "http://" + freeAddress(t)})
	w.saveBots()

	said, _, status := w.try("start")
	expect(t, "exit status", status, 1)
	for name, cause := range map[string]string{
		"error: botmux-secret": "secret is wrong", "error: botmux-unknown": `"nope"`, "error: botmux-missing": "/no/such/cli",
		"error: botmux-twin": "already entry 0", "error: botmux-confined": `"sandbox"`,
		"warning: botmux-unscoped": "/app/" + unscoped.AppID + "/auth", "botmux-offline": "refused",
	} {
		_, line, _ := strings.Cut(said, name+": ")
		line, _, _ = strings.Cut(line, "\n")
		if !strings.Contains(line, cause) {
			t.Errorf("%s does not say %q:\n%s", name, cause, said)
		}
	}
	expect(t, "the state of a bot without network", w.status().Bots[7].State, control.BotConnecting)
	w.answer(w.open("[[say still here]]"), "still here")
	expect(t, "connections of the app that is listed twice", w.Connections(w.bot), 1)
}

func TestOneDaemonPerHomeAndNoStalePid(t *testing.T) {
	t.Parallel()
	w := newWorld(t).inBackground().start()
	_, said, status := w.try("run")
	expect(t, "exit status of a second daemon", status, 1)
	expectIn(t, said, fmt.Sprintf("already running in %s (pid %d)", w.home, w.daemon.Process.Pid))
	expect(t, "connections", w.Connections(w.bot), 1)
	w.kill()

	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	id, err := process.Identify(bystander.Process.Pid)
	must(t, err)
	for _, name := range []string{"run/daemon.lock", "data/daemon.pid"} {
		must(t, os.WriteFile(filepath.Join(w.home, name), []byte(fmt.Sprint(id.PID)), 0o600))
	}
	expectIn(t, w.botmux("stop"), "not running")
	expectIn(t, w.botmux("restart"), "connected")
	expect(t, "the unrelated process lives", id.Alive(), true)
}

func TestAStartThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t).inBackground()
	w.saveBots()
	const damage = "not a database"
	must(t, os.MkdirAll(filepath.Join(w.home, "data"), 0o700))
	must(t, os.WriteFile(filepath.Join(w.home, "data/botmux.db"), []byte(damage), 0o600))
	_, said, status := w.try("start")
	expect(t, "exit status", status, 1)
	expectIn(t, said, "the database is damaged")
	expect(t, "the file", w.read("data/botmux.db"), damage)
}

func TestABadEditNeverStopsARunningBot(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[say before]]")
	w.answer(topic, "before")
	good := w.read("bots.json")
	for i, edit := range [][3]string{
		{"}]", "", "line 1: the file ends too early"},
		{w.bot.Secret, "mistyped", "refuses the app id or the secret"},
		{`"scripted"`, `"scriptde"`, `"scriptde"`},
		{`"larkAppId":"cli_`, `"larkAppId":"cli_x`, "refuses the app id or the secret"},
		{`"allowedUsers"`, `"p2pOpen": "yes", "allowedUsers"`, `"p2pOpen" must be true or false`},
	} {
		must(t, os.WriteFile(filepath.Join(w.home, "bots.json"), []byte(strings.Replace(good, edit[0], edit[1], 1)), 0o600))
		eventually(t, "status to say "+edit[2], func() bool { return strings.Contains(w.botmux("status"), edit[2]) })
		answer := fmt.Sprint("after edit ", i)
		w.reply(topic, "[[say "+answer+"]]")
		w.answer(topic, answer)
	}
	must(t, os.WriteFile(filepath.Join(w.home, "bots.json"), []byte("["), 0o600))
	_, said, _ := w.try("restart")
	expectIn(t, said, "nothing was stopped")
	expect(t, "the daemon", w.status().PID, w.daemon.Process.Pid)

	added := w.addBot("Second")
	w.saveBots()
	w.WaitOnline(added)
	expect(t, "warnings", fmt.Sprint(w.status().Warnings, w.status().Bots[0].Warnings), "[] []")
	w.bots = w.bots[1:]
	w.saveBots()
	w.Until("the removed bot to leave", func() bool { return w.Connections(w.bot) == 0 })
}

// environOf has a bot's CLI, in a new topic, print its environment.
func (w *world) environOf(app *sim.App) string {
	w.t.Helper()
	file := filepath.Join(w.t.TempDir(), "env")
	w.answer(w.Say(w.ann, w.group, "@"+app.Name+" [[run env >"+file+"; command -v botmux >>"+file+"]] [[say printed]]"), "printed")
	content, err := os.ReadFile(file)
	must(w.t, err)
	return "\n" + string(content)
}

func TestARestartFromInsideASessionCompletesAndLeaksNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ backend, command string }{
		"restart":          {"tmux", "botmux restart"},
		"stop, then start": {"tmux", "botmux stop && botmux start"},
		"in a plain pty":   {"pty", "botmux restart"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, settings{"backendType": c.backend, "env": settings{"FIRST_BOTS_KEY": "k"}}).inBackground()
			other := w.addBot("Other")
			w.saveBots()
			w.botmux("start")
			before := w.status()
			w.open("[[run " + c.command + "]]")
			eventually(t, "a new daemon", func() bool { now := w.status(); return now.Running && now.Started.After(before.Started) })
			expect(t, "the address", w.status().WebURL, before.WebURL)

			w.bots[1]["env"] = settings{"CHANGED": "yes"}
			w.bots[1]["name"] = "renamed"
			w.saveBots()
			eventually(t, "the edit", func() bool { return w.status().Bots[1].Name == "renamed" })
			environ := w.environOf(other)
			expectIn(t, environ, "\nCHANGED=yes\n")
			for _, leak := range []string{"\nFIRST_BOTS_KEY=", "\nTMUX=", w.bot.AppID, other.Secret} {
				if strings.Contains(environ, leak) {
					t.Errorf("%q is in the other bot's environment:%s", leak, environ)
				}
			}
		})
	}
}

func TestAServiceWithABareEnvironmentStartsTheCLIAsTheUsersShellWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings{"wrapperCli": "my-wrapper"})
	user := w.variable("HOME")
	must(t, os.Mkdir(user+"/tools", 0o700))
	must(t, os.WriteFile(user+"/tools/my-wrapper", []byte("#!/bin/sh\nexec '"+binary()+"' \"$@\"\n"), 0o700))
	must(t, os.WriteFile(user+"/.profile", []byte("export PATH=$HOME/tools:$PATH FROM_PROFILE=1\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(w.home, ".env"), []byte("FROM_DOTENV=1\nLARK_APP_SECRET="+w.bot.Secret+"\n"), 0o600))
	environ := w.start().environOf(w.bot)
	for _, want := range []string{"\nFROM_PROFILE=1\n", "\nFROM_DOTENV=1\n", "\n" + filepath.Join(w.home, "bin", "botmux") + "\n"} {
		expectIn(t, environ, want)
	}
	expect(t, "the secret is in the environment", strings.Contains(environ, w.bot.Secret), false)
}
