package topic

import (
	"botmux/lark/outbox"
	"botmux/store"
)

// Remember records where a session lived that arrives closed, so that it can be resumed there.
func Remember(tx *store.Tx, id string, place outbox.Place) error {
	return homes.Put(tx, id, home{Place: place})
}
