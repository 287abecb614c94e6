package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"botmux/adapters/scripted"
	"botmux/lark/sim"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

func TestAnImportedSessionGoesOnInTheCLIThatBotmuxForNodeLeft(t *testing.T) {
	t.Parallel()
	const id = "3f2a9c1e-7b40-4d55-9a10-0c2d4e6f8a1b"
	w := newWorld(t)
	w.saveBots()
	users := w.usersTmux()
	topic := w.Say(w.ann, w.group, "a topic from before")
	wrapper := filepath.Join(w.home, "bin", "botmux")
	must(t, config.WriteFile(wrapper, []byte("#!/bin/sh\necho node\n"), 0o755))
	must(t, config.WriteFile(filepath.Join(w.home, "data", "sessions-"+w.bot.AppID+".json"), fmt.Appendf(nil,
		`{%q: {"chatId": %q, "rootMessageId": %q, "title": "old", "status": "active", "createdAt": "2026-05-29T07:00:00.000Z",
		"workingDir": %q, "cliId": "scripted", "cliSessionId": %[1]q}}`, id, w.group.ID, topic.ID, w.work), 0o644))
	pid := users.Run(t, "new-session", "-d", "-s", "bmx-3f2a9c1e", "-x", "160", "-y", "50", "-c", w.work, "-e", "BOTMUX_SESSION_ID="+id, "-P", "-F", "#{pane_pid}",
		binary(), scripted.Subcommand, "--session-id", id, "--dangerously-skip-permissions")
	users.Await(t, "bmx-3f2a9c1e", "❯")

	expectIn(t, w.botmux("import", "--dry-run"), "sessions: 1 would be imported")
	expectIn(t, w.botmux("import"), "running in tmux as bmx-3f2a9c1e")
	expectIn(t, w.botmux("import"), "sessions: 0 imported, 1 already here")
	w.start()
	w.reply(topic, "[[run "+wrapper+" send 'from the old path']] [[say carried over]]")
	w.answer(topic, "carried over")
	w.Wait(sim.Under(topic), sim.From(w.bot), sim.Containing("from the old path"), sim.Not(sim.Containing("send")))
	expect(t, "the CLI", users.Run(t, "list-panes", "-t", "bmx-3f2a9c1e", "-F", "#{pane_pid}"), pid)
	expect(t, "CLIs of our own", len(w.panes()), 0)
	expectIn(t, w.read("bin/botmux.node"), "echo node")
}

func TestNothingStartsBesideARunningBotmuxForNode(t *testing.T) {
	t.Parallel()
	w := newWorld(t).inBackground()
	w.saveBots()
	node := exec.CommandContext(t.Context(), testtool.Need(t, "node"), "-e", "console.log(); setInterval(() => {}, 1000)")
	node.Env = w.env
	out, err := node.StdoutPipe()
	must(t, err)
	must(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	_, err = out.Read(make([]byte, 1))
	must(t, err)
	must(t, config.WriteFile(filepath.Join(w.home, "pm2", "pids", "botmux-0-0.pid"), fmt.Append(nil, node.Process.Pid), 0o644))
	for _, command := range []string{"run", "start", "import"} {
		_, said, status := w.try(command)
		expect(t, command+"'s exit status", status, 1)
		expectIn(t, said, "botmux for Node is running")
	}
}
