package claude

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"botmux/adapters"
	"botmux/store/agentfile"
	"botmux/terminal/process"
)

// files is where the CLI keeps its records for one working directory.
type files struct{ config, dir string }

// project is the folder that the CLI names after the working directory. It
// shortens a very long name with a hash, for which transcript searches.
func (f files) project() string {
	var slug strings.Builder
	for _, unit := range utf16.Encode([]rune(adapters.RealPath(f.dir))) {
		if unit >= '0' && unit <= '9' || unit >= 'A' && unit <= 'Z' || unit >= 'a' && unit <= 'z' {
			slug.WriteByte(byte(unit))
		} else {
			slug.WriteByte('-')
		}
	}
	return filepath.Join(f.config, "projects", slug.String())
}

// transcript returns a conversation's file, or else where it is expected. A
// conversation that is resumed in another directory stays in its first folder.
func (f files) transcript(conversation string) (path string, found bool) {
	name := filepath.Base(conversation) + ".jsonl"
	expected := filepath.Join(f.project(), name)
	if exists(expected) {
		return expected, true
	}
	projects, _ := os.ReadDir(filepath.Join(f.config, "projects"))
	for _, project := range projects {
		if path := filepath.Join(f.config, "projects", project.Name(), name); exists(path) {
			return path, true
		}
	}
	return expected, false
}

func (f files) candidates() map[string]string {
	project := f.project()
	entries, _ := os.ReadDir(project)
	found := map[string]string{}
	for _, entry := range entries {
		if conversation, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok {
			found[filepath.Join(project, entry.Name())] = conversation
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// status is the CLI's file about its own process. The format is private, so all of it is optional.
type status struct {
	Conversation string `json:"sessionId"`
	Kind         string `json:"kind"`
	Status       string `json:"status"` // idle, shell (idle, with one running), busy or waiting; missing where the file is never refreshed
	StartedAt    int64  `json:"startedAt"`
	Since        int64  `json:"sessionSince"`
}

func readStatus(path string) status {
	content, _ := agentfile.ReadFile(path) // a CLI that has ended has none
	return parseStatus(content)
}

func parseStatus(content []byte) (s status) {
	_ = json.Unmarshal(content, &s) // half-written; the next read has it
	return s
}

// findStatus returns the status file of the CLI that is nearest to the pane's
// process, which may be a wrapper. One that the agent started lies deeper.
func (f files) findStatus(instance adapters.Instance) (path string) {
	var launched time.Time
	if instance.RunDir != "" {
		launched = instance.Started.Add(-time.Second)
	}
	usable := func(path string) bool {
		s := readStatus(path)
		// A killed CLI leaves its file behind, and its pid is used again.
		return s.Conversation != "" && !time.UnixMilli(s.StartedAt).Before(launched) && (s.Kind == "" || s.Kind == "interactive")
	}
	dir := filepath.Join(f.config, "sessions")
	if own := filepath.Join(dir, strconv.Itoa(instance.PID)+".json"); usable(own) {
		return own
	}
	entries, _ := os.ReadDir(dir)
	nearest := math.MaxInt
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json"))
		// A file's age is far cheaper to learn than a process's ancestors, and rules out most other topics' CLIs.
		if info, infoErr := entry.Info(); err != nil || infoErr != nil || info.ModTime().Before(launched) {
			continue
		}
		depth := pid // in a sandbox, pids are counted anew, and all the files are of this session
		if !instance.Confined() {
			depth = slices.Index(process.Lineage(pid), instance.PID)
		}
		if candidate := filepath.Join(dir, entry.Name()); depth >= 0 && depth < nearest && usable(candidate) {
			path, nearest = candidate, depth
		}
	}
	return path
}

// twin returns another live process that has the same conversation open as the one whose status file is own, or 0.
func twin(own string) (pid int) {
	conversation := readStatus(own).Conversation
	entries, _ := os.ReadDir(filepath.Dir(own))
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json"))
		if err != nil || entry.Name() == filepath.Base(own) {
			continue
		}
		s := readStatus(filepath.Join(filepath.Dir(own), entry.Name()))
		id, err := process.Identify(pid)
		reused := time.UnixMilli(id.Started).After(time.UnixMilli(s.StartedAt).Add(time.Minute))
		if err == nil && !reused && s.Conversation == conversation && id.Alive() {
			return pid
		}
	}
	return 0
}

// Transcript returns the file of a conversation that began in dir, or else where it is expected.
func Transcript(configDir, dir, conversation string) (path string, found bool) {
	return files{configDir, dir}.transcript(conversation)
}
