package control

import (
	"botmux/lark/api"
	"botmux/session/host"
)

// The routes about the volumes of Kubernetes hosts.
const (
	ListVolumes  = api.Route[api.None, Volumes]("GET /api/volumes")
	DeleteVolume = api.Route[VolumeRef, Volume]("POST /api/volumes/{id}/delete")
)

// Volumes are those of all hosts that have answered.
type Volumes struct {
	Volumes []Volume `json:"volumes"`
	Errors  []string `json:"errors,omitempty"` // one for each host that has not
}

// Volume is the disk of one session.
type Volume struct {
	host.Disk
	Host  string `json:"host"`
	State string `json:"state"` // of its session: VolumeOpen, VolumeClosed or VolumeOrphan
	Title string `json:"title,omitempty"`
}

// The states of a Volume.
const (
	VolumeOpen   = "open"
	VolumeClosed = "closed"
	VolumeOrphan = "orphan" // its session is no longer known
)

// VolumeRef names a volume by its name, or by the beginning of its session's id.
type VolumeRef struct {
	ID    string `json:"id"`
	Force bool   `json:"force,omitempty"` // delete it although work, or an open topic's conversation, would go with it
}
