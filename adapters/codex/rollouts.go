package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/terminal/process"
)

// rollouts finds the transcripts, which Codex calls rollouts, of one process.
type rollouts struct {
	home     string
	instance adapters.Instance
	pid      int // of the native program below the wrappers, once known
	headers  map[string]header
}

type header struct {
	ID     string
	Cwd    string
	Source string `json:"thread_source"`
}

// locate looks only around the day that the id itself tells, so that old history costs nothing.
func locate(home, conversation string) string {
	id, err := uuid.Parse(conversation)
	if err != nil {
		return ""
	}
	created := time.Unix(id.Time().UnixTime())
	for _, path := range around(home, created) {
		if strings.HasSuffix(path, conversation+".jsonl") {
			return path
		}
	}
	return ""
}

// around lists the rollouts begun on a day, in whichever time zone Codex took it.
func around(home string, day time.Time) (paths []string) {
	for shift := -1; shift <= 1; shift++ {
		dir := filepath.Join(home, "sessions", day.AddDate(0, 0, shift).Format("2006/01/02"))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// header is empty for a subagent's rollout, which repeats its parent's prompts.
func (r *rollouts) header(path string) header {
	h, known := r.headers[path]
	if !known {
		if h = adapters.FirstRecord[struct{ Payload header }](path).Payload; h.ID != "" {
			r.headers[path] = h
		}
	}
	if h.Source != "" && h.Source != "user" {
		return header{}
	}
	return h
}

func (r *rollouts) candidates() map[string]string {
	found, dir := map[string]string{}, adapters.RealPath(r.instance.Dir)
	for _, path := range around(r.home, time.Now()) {
		if h := r.header(path); h.Cwd == dir {
			found[path] = h.ID
		}
	}
	return found
}

// current is the conversation that the process took up last, among those whose
// rollouts it holds open: it keeps an abandoned one open for another minute.
func (r *rollouts) current() (conversation string, since time.Time) {
	held := r.held()
	slices.Sort(held)
	for _, path := range held {
		id := r.header(path).ID
		if id == "" {
			continue
		}
		var locked time.Time
		if info, err := os.Stat(filepath.Join(r.home, "thread-writer-locks", id+".lock")); err == nil {
			locked = info.ModTime()
		}
		if !locked.Before(since) {
			conversation, since = id, locked
		}
	}
	return conversation, since
}

// held lists the rollouts that the process has open.
func (r *rollouts) held() (paths []string) {
	if r.pid == 0 {
		r.pid = nativeBelow(r.instance.PID)
	}
	if r.pid == 0 {
		return nil
	}
	for _, path := range process.OpenFiles(r.pid) {
		if name := filepath.Base(path); strings.HasPrefix(name, "rollout-") && filepath.Ext(name) == ".jsonl" {
			paths = append(paths, path)
		}
	}
	return paths
}

func nativeBelow(root int) int {
	table, _ := process.List()
	for pids := []int{root}; len(pids) > 0; pids = append(pids[1:], table.Children(pids[0])...) {
		argv := process.Args(pids[0])
		if len(argv) > 0 && filepath.Base(argv[0]) == "codex" && (Adapter{}).Recognize(argv) {
			return pids[0]
		}
	}
	return 0
}
