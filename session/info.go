// Package session runs one actor per conversation. An actor owns a CLI in a
// pane, feeds it the messages that were submitted, and tells an [Audience] what
// came of each. It knows neither the chat platform nor any one CLI.
package session

import (
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
)

// Spec is what a session is created with.
type Spec struct {
	Bot      string `json:"bot"`      // whose Profile launches the CLI
	Audience string `json:"audience"` // which Audience hears from it
	Title    string `json:"title"`
	Workspace
	Owner bridge.Sender     `json:"owner,omitzero"`
	Env   map[string]string `json:"env,omitempty"` // added to the Profile's
	// Tools apply where the adapter's Traits say so.
	Tools adapters.ToolPolicy `json:"tools,omitzero"`
	// Instructions, if set, replace the Profile's.
	Instructions string `json:"instructions,omitempty"`
	// KeepApprovals holds even where the Profile skips them.
	KeepApprovals bool `json:"keepApprovals,omitempty"`
	// CLI replaces the Profile's, and Conversation is one of its to go on with. Both then follow the session.
	CLI          string `json:"cli,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Unbriefed means that the Conversation or Fork began outside botmux, without our instructions.
	Unbriefed bool  `json:"unbriefed,omitempty"`
	Fork      *Fork `json:"fork,omitempty"`
	// Foreign is set while the CLI runs in a pane that botmux did not start.
	Foreign *Foreign `json:"foreign,omitempty"`
	// ForGuest says that its first message is a guest's. That only chooses among spares, and is not stored.
	ForGuest bool `json:"-"`
}

// Workspace is where and how a session's CLI is launched. Only [Reconfigure] changes it.
type Workspace struct {
	Host   string `json:"host,omitempty"` // a name in config.json; empty for this machine
	Dir    string `json:"dir"`
	Model  string `json:"model,omitempty"`  // replaces the Profile's
	Effort string `json:"effort,omitempty"` // applies where the adapter's Traits say so
	// Mode, if set, says what the CLI asks about, whatever the Profile does.
	Mode adapters.Mode `json:"mode,omitempty"`
	// Reset: one of these three was taken back, so the conversation must not keep what it last had.
	Reset bool `json:"reset,omitempty"`
	// Revision is raised to have the CLI relaunched although all else is as it was.
	Revision int `json:"revision,omitempty"`
	// Confined: the CLI runs in a sandbox, or not at all.
	Confined bool `json:"confined,omitempty"`
}

// Foreign is a CLI in somebody else's tmux server.
type Foreign struct {
	Socket  string `json:"socket"`
	Pane    string `json:"pane"`    // tmux's %id
	Address string `json:"address"` // session:window.pane, for people
	PID     int    `json:"pid"`     // of the CLI itself
	Started int64  `json:"started"` // of that process, in epoch ms, since pids are reused
	// Adopted means that the CLI is the user's, and is never killed or relaunched.
	// Otherwise it was imported, and is ours.
	Adopted bool `json:"adopted,omitempty"`
}

// Info is a copy of what is stored about a session.
type Info struct {
	ID string `json:"id"` // a UUID
	Spec
	Next          *Workspace    `json:"next,omitempty"` // waits to replace the Workspace
	Status        Status        `json:"status"`
	CLIName       string        `json:"cliName,omitempty"`       // for people: "Claude Code"
	ResumeCommand string        `json:"resumeCommand,omitempty"` // to paste into a shell; empty if unknown
	Backend       string        `json:"backend,omitempty"`
	PID           int           `json:"pid,omitempty"`
	Approvals     Approvals     `json:"approvals,omitempty"` // of the running CLI; empty if none runs, or botmux did not start it
	Gauge         bridge.Gauge  `json:"gauge,omitzero"`      // as its CLI last told it
	Waiting       int           `json:"waiting,omitempty"`   // messages that no turn has taken up yet
	Background    []Task        `json:"background,omitempty"`
	Asked         bridge.Origin `json:"asked,omitzero"` // the message that the CLI worked on last
	Created       time.Time     `json:"created"`
	Launched      time.Time     `json:"launched,omitzero"`
	LastActive    time.Time     `json:"lastActive"`
	Closed        time.Time     `json:"closed,omitzero"`
	ClosedBy      texts.Text    `json:"closedBy,omitzero"`
}

// Approvals says whether a CLI asks before it acts.
type Approvals string

// The values of Approvals.
const (
	ApprovalsOn  Approvals = "on"
	ApprovalsOff Approvals = "off"
)

// Adopted reports whether the CLI belongs to the user.
func (i Info) Adopted() bool { return i.Foreign != nil && i.Foreign.Adopted }

// Status is what a session, or one of its turns, is doing.
type Status string

// A session has any Status but Stopped, and has Failed if its record was set aside. A turn has any but Asleep and Closed.
const (
	Asleep     Status = "asleep" // no CLI runs; the next message starts one
	Starting   Status = "starting"
	Working    Status = "working"
	NeedsInput Status = "needs_input"
	Limited    Status = "limited" // its messages wait for a usage limit to reset
	Ready      Status = "ready"
	Failed     Status = "failed"
	Stopped    Status = "stopped"
	Closed     Status = "closed"
)

// Busy reports whether a turn is under way.
func (s Status) Busy() bool { return s == Starting || s == Working || s == NeedsInput }

// Input is one message for the CLI.
type Input struct {
	bridge.Origin
	Via Via `json:"via,omitempty"`
	// Vouched means that an operator stands behind it, though none is its Sender.
	Vouched bool `json:"vouched,omitempty"`
	// Text is the sender's own words, and is not trusted.
	Text string `json:"text"`
	// Context follows the text inside the envelope: well-formed tags about attachments, mentions and the like.
	Context string `json:"context,omitempty"`
	// Command means that Text is one of the CLI's slash commands, to be typed bare.
	Command bool `json:"command,omitempty"`
	// Files are the saved attachments that Text or Context name by their paths.
	Files []string `json:"files,omitempty"`
}

// Via is the way by which an Input came from its Sender.
type Via string

// The ways.
const (
	ViaChat     Via = "" // a message, from a person or a bot
	ViaSchedule Via = "schedule"
	ViaWorkflow Via = "workflow"
)

// Limits on what is submitted.
const (
	MaxText    = 256 << 10
	MaxWaiting = 200
)
