package topic

import (
	"cmp"
	"time"

	"botmux/lark/outbox"
	"botmux/session"
	"botmux/store"
)

const presets = store.Bucket[preset]("topic-presets") // by app and anchor

// A preset is what people have chosen for a session that has yet to start. Its directory is Chosen apart.
type preset struct {
	session.Workspace
	At time.Time `json:"at"`
}

// Preset changes the Workspace with which the next session at place starts.
func Preset(tx *store.Tx, place outbox.Place, change func(*session.Workspace)) error {
	p := preset{withPreset(tx, place, session.Workspace{}), time.Now()}
	change(&p.Workspace)
	return presets.Put(tx, Key(place), p)
}

// WorkspaceAt returns the Workspace in which the next message at place runs. It has no Dir if there is no session yet.
func WorkspaceAt(tx *store.Tx, place outbox.Place) (session.Workspace, error) {
	info, err := SessionAt(tx, place)
	if info.ID == "" {
		return withPreset(tx, place, session.Workspace{}), err
	}
	return info.Coming(), err
}

func withPreset(tx *store.Tx, place outbox.Place, w session.Workspace) session.Workspace {
	p, _, _ := presets.Get(tx, Key(place)) // after damage, the bot's settings apply
	w.Model, w.Effort, w.Mode = cmp.Or(p.Model, w.Model), cmp.Or(p.Effort, w.Effort), cmp.Or(p.Mode, w.Mode)
	w.Confined = w.Confined || p.Confined
	return w
}
