package gemini

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"botmux/adapters"
	"botmux/terminal/process"
)

var (
	countedProcesses = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^ *|  |[|·] )(\d+) Background process(?:es)?\b`) })
	movedAway        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`background[^(]{0,40}\(PID: (\d+)\)`) })
)

// shells are the commands in the background, as they were last looked up.
type shells struct {
	tasks  []adapters.Task
	offset int64 // of the transcript then
}

// read goes by the status row, between the input box and the rule above it.
func (s *shells) read(c *conn, above []string) []adapters.Task {
	status := above[max(0, len(above)-3, adapters.LastRow(above, adapters.Starting("────"))):]
	count := adapters.CountTasks(status, countedProcesses())
	if count != len(s.tasks) || c.Offset != s.offset && slices.ContainsFunc(s.tasks, func(t adapters.Task) bool { return t.ID == "" }) {
		*s = shells{adapters.PadTasks(c.running(count), count, adapters.Task{Kind: adapters.ShellTask}), c.Offset}
	}
	return s.tasks
}

// running returns the transcript's last commands that went into the background and are still there, oldest first.
func (c *conn) running(count int) (tasks []adapters.Task) {
	type calls struct {
		ToolCalls []struct {
			Args   struct{ Command, Description string }
			Result json.RawMessage
		}
	}
	const lookBack = 2000 // records
	read := 0
	adapters.LastRecord(c.Path, func(r calls) bool {
		for _, call := range slices.Backward(r.ToolCalls) {
			match := movedAway().FindSubmatch(call.Result)
			if match == nil || len(tasks) == count {
				continue
			}
			task := adapters.Task{ID: string(match[1]), Kind: adapters.ShellTask, Title: cmp.Or(call.Args.Description, call.Args.Command)}
			pid, _ := strconv.Atoi(task.ID)
			// In a sandbox pids are counted anew, so there the newest are taken to be the ones.
			if !slices.Contains(tasks, task) && (c.instance.Confined() || slices.Contains(process.Lineage(pid), c.instance.PID)) {
				tasks = append(tasks, task)
			}
		}
		read++
		return len(tasks) == count || read == lookBack
	})
	slices.Reverse(tasks)
	return tasks
}
