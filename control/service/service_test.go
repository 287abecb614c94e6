package service_test

import (
	"context"
	"encoding/xml"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/control/service"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

// awkward has each character that means something to systemd or to XML.
const awkward = `a b%h$X"'\<&>中`

// machine is a user whose service manager is a script that records its calls.
type machine struct {
	t     *testing.T
	home  config.Home
	tools string
}

func newMachine(t *testing.T, scripts map[string]string) *machine {
	t.Helper()
	m := &machine{t: t, tools: t.TempDir()}
	t.Setenv("PATH", m.tools+":/usr/bin:/bin")
	for _, tool := range []string{"systemctl", "loginctl", "journalctl", "launchctl"} {
		m.write(filepath.Join(m.tools, tool), "#!/bin/sh\ncd \"${0%/*}\"\necho \"$*\" >>calls\n"+scripts[tool])
	}
	var err error
	if m.home, err = config.FindHome([]string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin", "API_KEY=s3cret"}); err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *machine) write(path, content string) string {
	m.t.Helper()
	if err := config.WriteFile(path, []byte(content), 0o755); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (m *machine) read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func (m *machine) calls() string { return m.read(filepath.Join(m.tools, "calls")) }

func (m *machine) enable(self, goos string) *service.Service {
	m.t.Helper()
	s := service.New(m.home, self, goos)
	if err := s.Enable(m.t.Context()); err != nil {
		m.t.Fatal(err)
	}
	return s
}

func TestEnablingTwiceIsHarmlessAndStartsNothing(t *testing.T) {
	for goos, name := range map[string]string{"linux": ".config/systemd/user/botmux.service", "darwin": "Library/LaunchAgents/com.botmux.daemon.plist"} {
		m := newMachine(t, nil)
		path := filepath.Join(m.home.UserDir(), name)
		m.write(path, "the unit of botmux for Node")
		if state := service.New(m.home, "/bin/botmux", goos).State(t.Context()); !state.Foreign || state.Enabled {
			t.Errorf("%s, before: %+v", goos, state)
		}
		m.enable("/bin/botmux", goos)
		s := m.enable("/bin/botmux", goos)
		if state := s.State(t.Context()); !state.Enabled || state.Path != path || state.Moved || strings.Contains(m.read(path), "s3cret") {
			t.Errorf("%s: %+v\n%s", goos, state, m.read(path))
		}
		if backup := m.read(s.ForeignBackup()); backup != "the unit of botmux for Node" {
			t.Errorf("%s: the backup is %q", goos, backup)
		}
		if !service.New(m.home, "/opt/botmux", goos).State(t.Context()).Moved {
			t.Errorf("%s: a binary that has moved goes unnoticed", goos)
		}
		if err := errors.Join(s.Disable(t.Context()), s.Disable(t.Context())); err != nil {
			t.Error(err)
		}
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
			t.Errorf("%s: disable left %v", goos, left)
		}
		for word := range strings.FieldsSeq(m.calls()) {
			if slices.Contains([]string{"start", "stop", "--now", "bootstrap", "bootout"}, word) {
				t.Errorf("%s: the daemon was touched:\n%s", goos, m.calls())
			}
		}
	}
}

func TestAMissingUserSystemdAndMissingLingerAreExplained(t *testing.T) {
	m := newMachine(t, map[string]string{"systemctl": "echo 'Failed to connect to bus' >&2; exit 1"})
	s := service.New(m.home, "/bin/botmux", "linux")
	if err := s.Enable(t.Context()); err == nil || !strings.Contains(err.Error(), "Failed to connect to bus") || !strings.Contains(err.Error(), "botmux run") {
		t.Errorf("without systemd: %v", err)
	}
	if unit := m.read(s.State(t.Context()).Path); unit != "" {
		t.Errorf("a unit was written all the same: %s", unit)
	}
	for linger, want := range map[string]bool{"no": true, "yes": false} {
		state := newMachine(t, map[string]string{"loginctl": "echo Linger=" + linger}).enable("/bin/botmux", "linux").State(t.Context())
		if strings.Contains(strings.Join(state.Problems(), ""), "loginctl enable-linger") != want {
			t.Errorf("with Linger=%s: %q", linger, state.Problems())
		}
	}
}

func TestTwoHomesHaveUnitsOfTheirOwn(t *testing.T) {
	m := newMachine(t, nil)
	m.enable("/bin/botmux", "linux")
	m.home.Dir = t.TempDir()
	if units, _ := os.ReadDir(filepath.Dir(m.enable("/bin/botmux", "linux").State(t.Context()).Path)); len(units) != 4 {
		t.Errorf("got %v, want a daemon and a tmux unit for each", units)
	}
}

func TestTheSystemsOwnCheckerAcceptsTheUnits(t *testing.T) {
	tool := map[string]string{"linux": "systemd-analyze", "darwin": "plutil"}[runtime.GOOS]
	verify := testtool.Need(t, tool)
	for _, dir := range []string{"a b%h中", awkward} {
		m := newMachine(t, nil)
		m.home.Dir = filepath.Join(t.TempDir(), dir)
		self := m.write(m.home.Path("botmux"), "#!/bin/sh\n")
		units, _ := filepath.Glob(filepath.Dir(m.enable(self, runtime.GOOS).State(t.Context()).Path) + "/*")
		args := map[string][]string{"linux": {"--user", "--man=no", "verify"}, "darwin": {"-lint", "-s"}}[runtime.GOOS]
		cmd := exec.CommandContext(t.Context(), verify, append(args, units...)...)
		cmd.Env = []string{"HOME=" + m.home.UserDir(), "XDG_RUNTIME_DIR=" + t.TempDir()}
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "botmux") {
			t.Errorf("%v: %s\n%s", err, out, m.read(units[0]))
		}
	}
}

func TestThePlistKeepsTextAsText(t *testing.T) {
	m := newMachine(t, nil)
	m.home.Env["PATH"] += ":/" + awkward
	var plist struct {
		Program []string `xml:"dict>array>string"`
		Values  []string `xml:"dict>dict>string"`
	}
	err := xml.Unmarshal([]byte(m.read(m.enable("/"+awkward, "darwin").State(t.Context()).Path)), &plist)
	if err != nil || !slices.Equal(plist.Program, []string{"/" + awkward, "run", "--quiet"}) || !slices.Equal(plist.Values, []string{m.home.Dir, m.home.Env["PATH"]}) {
		t.Errorf("got %+v, %v", plist, err)
	}
}

func TestLaunchdIsAskedAgainWhileItStillUnloads(t *testing.T) {
	m := newMachine(t, map[string]string{"launchctl": `[ "$1" != bootstrap ] || [ "$(grep -c bootstrap calls)" -ge 3 ]`})
	s := m.enable("/bin/botmux", "darwin")
	ctx, stop := context.WithCancel(t.Context())
	var starting sync.WaitGroup
	starting.Go(func() { _ = s.Start(ctx) }) // no daemon ever answers
	for deadline := time.Now().Add(30 * time.Second); strings.Count(m.calls(), "bootstrap") < 3 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	starting.Wait()
	if calls := m.calls(); strings.Count(calls, "bootstrap") != 3 || !strings.Contains(calls, "bootout") {
		t.Errorf("launchctl was called with:\n%s", calls)
	}
}

func TestTheWatchdogIsFedOnlyWhileTheDaemonIsHealthy(t *testing.T) {
	address := &net.UnixAddr{Name: filepath.Join(t.TempDir(), "n"), Net: "unixgram"}
	systemd, err := net.ListenUnixgram("unixgram", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = systemd.Close() })
	home := config.Home{Env: map[string]string{"NOTIFY_SOCKET": address.Name, "WATCHDOG_USEC": "4000"}}
	hung, checks := errors.New("hung"), 0
	err = service.Watchdog(t.Context(), home, func(context.Context) error {
		if checks++; checks > 2 {
			return hung
		}
		return nil
	})
	if !errors.Is(err, hung) || service.Notify(home, "END") != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"WATCHDOG=1", "WATCHDOG=1", "END"} {
		message := make([]byte, 64)
		if n, _ := systemd.Read(message); string(message[:n]) != want {
			t.Errorf("systemd heard %q, want %q", message[:n], want)
		}
	}
}
