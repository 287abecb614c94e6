package session

import (
	"cmp"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// A Task is a shell, an agent or a timer that the CLI has running in the background. Ending the CLI ends it.
type Task struct {
	adapters.Task
	Asked bridge.Origin `json:"asked,omitzero"` // the message whose turn started it, if one did
	Since time.Time     `json:"since,omitzero"`
	// Outcome is the CLI's own account of how it ended.
	Outcome string `json:"outcome,omitempty"`
}

// BackgroundChanged is the Output for a change to Info.Background between turns.
type BackgroundChanged struct {
	Card View // of the last turn, as it is now; it has no Turn if there is none
	// Ended are the tasks that have ended by themselves, and on which the CLI will not report.
	Ended []Task
}

func (BackgroundChanged) output() {}

// taskState is what a checkpoint keeps about background work, besides Info.Background.
type taskState struct {
	// Unreported are the tasks that have ended, until the CLI begins their turns.
	Unreported []Task `json:"unreported,omitempty"`
	// Reporting is the turn that is about Reported.
	Reporting string `json:"reporting,omitempty"`
	Reported  *Task  `json:"reported,omitempty"`
	// Card is the last turn's for as long as it lists tasks, so that it can be put right after a restart.
	Card *View `json:"card,omitempty"`
}

const (
	// keepUnreported is how many ended tasks are remembered. One that was killed is never reported.
	keepUnreported = 5
	outcomeLength  = 200
)

// seeTasks takes in a look that is about to replace c.look. A screen that shows no tasks proves something only while it is Ready.
func (c *core) seeTasks(look adapters.Look, now time.Time) {
	if look.State != adapters.Ready && len(look.Tasks) == 0 {
		return
	}
	gone, tasks := slices.Clone(c.info.Background), []Task(nil)
	for _, seen := range look.Tasks[:min(len(look.Tasks), adapters.MaxTasks)] {
		seen.Title = title(seen.Title)
		task, known := takeTask(&gone, func(t Task) bool { return t.Task == seen })
		if !known {
			task = Task{Asked: c.starter(), Since: now}
		}
		task.Task = seen
		tasks = append(tasks, task)
	}
	for i := range tasks { // a CLI may count a task before it names it
		if tasks[i].Since.Equal(now) {
			if earlier, known := takeTask(&gone, isUnnamed); known {
				tasks[i].Asked, tasks[i].Since = earlier.Asked, earlier.Since
			}
		}
	}
	var ended []Task
	for _, task := range gone {
		if task.Reports {
			c.Tasks.Unreported = append(c.Tasks.Unreported, task)
		} else if c.look.State != adapters.Working && c.Queue.Turn == nil { // or else the agent has seen it end
			ended = append(ended, task)
		}
	}
	c.Tasks.Unreported = c.Tasks.Unreported[max(0, len(c.Tasks.Unreported)-keepUnreported):]
	c.setTasks(tasks, ended)
}

func isUnnamed(t Task) bool { return t.ID == "" && t.Title == "" }

func takeTask(tasks *[]Task, match func(Task) bool) (task Task, found bool) {
	i := slices.IndexFunc(*tasks, match)
	if i >= 0 {
		task, *tasks = (*tasks)[i], slices.Concat((*tasks)[:i], (*tasks)[i+1:])
	}
	return task, i >= 0
}

// starter is the message of the running turn, or else of the last. A turn that was typed in the terminal has none.
func (c *core) starter() bridge.Origin {
	if turn := c.Queue.Turn; turn != nil {
		return c.turnView(turn, c.Queue.InTurn(), "").Asked
	}
	if c.shown.Turn != "" && !c.shown.Status.Busy() {
		return c.shown.Asked
	}
	return c.info.Asked
}

// setTasks has the last turn's card put right, unless a running turn's shows the change anyway.
func (c *core) setTasks(tasks, ended []Task) {
	if slices.Equal(tasks, c.info.Background) {
		return
	}
	c.info.Background = tasks
	changed := BackgroundChanged{Ended: ended}
	if c.shown.Turn != "" && !c.shown.Status.Busy() {
		c.shown.Background = tasks
		changed.Card = c.shown
	} else if c.shown.Turn == "" && c.Tasks.Card != nil {
		changed.Card = *c.Tasks.Card
		changed.Card.Background = tasks
	}
	if c.keepCard(changed.Card); changed.Card.Turn != "" || len(ended) > 0 {
		c.emit(changed)
	}
}

func (c *core) keepCard(view View) {
	if c.Tasks.Card = nil; len(view.Background) > 0 {
		c.Tasks.Card = &view
	}
}

// noteReport ties a turn that the CLI has just begun by itself to the task that it is about.
func (c *core) noteReport(e bridge.Event) {
	turn := c.Queue.Turn
	if e.Kind != bridge.Woke || e.ID == "" || turn == nil || turn.Local || len(c.Queue.InTurn()) > 0 || c.Tasks.Reporting == turn.ID {
		return
	}
	task := Task{Asked: c.info.Asked}
	known := slices.Concat(c.Tasks.Unreported, c.info.Background)
	if named, found := takeTask(&known, func(t Task) bool { return t.ID == e.ID }); found {
		task = named
	} else if unnamed, found := takeTask(&known, isUnnamed); found {
		task = unnamed
	}
	takeTask(&c.Tasks.Unreported, func(t Task) bool { return t == task })
	task.Outcome = bridge.Shorten(e.Text, outcomeLength)
	c.Tasks.Reporting, c.Tasks.Reported = turn.ID, &task
}

// reportedIn returns the task that a turn is about, or nil.
func (c *core) reportedIn(turn *bridge.Turn) *Task {
	if turn == nil || turn.ID != c.Tasks.Reporting {
		return nil
	}
	return c.Tasks.Reported
}

// withReport titles a turn for the task that it is about, and makes it that of whoever started the task.
func (c *core) withReport(view View, turn *bridge.Turn) View {
	if view.After = c.reportedIn(turn); view.After != nil {
		view.Title = cmp.Or(view.After.Title, view.After.Outcome)
		view.Asked = cmp.Or(view.Asked, view.After.Asked)
	}
	return view
}

// naming does the same for that turn's last words.
func naming(out Output, task *Task) Output {
	switch out := out.(type) {
	case Answer:
		out.After = task
		return out
	case Notice:
		out.After = task
		return out
	}
	return out
}
