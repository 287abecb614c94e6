package schedules

import (
	"time"

	"botmux/lark/api"
	"botmux/workflow/schedule"
)

// The routes of scheduled tasks. A phrase that is refused has its cause as the error's code.
const (
	List   = api.Route[Filter, []Schedule]("GET /api/schedules")
	Add    = api.Route[Draft, Schedule]("POST /api/schedules")
	Edit   = api.Route[Change, Schedule]("POST /api/schedules/{id}/edit")
	Remove = api.Route[Ref, Schedule]("POST /api/schedules/{id}/remove")
	Pause  = api.Route[Ref, Schedule]("POST /api/schedules/{id}/pause")
	Resume = api.Route[Ref, Schedule]("POST /api/schedules/{id}/resume")
	RunNow = api.Route[Ref, Schedule]("POST /api/schedules/{id}/run")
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

// Ref names a task.
type Ref struct {
	ID string `json:"id"`
}

// Filter narrows the list to one chat, or to the bot and chat of a session.
type Filter struct {
	Chat    string `json:"chatId,omitempty"`
	Session string `json:"sessionId,omitempty"`
}

// Draft adds a task. Without a Chat, it runs where the Caller's session is.
type Draft struct {
	api.Caller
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

// Change edits a task. What it leaves empty stays as it is.
type Change struct {
	ID     string `json:"id"`
	When   string `json:"when,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Name   string `json:"name,omitempty"`
	Dir    string `json:"workingDir,omitempty"`
}
