package nodehome_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"botmux/control/nodeimport/nodehome"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

func TestOnlyALiveNodeProcessThatIsOlderThanItsPidFileCounts(t *testing.T) {
	node := exec.CommandContext(t.Context(), testtool.Need(t, "node"), "-e", "console.log(); setInterval(() => {}, 1000)")
	node.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	out, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	pid := fmt.Sprint(node.Process.Pid)
	for _, c := range []struct {
		file, content string
		age           time.Duration
		running       bool
	}{
		{"pm2/pids/botmux-0-0.pid", pid, 0, true},
		{"data/daemon-1.pid", pid + "\n", 0, true},
		{"data/dashboard-daemons/cli_a.json", `{"pid": ` + pid + `}`, 0, true},
		{"data/daemon.pid", pid, time.Hour, false},
		{"data/daemon.pid", fmt.Sprint(os.Getpid()), 0, false},
		{"data/daemon.pid", "junk", 0, false},
	} {
		home := config.Home{Dir: t.TempDir()}
		written := time.Now().Add(-c.age)
		if err := config.WriteFile(home.Path(c.file), []byte(c.content), 0o644); err != nil || os.Chtimes(home.Path(c.file), written, written) != nil {
			t.Fatal(err)
		}
		err := nodehome.CheckStopped(home)
		if (err != nil) != c.running || err != nil && !strings.Contains(err.Error(), "pid "+pid) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
