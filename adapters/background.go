package adapters

import (
	"regexp"
	"slices"
	"strconv"
)

// A Task is work that a CLI has left running beside its turns. It ends with the CLI's process.
type Task struct {
	ID    string   `json:"id,omitempty"` // as a bridge.Woke event names it; empty if the CLI only counts its tasks
	Kind  TaskKind `json:"kind,omitempty"`
	Title string   `json:"title,omitempty"`
	// Reports: when it ends, the CLI begins a turn about it.
	Reports bool `json:"reports,omitempty"`
}

// TaskKind is what a Task is. It is empty where the CLI does not say.
type TaskKind string

// The kinds of Task.
const (
	ShellTask TaskKind = "shell"
	AgentTask TaskKind = "agent"
	TimerTask TaskKind = "timer" // a prompt that the CLI has scheduled for itself
)

// MaxTasks is how many of a CLI's tasks are kept track of.
const MaxTasks = 20

// CountTasks returns the number in the pattern's first group, on the last row that matches. Without a number, that is one task.
func CountTasks(rows []string, pattern *regexp.Regexp) int {
	for _, row := range slices.Backward(rows) {
		match := pattern.FindStringSubmatch(row)
		if match == nil {
			continue
		}
		if count, err := strconv.Atoi(match[min(1, len(match)-1)]); err == nil {
			return max(0, min(count, MaxTasks))
		}
		return 1
	}
	return 0
}

// PadTasks adds unnamed ones until there are count tasks.
func PadTasks(tasks []Task, count int, unnamed Task) []Task {
	return slices.Concat(tasks, slices.Repeat([]Task{unnamed}, max(0, count-len(tasks))))
}
