package control

import (
	"time"

	"botmux/lark/feature/agent"
	"botmux/workflow/schedule"
)

// The routes of scheduled tasks. A phrase that is refused has its cause as the error's code.
const (
	ListSchedules  = Route[ScheduleFilter, []Schedule]("GET /api/schedules")
	AddSchedule    = Route[NewSchedule, Schedule]("POST /api/schedules")
	EditSchedule   = Route[ScheduleChange, Schedule]("POST /api/schedules/{id}/edit")
	RemoveSchedule = Route[ScheduleRef, Schedule]("POST /api/schedules/{id}/remove")
	PauseSchedule  = Route[ScheduleRef, Schedule]("POST /api/schedules/{id}/pause")
	ResumeSchedule = Route[ScheduleRef, Schedule]("POST /api/schedules/{id}/resume")
	RunSchedule    = Route[ScheduleRef, Schedule]("POST /api/schedules/{id}/run")
)

// Schedule is a task, with what people want to know about it.
type Schedule struct {
	schedule.Task
	State     schedule.State `json:"state"`
	Bot       string         `json:"bot"`
	When      string         `json:"when"` // the rule in words
	WhenZh    string         `json:"whenZh"`
	Upcoming  []time.Time    `json:"upcoming"`
	Summary   []string       `json:"summary"`           // lines for a terminal
	Blocked   string         `json:"blocked,omitempty"` // why it cannot run
	BlockedZh string         `json:"blockedZh,omitempty"`
}

// ScheduleRef names a task.
type ScheduleRef struct {
	ID string `json:"id"`
}

// ScheduleFilter narrows the list to one chat, or to the bot and chat of a session.
type ScheduleFilter struct {
	Chat    string `json:"chatId,omitempty"`
	Session string `json:"sessionId,omitempty"`
}

// NewSchedule adds a task. Without a Chat, it runs where the Caller's session is.
type NewSchedule struct {
	agent.Caller
	When     string `json:"when"` // followed by the prompt, unless Prompt is set
	Prompt   string `json:"prompt,omitempty"`
	Name     string `json:"name,omitempty"`
	Times    int    `json:"times,omitempty"`
	Bot      string `json:"bot,omitempty"`
	Chat     string `json:"chatId,omitempty"`
	Root     string `json:"rootMessageId,omitempty"`
	Dir      string `json:"workingDir,omitempty"`
	NewTopic bool   `json:"newTopic,omitempty"`
}

// ScheduleChange edits a task. What it leaves empty stays as it is.
type ScheduleChange struct {
	ID     string `json:"id"`
	When   string `json:"when,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Name   string `json:"name,omitempty"`
	Dir    string `json:"workingDir,omitempty"`
}
