// Package spares has a CLI started ahead for each bot that is in use, so that a new topic need not wait for one.
// It foretells that topic from the bot's latest. Package session starts and ends the CLIs.
package spares

import (
	"time"

	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{SpareCLIs: 1}, New: newParts}

// Settings are the feature's fields of bots.json.
type Settings struct {
	SpareCLIs uint `json:"spareClis"`
}

// inUseFor is how long after its last turn a bot keeps its spares.
const inUseFor = time.Hour

const uses = store.Bucket[use]("spares-last-use") // by bot

type use struct {
	Session string    `json:"session"`
	At      time.Time `json:"at"` // to the minute
}

type spares struct{ command.Env }

func newParts(env command.Env) command.Parts {
	return command.Parts{Session: session.Hooks{Hear: hear, Forecast: spares{env}.forecast}}
}

func hear(tx *store.Tx, info session.Info, out session.Output) error {
	if view, is := out.(session.View); !is || view.Status == session.Starting || info.Audience != topic.Audience {
		return nil
	}
	if last, _, _ := uses.Get(tx, info.Bot); last.Session == info.ID && time.Since(last.At) < time.Minute {
		return nil
	}
	return uses.Put(tx, info.Bot, use{info.ID, time.Now()})
}

func (s spares) forecast() (all []session.Forecast) {
	for _, bot := range s.Bots.Current().Bots {
		count := int(config.Of[Settings](bot).SpareCLIs)
		if count == 0 {
			continue
		}
		latest, place := s.latest(bot)
		// A sandbox holds names in the project, which must come free once no topic is seen to have it.
		if latest.ID == "" || latest.Confined && latest.PID == 0 {
			continue
		}
		dir, err := s.Topics.DirAt(bot, outbox.Place{App: place.App, Chat: place.Chat, Root: "a topic yet to be opened"})
		if err != nil || dir == "" || workdir.Host(dir) != "" || topic.Isolates(bot, dir) {
			continue
		}
		spec := topic.SpecAt(outbox.Place{App: bot.AppID}, session.Spec{Workspace: session.Workspace{Dir: dir, Confined: latest.Confined}})
		all = append(all, session.Forecast{Spec: spec, Like: latest.ID, Count: count})
	}
	return all
}

// latest returns the session of the bot's last turn, if that was recent.
func (s spares) latest(bot config.Bot) (info session.Info, place outbox.Place) {
	_ = s.DB.View(func(tx *store.Tx) (err error) { // what cannot be read foretells nothing
		last, _, _ := uses.Get(tx, bot.AppID)
		if time.Since(last.At) > inUseFor {
			return nil
		}
		var found bool
		if place, found, err = topic.PlaceOf(tx, last.Session); found {
			info, err = session.Get(tx, last.Session)
		}
		return err
	})
	return info, place
}
