package topic

import (
	"errors"
	"time"

	"botmux/lark/outbox"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

const hostChoices = store.Bucket[hostChoice]("topic-hosts") // by app and anchor

// A hostChoice is the machine on which a person wants a place's sessions to start. It outlasts each of them.
type hostChoice struct {
	Host string    `json:"host"`
	At   time.Time `json:"at"`
}

// ChosenHost returns the machine that a person has chosen for place, if one has.
func ChosenHost(tx *store.Tx, place outbox.Place) (name string, chosen bool) {
	c, chosen, _ := hostChoices.Get(tx, Key(place)) // after damage, the bot's applies
	return c.Host, chosen
}

// ChooseHost has the later sessions at place start on that machine. Prompts that wait for a directory are offered one there.
func (t *Topics) ChooseHost(tx *store.Tx, place outbox.Place, name string) (err error) {
	before, was := ChosenHost(tx, place)
	if workdir.Host(Chosen(tx, place)) != name {
		err = chosen.Delete(tx, Key(place))
	}
	if HasHeld(tx, place) && (!was || before != name) {
		err = errors.Join(err, t.Undecided.Add(tx, Key(place), place))
	}
	return errors.Join(err, hostChoices.Put(tx, Key(place), hostChoice{name, time.Now()}))
}

// HostAt returns the machine on which the next message at place runs.
func (t *Topics) HostAt(tx *store.Tx, bot config.Bot, place outbox.Place) (string, error) {
	if info, err := SessionAt(tx, place); err != nil || info.ID != "" {
		return info.Coming().Host, err
	}
	if dir := Chosen(tx, place); dir != "" {
		return workdir.Host(dir), nil
	}
	if name, chosen := ChosenHost(tx, place); chosen {
		return name, nil
	}
	dir, _, err := t.defaultDir(tx, bot, place, "")
	if dir == "" {
		return bot.Host, err
	}
	return workdir.Host(dir), err
}
