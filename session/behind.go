package session

import (
	"botmux/store"
)

// Behind lists a session's messages that wait behind a turn. With no turn named, that is all which have not begun.
func Behind(tx *store.Tx, id, turn string) ([]Queued, error) {
	stored, _, err := states.Get(tx, id)
	stored.Queue.Messages = append(stored.Queue.Messages, unadmitted(tx, id, stored.Admitted)...)
	return (&core{state: stored}).behind(turn), err
}
