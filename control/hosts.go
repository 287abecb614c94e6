package control

import (
	"strings"
	"time"

	"botmux/adapters"
	"botmux/lark/api"
	"botmux/session"
)

// CheckHosts is GetStatus after the hosts have been asked anew. GetStatus itself sends them nothing.
const CheckHosts = api.Route[HostCheck, Status]("GET /api/hosts/check")

// HostCheck says how hosts are asked. By default, those that are connected have two seconds to answer.
type HostCheck struct {
	Host  string `json:"host,omitempty"`  // only this one
	Depth string `json:"depth,omitempty"` // Thorough, or empty
}

// Thorough also tries a host that is away, starts each bot's CLI for its version and probes the sandbox. That may take two minutes.
const Thorough = "thorough"

// HostStatus is the health of one entry of config.json's hosts.
type HostStatus struct {
	Name    string    `json:"name"`
	State   HostState `json:"state"`
	Since   time.Time `json:"since,omitzero"`  // it has been connected, or has not
	Error   string    `json:"error,omitempty"` // why it is not connected
	ErrorZh string    `json:"errorZh,omitempty"`
	// These are as it last said, which was at Checked.
	Version    string                 `json:"version,omitempty"` // of its botmux
	Platform   string                 `json:"platform,omitempty"`
	CLIs       []session.InstalledCLI `json:"clis"`
	Checked    time.Time              `json:"checked,omitzero"`
	Warnings   []string               `json:"warnings,omitempty"`
	WarningsZh map[string]string      `json:"warningsZh,omitempty"`
	// Survey is all that a Thorough check has just found. It is for doctor, and may change in any release.
	Survey *session.Survey `json:"survey,omitempty"`
}

// Installed lists the host's CLIs with their logins, for people. It is empty if the host has not said.
func (h HostStatus) Installed() string {
	if len(h.CLIs) == 0 && !h.Checked.IsZero() {
		return "none found"
	}
	logins := map[adapters.Login]string{adapters.LoggedIn: " (logged in)", adapters.LoggedOut: " (not logged in)"}
	var names []string
	for _, cli := range h.CLIs {
		names = append(names, cli.ID+logins[cli.Login])
	}
	return strings.Join(names, ", ")
}

// HostState is the state of the link to a host.
type HostState string

// The states of a host.
const (
	HostConnecting HostState = "connecting"
	HostConnected  HostState = "connected"
	HostAway       HostState = "away"   // it is tried again and again
	HostUnused     HostState = "unused" // it has a machine for each topic, and none runs
	HostStopped    HostState = "stopped"
)
