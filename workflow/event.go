package workflow

import (
	"cmp"
	"encoding/json"
	"time"

	"botmux/assets/texts"
)

// SchemaVersion is the format of the events that this code writes and reads.
const SchemaVersion = 1

// An Event is one line of a run's log. Its JSON form is a stored format.
type Event struct {
	ID            string    `json:"eventId"` // <runId>-<seq>, from 1
	Run           string    `json:"runId"`
	Time          Millis    `json:"timestamp"`
	SchemaVersion int       `json:"schemaVersion"`
	Actor         string    `json:"actor"`
	Type          EventType `json:"type"`
	Payload       Payload   `json:"payload"`
}

// Millis is a time in milliseconds since the epoch. Zero is no time.
type Millis int64

// At converts t.
func At(t time.Time) Millis { return Millis(t.UnixMilli()) }

// Time converts m.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

func (m Millis) add(d time.Duration) Millis { return m + Millis(d.Milliseconds()) }

// EventType says what happened.
type EventType string

// The types of Event.
const (
	RunCreated      EventType = "runCreated"
	RunStarted      EventType = "runStarted"
	ResumeStarted   EventType = "resumeStarted"
	CancelRequested EventType = "cancelRequested"
	RunSucceeded    EventType = "runSucceeded"
	RunFailed       EventType = "runFailed"
	RunCanceled     EventType = "runCanceled"

	WaitCreated  EventType = "waitCreated"
	WaitResolved EventType = "waitResolved"
	WaitExpired  EventType = "waitDeadlineExceeded"

	AttemptCreated    EventType = "attemptCreated"
	ActivityRunning   EventType = "activityRunning"
	EffectAttempted   EventType = "effectAttempted"
	ActivitySucceeded EventType = "activitySucceeded"
	ActivityFailed    EventType = "activityFailed"
	ActivityCanceled  EventType = "activityCanceled"
	BackoffScheduled  EventType = "backoffScheduled"

	LoopStarted   EventType = "loopStarted"
	RoundStarted  EventType = "loopIterationStarted"
	RoundFinished EventType = "loopIterationFinished"

	NodeSucceeded EventType = "nodeSucceeded"
	NodeFailed    EventType = "nodeFailed"
	NodeSkipped   EventType = "nodeSkipped"
	NodeCanceled  EventType = "nodeCanceled"
)

func (t EventType) actor() string {
	switch t {
	case RunCreated, CancelRequested, WaitResolved:
		return "human"
	case ActivityRunning, ActivitySucceeded, ActivityFailed, ActivityCanceled:
		return "worker"
	case EffectAttempted:
		return "hostExecutor"
	case ResumeStarted:
		return "supervisor"
	default:
		return "scheduler"
	}
}

// Payload has the fields of every type of Event; each type uses a few.
type Payload struct {
	Workflow  string         `json:"workflowId,omitempty"`
	Revision  string         `json:"revisionId,omitempty"`
	Initiator Person         `json:"initiator,omitzero"`
	Chat      Chat           `json:"chat,omitzero"`
	Bots      map[string]Bot `json:"botSnapshots,omitempty"` // by node

	Node          string `json:"nodeId,omitempty"`
	Round         int    `json:"round,omitempty"`     // in which a node of a loop's body runs
	Iteration     int    `json:"iteration,omitempty"` // the round that a loop starts or finishes
	Attempt       string `json:"attemptId,omitempty"`
	AttemptNumber int    `json:"attemptNumber,omitempty"`
	Session       string `json:"sessionId,omitempty"`
	NextAttemptAt Millis `json:"nextAttemptAt,omitempty"`

	Input  json.RawMessage `json:"input,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *Failure        `json:"error,omitempty"`

	Provider  Executor `json:"provider,omitempty"`
	Key       string   `json:"idempotencyKey,omitempty"`
	InputHash string   `json:"inputHash,omitempty"`

	Prompt     string     `json:"prompt,omitempty"`
	Approvers  []string   `json:"approvers,omitempty"`
	Deadline   Millis     `json:"deadlineAt,omitempty"`
	Resolution Resolution `json:"resolution,omitempty"`
	By         Person     `json:"by,omitzero"`
	Comment    string     `json:"comment,omitempty"`
	Reason     string     `json:"reason,omitempty"`
	FailedNode string     `json:"failedNodeId,omitempty"`
}

// Person is who started, decided or cancelled: a user's open_id, or only a Name such as "dashboard".
type Person struct {
	ID    string `json:"id,omitempty"`
	Name  string `json:"name,omitempty"`
	Guest bool   `json:"guest,omitempty"` // such as a webhook; all that their run does is a guest's
}

func (p Person) String() string { return cmp.Or(p.Name, p.ID) }

// The names that a log gives to whoever acts from outside the chat.
const (
	ByDashboard = "dashboard"
	ByShell     = "shell"
)

// Text names p in a sentence.
func (p Person) Text() texts.Text {
	switch p {
	case Person{Name: ByDashboard}:
		return texts.ByDashboard
	case Person{Name: ByShell}:
		return texts.ByShell
	}
	return texts.Verbatim(p.String())
}

// Chat is the bot that a run belongs to and, unless ID is empty, where its cards go.
type Chat struct {
	App  string `json:"larkAppId,omitempty"`
	ID   string `json:"chatId,omitempty"`
	Root string `json:"rootMessageId,omitempty"` // the topic's opener, if it is in one
}

// Bot is what a node's bot, directory and model meant when the run was created.
type Bot struct {
	App   string `json:"larkAppId"`
	CLI   string `json:"cliId,omitempty"`
	Dir   string `json:"workingDir,omitempty"`
	Model string `json:"model,omitempty"`
}

// Resolution is how a gate ended.
type Resolution string

// The resolutions of a gate.
const (
	Approved  Resolution = "approved"
	Rejected  Resolution = "rejected"
	Expired   Resolution = "expired"
	Withdrawn Resolution = "withdrawn" // its node ended first
)
