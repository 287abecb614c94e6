package control

import (
	"time"

	"botmux/lark/api"
	"botmux/session"
)

// GetStatus reports the daemon's health.
const GetStatus = api.Route[api.None, Status]("GET /api/status")

// Status is the health of a daemon and its bots.
type Status struct {
	Running  bool         `json:"running"`
	Home     string       `json:"home"`
	Version  string       `json:"version,omitempty"`
	PID      int          `json:"pid,omitempty"`
	Started  time.Time    `json:"started,omitzero"`
	WebURL   string       `json:"webUrl,omitempty"` // how links start
	Bots     []BotStatus  `json:"bots"`
	Hosts    []HostStatus `json:"hosts,omitempty"`
	Warnings []string     `json:"warnings,omitempty"`
}

// BotStatus is the health of one entry of bots.json.
type BotStatus struct {
	Index      int               `json:"index"`
	Name       string            `json:"name"`
	AppID      string            `json:"larkAppId"`
	CLI        string            `json:"cliId"`
	Host       string            `json:"host,omitempty"`      // where its topics start, unless that is the daemon's machine
	Approvals  session.Approvals `json:"approvals,omitempty"` // what the bot's settings ask for
	State      BotState          `json:"state"`
	Error      string            `json:"error,omitempty"` // why it is not connected
	Warnings   []string          `json:"warnings,omitempty"`
	WarningsZh map[string]string `json:"warningsZh,omitempty"` // by the English, for those that have a Chinese form
	Sessions   int               `json:"sessions"`             // that are not closed
	Calls      int               `json:"callsThisMonth"`       // that count against the tenant's quota
	QuotaSpent bool              `json:"quotaSpent,omitempty"`
	// WithoutApprovals counts the CLIs that were launched before Approvals was turned on. Each gets them before its next turn.
	WithoutApprovals int `json:"sessionsWithoutApprovals,omitempty"`
	// Checking holds just after a start, until the link, the scopes and the CLI have been tried.
	Checking bool `json:"checking,omitempty"`
}

// BotState is the state of a bot's link to Feishu.
type BotState string

// The states of a bot.
const (
	BotConnecting BotState = "connecting"
	BotConnected  BotState = "connected"
	BotFailed     BotState = "failed" // until somebody mends the cause
	BotStopped    BotState = "stopped"
)
