package dashboard

import (
	"errors"

	"botmux/assets/texts"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/workflow/schedule"
)

// Stranded warns of each group that a bot has left while a session or a task of its still lives there.
func Stranded(tx *store.Tx, app string) (warnings []texts.Text, err error) {
	left := contacts.ChatsLeft(tx, app)
	if len(left) == 0 {
		return nil, nil
	}
	sessions, active := map[string]int{}, map[string]int{}
	err = topic.Each(tx, app, func(_ string, place outbox.Place) error {
		sessions[place.Chat]++
		return nil
	})
	tasks, tasksErr := schedule.List(tx)
	for _, task := range tasks {
		if task.Target.App == app && task.State() == schedule.Active {
			active[task.Target.Chat]++
		}
	}
	for _, chat := range left {
		if sessions[chat]+active[chat] > 0 {
			warnings = append(warnings, texts.DashboardStranded.With(chat, sessions[chat], active[chat]))
		}
	}
	return warnings, errors.Join(err, tasksErr)
}
