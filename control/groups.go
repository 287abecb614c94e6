package control

import (
	"botmux/lark/api"
	"botmux/lark/contacts"
)

// CreateGroup makes a group that holds some bots, and the first one's owner.
const CreateGroup = api.Route[NewGroup, contacts.Group]("POST /api/groups")

// NewGroup is a group to create.
type NewGroup struct {
	Bots []string `json:"bots"` // by name or app id; the first creates it
	Name string   `json:"name,omitempty"`
	Dir  string   `json:"workingDir,omitempty"` // if set, the group is bound to it, as by /oncall bind
}
