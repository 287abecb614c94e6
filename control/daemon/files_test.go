package daemon

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/store/config"
)

func TestTheLogKeepsFiveEarlierPrivateFilesOfWholeLines(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs")
	line := strings.Repeat("x", 4<<20-1) + "\n" // two fit into a file
	const oldest = "botmux-2020-01-01T00-00-00.000.log"
	for start := range 2 {
		log := openLog(filepath.Join(dir, "botmux.log"))
		for day := 1; start == 0 && day <= 5; day++ {
			name := fmt.Sprintf("botmux-2020-01-%02dT00-00-00.000.log", day)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(line+line), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_, first := io.WriteString(log, line)
		_, second := io.WriteString(log, line)
		if err := errors.Join(first, second, log.Close()); err != nil {
			t.Fatal(err)
		}
	}
	files, _ := os.ReadDir(dir)
	for deadline := time.Now().Add(time.Minute); files[0].Name() == oldest && time.Now().Before(deadline); files, _ = os.ReadDir(dir) {
		time.Sleep(10 * time.Millisecond) // old files are deleted in the background
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 || len(files) != 6 || files[0].Name() == oldest {
		t.Fatalf("the folder is %v (%v), and holds %v", info, err, files)
	}
	for _, file := range files {
		if info, err := file.Info(); err != nil || info.Mode().Perm() != 0o600 || info.Size() != 8<<20 {
			t.Errorf("%s is %v: %v", file.Name(), info, err)
		}
	}
}

func TestTheWrapperOfBotmuxForNodeIsKeptWhenTheCommandIsReplaced(t *testing.T) {
	home := config.Home{Dir: t.TempDir()}
	command := filepath.Join(home.BinDir(), "botmux")
	for path, content := range map[string]string{command: "node wrapper", home.Path("v1"): "first", home.Path("v2"): "second"} {
		if err := config.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, self := range []string{"v1", "v1", "v2"} {
		if err := installCommand(home, home.Path(self)); err != nil || !sameFile(command, home.Path(self)) {
			t.Fatalf("the command does not lead to %s: %v", self, err)
		}
	}
	backup, _ := os.ReadFile(command + ".node")
	if info, err := os.Stat(command + ".node"); err != nil || string(backup) != "node wrapper" || info.Mode().Perm() != 0o755 {
		t.Errorf("the backup is %q: %v, %v", backup, info, err)
	}
}
