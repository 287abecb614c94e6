package codex

import (
	"regexp"
	"slices"
	"sync"

	"botmux/adapters"
)

var countedTerminals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *(\d+) background terminals? running · /ps`) })

// terminals are the commands that have outlasted their turns, as they were last looked up.
type terminals struct {
	tasks  []adapters.Task
	offset int64 // of the rollout then
}

// read takes the row above an idle input box. During a turn, Codex also counts the command that it is waiting for.
func (t *terminals) read(above []string, at adapters.Position) []adapters.Task {
	last := adapters.LastRow(above, func(row string) bool { return row != "" && !isRule(row) })
	count := adapters.CountTasks(above[max(last, 0):], countedTerminals())
	if count != len(t.tasks) || count > 0 && at.Offset != t.offset {
		*t = terminals{adapters.PadTasks(unfinished(at.Path, count), count, adapters.Task{Kind: adapters.ShellTask}), at.Offset}
	}
	return t.tasks
}

// unfinished returns the rollout's last commands whose end it has not recorded, oldest first.
func unfinished(rollout string, count int) (tasks []adapters.Task) {
	type ending struct {
		Payload struct {
			Type, Input, Arguments string
			Item                   struct {
				Type    string
				Command []string
			}
		}
	}
	const lookBack = 2000 // records
	read, ended := 0, map[string]int{}
	adapters.LastRecord(rollout, func(r ending) bool {
		if item := r.Payload.Item; item.Type == "CommandExecution" && len(item.Command) > 0 {
			ended[item.Command[len(item.Command)-1]]++
		}
		for _, command := range slices.Backward(payload{Input: r.Payload.Input, Arguments: r.Payload.Arguments}.commands()) {
			if ended[command] > 0 {
				ended[command]--
			} else if len(tasks) < count {
				tasks = append(tasks, adapters.Task{Kind: adapters.ShellTask, Title: command})
			}
		}
		read++
		return len(tasks) == count || read == lookBack
	})
	slices.Reverse(tasks)
	return tasks
}
