// Package nodehome knows botmux for Node, which this program replaces in the same
// home: where it keeps its data, and whether it still runs.
package nodehome

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/store/config"
	"botmux/terminal/process"
)

// startSlack allows for the coarse clock behind a process's start time.
const startSlack = 5 * time.Second

// DataDir is where botmux for Node keeps its state.
func DataDir(home config.Home) string {
	pointer, _ := os.ReadFile(home.Path(".data-dir"))
	return home.Expand(cmp.Or(home.Getenv("SESSION_DATA_DIR"), strings.TrimSpace(string(pointer)), home.DataDir()))
}

// CheckStopped fails while a daemon of botmux for Node runs in the home.
func CheckStopped(home config.Home) error {
	data := DataDir(home)
	for _, place := range [][2]string{{home.Path("pm2", "pids"), "botmux*.pid"}, {data, "daemon*.pid"}, {data, "dashboard-daemons/*.json"}} {
		names, _ := fs.Glob(os.DirFS(place[0]), place[1])
		for _, name := range names {
			path := filepath.Join(place[0], name)
			if pid, alive := nodeProcess(path); alive {
				return fmt.Errorf("botmux for Node is running in this home (pid %d, named in %s), and the two would share its messages; "+
					"stop it first with its own command: `npx botmux stop`", pid, path)
			}
		}
	}
	return nil
}

// nodeProcess reads a pid file. The pid counts only if it is a JavaScript
// runtime that is older than the file, because pids are reused.
func nodeProcess(path string) (pid int, alive bool) {
	content, err := os.ReadFile(path)
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil {
		return 0, false
	}
	var descriptor struct{ PID int }
	if n, err := strconv.Atoi(strings.TrimSpace(string(content))); err == nil {
		descriptor.PID = n
	} else if json.Unmarshal(content, &descriptor) != nil {
		return 0, false
	}
	id, err := process.Identify(descriptor.PID)
	if err != nil {
		return 0, false
	}
	runtime, _, _ := strings.Cut(filepath.Base(process.Executable(id.PID)), " ") // Linux adds " (deleted)" after an upgrade
	return descriptor.PID, slices.Contains([]string{"node", "nodejs", "bun"}, runtime) &&
		time.UnixMilli(id.Started).Before(info.ModTime().Add(startSlack))
}
