package workflows

import (
	"botmux/lark/api"
	"botmux/workflow"
	"botmux/workflow/run"
)

// The routes of workflows and their runs.
const (
	List     = api.Route[api.None, []run.Entry]("GET /api/workflows")
	StartRun = api.Route[RunRequest, workflow.Report]("POST /api/workflow-runs")
	// ListRuns returns the 200 runs that were active last.
	ListRuns     = api.Route[api.None, []workflow.Summary]("GET /api/workflow-runs")
	GetRun       = api.Route[RunRef, workflow.Report]("GET /api/workflow-runs/{id}")
	GetRunEvents = api.Route[RunRef, []workflow.Event]("GET /api/workflow-runs/{id}/events")
	// GetRunTerminal returns what an agent's terminal showed when its attempt ended.
	GetRunTerminal = api.Route[AttemptRef, TerminalLog]("GET /api/workflow-runs/{id}/terminal")
	ResumeRun      = api.Route[RunRef, workflow.Report]("POST /api/workflow-runs/{id}/resume")
	CancelRun      = api.Route[RunCancellation, workflow.Report]("POST /api/workflow-runs/{id}/cancel")
	// DecideGate refuses a gate that names its approvers, since the API does not know who calls.
	DecideGate = api.Route[GateDecision, workflow.Report]("POST /api/workflow-runs/{id}/gates/{gate}")
)

// RunRequest starts a workflow.
type RunRequest struct {
	Workflow string              `json:"workflow"` // a name, or the absolute path of a file
	Params   []workflow.Argument `json:"params,omitempty"`
	RunID    string              `json:"runId,omitempty"`
	// Dir is where "workflows" is looked up and where "@self" works. If empty, those are the daemon's and the bot's.
	// A bot on a host works in its own directory there, unless the Caller is one of its sessions.
	Dir string `json:"dir,omitempty"`
	// The run belongs to Bot and posts its cards to Chat. Without either, the Caller's apply, or else the first bot and no chat.
	Bot  string `json:"bot,omitempty"`
	Chat string `json:"chatId,omitempty"`
	api.Caller
	By string `json:"by,omitempty"` // for the log; "dashboard" if empty
}

// RunRef names a run.
type RunRef struct {
	ID string `json:"id"`
}

// AttemptRef names an attempt of a run.
type AttemptRef struct {
	ID      string `json:"id"`
	Attempt string `json:"attempt"`
}

// TerminalLog is plain text.
type TerminalLog struct {
	Text string `json:"text"`
}

// RunCancellation asks a run to stop.
type RunCancellation struct {
	ID     string `json:"id"`
	Reason string `json:"reason,omitempty"`
	By     string `json:"by,omitempty"` // for the log; "dashboard" if empty
}

// GateDecision approves or rejects the gate with the id Gate.
type GateDecision struct {
	ID         string              `json:"id"`
	Gate       string              `json:"gate"`
	Resolution workflow.Resolution `json:"resolution"` // "approved" or "rejected"
	Comment    string              `json:"comment,omitempty"`
}
