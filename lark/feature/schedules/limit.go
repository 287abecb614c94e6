package schedules

import (
	"slices"

	"botmux/bridge"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/workflow/schedule"
)

// lastOpened holds, by task, the place that its latest run opened.
const lastOpened = store.Bucket[outbox.Place]("schedules-last-opened")

// waitsForLimit reports that the task's last run waits for a usage limit to reset. Further
// runs would pile up behind it, and all go off at once.
func waitsForLimit(tx *store.Tx, task schedule.Task) bool {
	opened, _, _ := lastOpened.Get(tx, task.ID) // after damage, one more run waits
	return slices.ContainsFunc([]outbox.Place{placeOf(task.Target), opened}, func(place outbox.Place) bool {
		info, _ := topic.SessionAt(tx, place)
		if info.Status != session.Limited {
			return false
		}
		waiting, _ := session.Waiting(tx, info.ID)
		return slices.ContainsFunc(waiting, func(o bridge.Origin) bool { return o.Task == task.ID })
	})
}

func pruneOpened(tx *store.Tx) error {
	return lastOpened.DeleteFunc(tx, "", func(id string, _ outbox.Place) bool { return !schedule.Has(tx, id) })
}
