package command

import (
	"errors"

	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// Finder reads the directories that people type for a bot: on its host, unless they name another.
func (env Env) Finder(bot config.Bot) workdir.Finder {
	return workdir.Finder{Hosts: env.Hosts, Bot: bot, At: host.Address{Host: bot.Host}}
}

// FinderAt is Finder for what is typed at place, and so is meant for the machine on which its next message runs.
func (env Env) FinderAt(bot config.Bot, place outbox.Place) (workdir.Finder, error) {
	finder := env.Finder(bot)
	err := env.DB.View(func(tx *store.Tx) error {
		id, _, err := topic.Find(tx, place.App, place.Anchor())
		name, hostErr := env.Topics.HostAt(tx, bot, place)
		finder.At = host.Address{Host: name, Session: id}
		return errors.Join(err, hostErr)
	})
	return finder, err
}
