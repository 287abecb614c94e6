package claude

import (
	"cmp"
	"regexp"
	"sync"

	"botmux/adapters"
)

// hookTask is an entry of a Stop hook's background_tasks, or of its session_crons.
type hookTask struct {
	ID          string `json:"id,omitempty"`
	Type        string `json:"type,omitempty"`
	Description string `json:"description,omitempty"`
	Command     string `json:"command,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
}

// leftRunning is what a Stop hook tells.
func leftRunning(running, timers []hookTask) (tasks []adapters.Task) {
	kinds := map[string]adapters.TaskKind{"shell": adapters.ShellTask, "subagent": adapters.AgentTask}
	for _, t := range running {
		tasks = append(tasks, adapters.Task{ID: t.ID, Kind: kinds[t.Type], Title: firstLine(cmp.Or(t.Description, t.Command)), Reports: true})
	}
	for _, t := range timers {
		tasks = append(tasks, adapters.Task{ID: t.ID, Kind: adapters.TimerTask, Title: firstLine(t.Prompt), Reports: true})
	}
	return tasks[:min(len(tasks), adapters.MaxTasks)]
}

var countedTasks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^ *|· )(\d+) (?:background tasks?|shells?|(?:local |background )?agents?|monitors?)\b`)
})

// background takes the tasks' names from the last Stop hook. The footer counts those that no hook has told of.
func background(named []adapters.Task, parts layout, state string) []adapters.Task {
	var running, timers []adapters.Task
	for _, task := range named {
		if task.Kind == adapters.TimerTask {
			timers = append(timers, task)
		} else if state != "idle" { // a task that is killed in the terminal fires no hook
			running = append(running, task)
		}
	}
	count := 0
	if state != "idle" {
		count = adapters.CountTasks(parts.footer, countedTasks())
	}
	if state == "shell" || state == "busy" && parts.awaitsAgents() {
		count = max(count, 1)
	}
	return append(adapters.PadTasks(running, count, adapters.Task{Reports: true}), timers...)
}
