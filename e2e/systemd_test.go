//go:build systemd

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"botmux/adapters/scripted"
	"botmux/terminal/testtool"
)

// privateSystemd runs a user manager for the world alone, with its own /run and
// its own control group, and returns the way to command it. That takes root.
func (w *world) privateSystemd() func(args ...string) string {
	t := w.t
	runtime := t.TempDir()
	w.env = append(w.env, "XDG_RUNTIME_DIR="+runtime)
	hierarchies := []string{"/sys/fs/cgroup"}
	if _, err := os.Stat("/sys/fs/cgroup/unified"); err == nil {
		hierarchies = []string{"/sys/fs/cgroup/systemd", "/sys/fs/cgroup/unified"}
	}
	var groups []string
	for _, hierarchy := range hierarchies {
		group := filepath.Join(hierarchy, "botmux-"+filepath.Base(w.home)) // systemd uses one name in both
		must(t, os.Mkdir(group, 0o700))
		groups = append(groups, group)
		t.Cleanup(func() { removeGroup(t, group) })
	}
	const script = `for group; do echo $$ >"$group/cgroup.procs"; done
		mount -t tmpfs tmpfs /run && mkdir -p /run/systemd/system && exec /lib/systemd/systemd --user --unit=basic.target`
	manager := exec.Command(testtool.Need(t, "unshare"), append([]string{"--mount", "sh", "-ec", script, "sh"}, groups...)...)
	manager.Env = []string{"HOME=" + w.variable("HOME"), "XDG_RUNTIME_DIR=" + runtime, "PATH=/usr/bin:/bin", scripted.ModelVar + "=" + w.model.URL}
	must(t, manager.Start())
	t.Cleanup(func() {
		_ = manager.Process.Signal(syscall.SIGTERM)
		_ = manager.Wait()
	})
	systemctl := func(args ...string) string {
		cmd := exec.Command("systemctl", append([]string{"--user"}, args...)...)
		cmd.Env = w.env
		out, _ := cmd.CombinedOutput()
		return strings.TrimSpace(string(out))
	}
	eventually(t, "systemd", func() bool { return systemctl("is-active", "basic.target") == "active" })
	t.Cleanup(func() { systemctl("stop", "botmux*") })
	return systemctl
}

func removeGroup(t testing.TB, root string) {
	var groups []string
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			groups = append(groups, path)
		}
		return err
	}))
	for _, group := range slices.Backward(groups) {
		eventually(t, group+" to empty", func() bool { return os.Remove(group) == nil })
	}
}

func TestUnderARealSystemd(t *testing.T) {
	w := newWorld(t).inBackground()
	systemctl := w.privateSystemd()
	w.saveBots()
	w.botmux("autostart", "enable")
	_, path, _ := strings.Cut(w.botmux("autostart", "enable"), "Autostart is on: ")
	unit := filepath.Base(strings.Fields(path)[0])
	tmuxUnit := strings.Replace(unit, ".service", "-tmux.service", 1)
	property := func(name string) string { return systemctl("show", "--value", "--property", name, unit) }
	expect(t, "running after enable", w.status().Running, false)
	must(t, os.Mkdir(strings.Fields(path)[0]+".d", 0o700))
	must(t, os.WriteFile(strings.Fields(path)[0]+".d/quick.conf", []byte("[Service]\nWatchdogSec=4\nRestartSec=0.1\nWatchdogSignal=SIGKILL\n"), 0o600))
	systemctl("daemon-reload")

	expectIn(t, w.botmux("start"), "connected")
	expect(t, "the unit's process", property("MainPID"), fmt.Sprint(w.status().PID))
	topic := w.open("[[say first]]")
	w.answer(topic, "first")
	cli := w.pane()

	for name, disturb := range map[string]func(pid int){
		"systemctl restart": func(int) { systemctl("restart", unit) },
		"botmux restart":    func(int) { w.botmux("restart") },
		"a restart within":  func(int) { w.reply(topic, "[[run botmux restart]]") },
		"a crash":           func(pid int) { must(t, syscall.Kill(pid, syscall.SIGKILL)) },
		"a hang":            func(pid int) { must(t, syscall.Kill(pid, syscall.SIGSTOP)) },
	} {
		before := w.status()
		disturb(before.PID)
		eventually(t, "a new daemon after "+name, func() bool {
			return (name != "a hang" || property("MainPID") != fmt.Sprint(before.PID)) && w.status().Started.After(before.Started)
		})
		w.reply(topic, "[[say alive after "+name+"]]")
		w.answer(topic, "alive after "+name)
		expect(t, "the CLI after "+name, w.pane(), cli)
	}
	beat, pid := property("WatchdogTimestampMonotonic"), w.status().PID
	eventually(t, "a watchdog notice", func() bool { return property("WatchdogTimestampMonotonic") != beat })
	expect(t, "the daemon", w.status().PID, pid)

	systemctl("stop", tmuxUnit)
	w.answer(w.open("[[say in a new server]]"), "in a new server")
	expect(t, "the tmux server", systemctl("show", "--value", "--property=MainPID", tmuxUnit), w.tmux("display", "-p", "#{pid}"))
	panes := len(w.panes())

	w.botmux("stop")
	expect(t, "the unit after a stop", property("ActiveState")+"/"+property("SubState"), "inactive/dead")
	expect(t, "CLIs after a stop", len(w.panes()) >= panes, true)

	w.botmux("start")
	pid = w.status().PID
	expectIn(t, w.botmux("autostart", "disable"), "Autostart is off")
	expect(t, "the daemon after disable", w.status().PID, pid)
}
