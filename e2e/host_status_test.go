package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/control"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

// ailingHosts has the host "box", whose only Claude Code is one that the daemon cannot see and that has no login,
// and the host "gone", which works once the file gate exists. The bot "real" wants that CLI, and a directory that is missing.
func ailingHosts(t *testing.T, w *world) (user, gate string) {
	user = withCommandHost(t, w)
	gate = filepath.Join(user, "gate")
	bin := filepath.Join(user, "bin")
	must(t, config.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\necho 9.9 of the host\n"), 0o755))
	must(t, os.Symlink(binary(), filepath.Join(bin, "botmux"))) // which saves copying it
	must(t, os.Symlink(testtool.Need(t, "tmux"), filepath.Join(bin, "tmux")))
	must(t, config.WriteFile(filepath.Join(user, ".profile"), []byte("PATH=$HOME/bin:$PATH\n"), 0o644))
	there := []string{"env", "HOME=" + user, "PATH=" + bin + ":/usr/bin:/bin"}
	closed := `test -e "$0" || { printf 'No route\033[2J to it' >&2; exit 1; }; exec "$@"`
	w.saveHosts(map[string]settings{"box": {"command": there}, "gone": {"command": append([]string{"sh", "-c", closed, gate}, there...)}})
	w.addBot("Real", settings{"cliId": "claude-code", "host": "box", "defaultWorkingDir": filepath.Join(user, "shop")})
	return user, gate
}

func TestStatusAndDoctorShowEachHostAndWhatItLacksForABot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	user, gate := ailingHosts(t, w)
	w.start()
	var status control.Status
	eventually(t, "the hosts to be known", func() bool {
		status = w.status()
		return !status.Bots[1].Checking && status.Hosts[1].State == control.HostAway
	})
	box, gone := status.Hosts[0], status.Hosts[1]
	expect(t, "the version", box.Version, status.Version)
	expect(t, "the cause", gone.Error, "No route to it")
	expect(t, "it is away since the start", gone.Since.Before(status.Started), false)
	said := w.botmux("status")
	for _, want := range []string{
		"box   connected", "botmux-claude, botmux-real", "claude-code (not logged in)", "error: host gone: No route",
		"warning: botmux-real: on the host box: Claude Code is not logged in", "shop is not a directory; create it there",
	} {
		expectIn(t, said, want)
	}

	w.bots[1]["cliPathOverride"] = "no-such-cli"
	w.saveBots()
	eventually(t, "the bot to fail", func() bool {
		return strings.Contains(w.status().Bots[1].Error, "on the host box: no-such-cli is not on")
	})
	w.bots[1]["cliPathOverride"] = nil
	w.saveBots()
	eventually(t, "the bot to recover", func() bool { bot := w.status().Bots[1]; return bot.State == control.BotConnected && !bot.Checking })
	must(t, config.WriteFile(filepath.Join(user, ".profile"), []byte("PATH=$HOME/bin:$PATH; export ANTHROPIC_API_KEY=dummy-key\n"), 0o644))
	must(t, os.Mkdir(filepath.Join(user, "shop"), 0o700))
	must(t, os.WriteFile(gate, nil, 0o600))
	said = w.botmux("doctor")
	for _, want := range []string{"ok       host gone: connected", "claude-code (logged in)", "bin/claude, 9.9 of the host", "botmux-real: sandbox: on the host box"} {
		expectIn(t, said, want)
	}
	expect(t, "the key is shown", strings.Contains(said+w.botmux("status", "--json"), "dummy-key"), false)
	expect(t, "the login", w.status().Hosts[0].CLIs[0].Login, adapters.LoggedIn)
}

func TestDoctorChecksHostsWithoutADaemon(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ailingHosts(t, w)
	w.saveBots()
	expect(t, "the state", w.status().Hosts[0].State, control.HostStopped)
	said, complaint, _ := w.try("doctor")
	for _, want := range []string{
		"ok       host box: connected", "problem  host gone: it cannot be reached: No route", "ok       botmux-real: CLI: on the host box: ", "9.9 of the host",
		"problem  botmux-real: login: ", "problem  botmux-real: directory: on the host box: ", "3 problem(s)",
	} {
		expectIn(t, said+complaint, want)
	}
}

func TestTheDashboardShowsHostsAndWhereEachSessionRuns(t *testing.T) {
	testtool.Full(t)
	needBrowser(t)
	w := newWorld(t)
	user, _ := ailingHosts(t, w)
	w.answer(w.start().open("Fix the build [[say done]]"), "done")
	b := newBrowser(t)
	b.open(strings.TrimSpace(w.botmux("dashboard")))
	b.see("td .badge", "On box")
	b.see(".notice.error", "Host gone: No route")
	b.screenshot("dashboard-hosts-overview")
	b.click(`nav a[href="#health"]`, "")
	b.see("td .badge", "Claude Code, not logged in")
	b.see("td .badge", "Away")
	b.screenshot("dashboard-hosts")
	must(t, config.WriteFile(filepath.Join(user, ".claude", ".credentials.json"), []byte(`{"claudeAiOauth": {}}`), 0o600))
	b.click("button", "Check hosts")
	b.see("td .badge", "Claude Code, logged in")
	b.phone()
	b.click("aside .globe", "")
	b.see("td .badge", "连不上")
	b.fitsWidth()
	evaluate[bool](b, `(document.querySelector("[data-key=box]").scrollIntoView({block: "center"}), true)`)
	b.screenshot("dashboard-phone-hosts")
}
