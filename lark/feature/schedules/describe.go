package schedules

import (
	"cmp"
	"fmt"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

const promptShown = 300

// describe returns a task as lines of plain text, of which the first names it.
func describe(s *schedule.Scheduler, task schedule.Task, lang texts.Lang) []string {
	zone, own := s.Zone(), s.ZoneOf(task)
	if task.Rule.Kind != when.Cron { // only a calendar depends on its zone
		own = zone
	}
	facts := []texts.Text{taskRule.With(task.Rule.Describe(own), own)}
	switch task.State() {
	case schedule.Paused:
		facts = append(facts, taskIsPaused)
	case schedule.Done:
		facts = append(facts, taskIsDone)
	case schedule.Active:
		var runs []string
		for _, run := range s.Upcoming(task) {
			runs = append(runs, when.Format(run.In(zone)))
		}
		next := strings.Join(runs, ", ")
		if own.String() != zone.String() {
			next += " (" + zone.String() + ")"
		}
		facts = append(facts, taskNext.With(next))
	}
	if last := task.Last; last.Outcome != "" {
		at := "-" // an imported task may have failed before it ever ran
		if !last.At.IsZero() {
			at = when.Format(last.At.In(zone))
		}
		facts = append(facts, taskLast.With(at, outcome(last)))
	}
	facts = append(facts, taskPrompt.With(card.Line(task.Prompt, promptShown)), taskDir.With(task.Target.Dir))
	if task.Target.NewTopic {
		facts = append(facts, taskInNewTopic)
	}

	lines := []string{fmt.Sprintf("[%s] %s", task.ID, task.Name)}
	for _, fact := range facts {
		lines = append(lines, fact.In(lang))
	}
	return lines
}

func outcome(run schedule.Run) texts.Text {
	switch run.Outcome {
	case schedule.Missed:
		return taskRanMissed
	case schedule.Failed:
		return taskRanFailed.With(texts.Text{Zh: cmp.Or(run.ErrorZh, run.Error), En: run.Error})
	default:
		return taskRanFine
	}
}
