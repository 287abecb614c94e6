package control

import (
	"botmux/lark/api"
	"botmux/lark/contacts"
)

// The routes that the dashboard adds to the API.
const (
	GetDashboardLink = api.Route[DashboardRequest, Link]("POST /api/dashboard/link")
	ListBots         = api.Route[api.None, []BotStatus]("GET /api/bots")
	Metrics          = "GET /metrics" // in Prometheus's text format
	// LocateSession posts a marker where the session lives, and returns a link that opens the chat.
	LocateSession = api.Route[SessionRef, Link]("POST /api/sessions/{id}/locate")

	// ListGroups costs a Feishu call for each bot.
	ListGroups = api.Route[api.None, GroupList]("GET /api/groups")
	JoinGroup  = api.Route[GroupBot, api.None]("POST /api/groups/{id}/bots")
	// LeaveGroup and DisbandGroup close the sessions that lose their chat.
	LeaveGroup   = api.Route[GroupBot, api.None]("POST /api/groups/{id}/leave")
	DisbandGroup = api.Route[GroupRef, api.None]("POST /api/groups/{id}/disband")
	BindOncall   = api.Route[OncallRequest, api.None]("POST /api/groups/{id}/oncall")
)

// DashboardRequest asks for the link that opens the dashboard.
type DashboardRequest struct {
	Rotate bool `json:"rotate,omitempty"` // replace the token, which locks out every earlier link and browser
}

// Link is an address to open.
type Link struct {
	Link string `json:"link"`
}

// GroupList is the groups of all bots that could be asked.
type GroupList struct {
	Groups     []Group  `json:"groups"`
	Warnings   []string `json:"warnings,omitempty"`
	WarningsZh []string `json:"warningsZh,omitempty"` // the same, in Chinese
}

// Group is a group that at least one of our bots is in.
type Group struct {
	ID   string        `json:"chatId"`
	Name string        `json:"name"`
	Link string        `json:"link"`
	Bots []GroupMember `json:"bots"`
}

// GroupMember is one of our bots in a Group.
type GroupMember struct {
	AppID     string `json:"larkAppId"`
	Name      string `json:"name"`
	OncallDir string `json:"oncallDir,omitempty"`
}

// GroupRef names a group.
type GroupRef struct {
	ID string `json:"id"`
}

// GroupBot names a group, and a bot by its name or app id.
type GroupBot struct {
	ID  string `json:"id"`
	Bot string `json:"bot"`
}

// OncallRequest binds a bot's group to Dir or, without one, unbinds it.
type OncallRequest struct {
	GroupBot
	Dir string `json:"dir"`
}

// CreateGroup makes a group that holds some bots, and the first one's owner.
const CreateGroup = api.Route[NewGroup, contacts.Group]("POST /api/groups")

// NewGroup is a group to create.
type NewGroup struct {
	Bots []string `json:"bots"` // by name or app id; the first creates it
	Name string   `json:"name,omitempty"`
	Dir  string   `json:"workingDir,omitempty"` // if set, the group is bound to it, as by /oncall bind
}
