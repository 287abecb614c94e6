package card

import (
	"cmp"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session"
)

// ActionDrop drops the waiting messages from ArgFirst to ArgLast. With ArgStop, it also stops them if they have begun.
const (
	ActionDrop = "drop"
	ArgFirst   = "first"
	ArgLast    = "last"
	ArgStop    = "stop"
)

// How many a card lists, so that it stays within MaxSize.
const (
	maxQueued = 6
	maxTasks  = 5
)

// Drop is the action that drops these messages, which are in order.
func (s Session) Drop(queued ...session.Queued) Action {
	return s.action(ActionDrop).With(ArgFirst, queued[0].Key).With(ArgLast, queued[len(queued)-1].Key)
}

// queued lists the messages behind a running turn, each with its own button.
func (s Session) queued(view session.View) (rows []Element) {
	if !view.Status.Busy() {
		return nil
	}
	for i, m := range view.Queued {
		if rest := view.Queued[i:]; i == maxQueued {
			return append(rows, Buttons(s.button(texts.CardDropRest.With(len(rest)), s.Drop(rest...), "")))
		}
		rows = append(rows, Row(Text("⏸ "+QueuedLine(m)), s.button(texts.CardDrop, s.Drop(m), "")))
	}
	return rows
}

// QueuedLine names a waiting message and its sender.
func QueuedLine(m session.Queued) string {
	const maxName = 20
	if m.Sender.Name == "" {
		return Line(m.Title, maxTitle)
	}
	return Line(m.Sender.Name, maxName) + ": " + Line(m.Title, maxTitle)
}

func taskKind(task session.Task) texts.Text {
	kinds := map[adapters.TaskKind]texts.Text{
		adapters.ShellTask: texts.TaskShell, adapters.AgentTask: texts.TaskAgent, adapters.TimerTask: texts.TaskTimer,
	}
	return cmp.Or(kinds[task.Kind], texts.TaskOther)
}

func titled(what texts.Text, title string) texts.Text {
	if title == "" {
		return what
	}
	return texts.TaskNamed.With(what, Line(title, maxTitle))
}

// Tasks lists background work as plain text, a line for each task.
func Tasks(tasks []session.Task, lang texts.Lang) string {
	var lines []string
	for _, task := range tasks[:min(len(tasks), maxTasks)] {
		lines = append(lines, "⚙️ "+titled(taskKind(task), task.Title).In(lang))
	}
	if more := len(tasks) - maxTasks; more > 0 {
		lines = append(lines, texts.AndMore.With(more).In(lang))
	}
	return strings.Join(lines, "\n")
}

// TaskEnded is the title of what is said about a task's end.
func TaskEnded(task session.Task, lang texts.Lang) string {
	return titled(texts.TaskEnded.With(taskKind(task)), task.Title).In(lang)
}
