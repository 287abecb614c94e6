package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"botmux/store/config"
)

func TestTheLogRotatesAndKeepsWholeLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "logs", "botmux.log")
	for start := range 2 {
		log := &logFile{path: path, limit: 20}
		for n := start * 25; n < start*25+25; n++ {
			if _, err := fmt.Fprintf(log, "line %02d\n", n); err != nil {
				t.Fatal(err)
			}
		}
		if err := log.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1+oldLogs {
		t.Errorf("the folder holds %v", files)
	}
	for age := range 1 + oldLogs {
		got, _ := os.ReadFile(logName(path, age))
		if want := fmt.Sprintf("line %02d\nline %02d\n", 48-2*age, 49-2*age); string(got) != want {
			t.Errorf("file %d holds %q, want %q", age, got, want)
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
