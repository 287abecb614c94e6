package control

import (
	"time"

	"botmux/bridge"
	"botmux/lark/api"
	"botmux/session"
)

// The routes about sessions.
const (
	// ListSessions answers newest first.
	ListSessions  = api.Route[SessionQuery, []Session]("GET /api/sessions")
	CloseSession  = api.Route[SessionRef, Session]("POST /api/sessions/{id}/close")
	ResumeSession = api.Route[SessionRef, Session]("POST /api/sessions/{id}/resume")
	// WakeSession answers once the session's CLI has been started.
	WakeSession = api.Route[SessionRef, Session]("POST /api/sessions/{id}/wake")
	// HoldSession keeps a running CLI from being suspended, until the caller hangs up.
	HoldSession = api.Route[SessionRef, api.None]("POST /api/sessions/{id}/hold")
)

// SessionQuery narrows a list of sessions.
type SessionQuery struct {
	Only string `json:"only,omitempty"` // OnlyOpen, or empty for all
}

// OnlyOpen leaves closed sessions out.
const OnlyOpen = "open"

// SessionRef names a session by its whole id.
type SessionRef struct {
	ID string `json:"id"`
}

// Session is a session as people and scripts see it.
type Session struct {
	ID           string            `json:"id"`
	Bot          string            `json:"bot"` // its app id
	BotName      string            `json:"botName"`
	Title        string            `json:"title"`
	Host         string            `json:"host"` // empty for the daemon's own machine
	Dir          string            `json:"dir"`
	Branch       string            `json:"branch"` // empty outside a repository, and once closed unless it had a worktree
	Status       session.Status    `json:"status"`
	Owner        bridge.Sender     `json:"owner,omitzero"`
	CLI          string            `json:"cli,omitempty"`
	CLIName      string            `json:"cliName,omitempty"`
	Conversation string            `json:"conversation,omitempty"` // the CLI's own id for it
	Backend      string            `json:"backend,omitempty"`
	PID          int               `json:"pid,omitempty"`
	Approvals    session.Approvals `json:"approvals,omitempty"` // of the running CLI, or else of the next; empty if adopted or closed
	Model        string            `json:"model"`               // empty while nobody has chosen one and the CLI has not told its own
	Effort       string            `json:"effort"`              // likewise
	Sandboxed    bool              `json:"sandboxed"`
	Foreign      *session.Foreign  `json:"foreign,omitempty"`
	Waiting      int               `json:"waiting,omitempty"`
	Background   []session.Task    `json:"background,omitempty"`
	ChatID       string            `json:"chatId,omitempty"`
	RootID       string            `json:"rootMessageId,omitempty"`
	TerminalURL  string            `json:"terminalUrl,omitempty"` // read-only; empty once closed
	Created      time.Time         `json:"created"`
	Launched     time.Time         `json:"launched,omitzero"`
	LastActive   time.Time         `json:"lastActive"`
	Closed       time.Time         `json:"closed,omitzero"`
}
