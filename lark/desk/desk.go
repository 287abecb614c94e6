// Package desk brings a prompt to the session at a place, and opens one there if need be.
package desk

import (
	"errors"
	"maps"
	"os"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/chats"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/web"
)

// Sessions is what a Desk needs of the session manager.
type Sessions interface {
	Create(tx *store.Tx, spec session.Spec) (session.Info, error)
	Submit(tx *store.Tx, id string, input session.Input) error
	Reopen(tx *store.Tx, id string) error
}

// A Picker lets a person choose a new session's directory. Its methods run
// inside a transaction, so they must leave any scan for later.
type Picker interface {
	// Hold keeps a prompt for a place that has no session, until the Picker itself calls Open and Submit.
	Hold(tx *store.Tx, place outbox.Place, input session.Input) error
	// Holds reports whether any prompt is being kept for place.
	Holds(tx *store.Tx, place outbox.Place) bool
	// Withdraw drops the prompt of a recalled message, if it is being kept.
	Withdraw(tx *store.Tx, app, anchor, ref string) error
}

// Desk is safe for concurrent use once its fields are set.
type Desk struct {
	Config   *config.Live
	Sessions Sessions
	Picker   Picker // without one, a session starts in its bot's default directory
}

// SessionAt returns the open session at place. Its ID is empty if there is none.
func SessionAt(tx *store.Tx, place outbox.Place) (session.Info, error) {
	id, found, err := topic.Find(tx, place.App, place.Anchor())
	if !found {
		return session.Info{}, err
	}
	return session.Get(tx, id)
}

// Prepare looks at the disk, which a transaction must not do, and returns the step that
// submits a prompt at place or hands it to the Picker. After an error from that step, tx must be undone.
func (d *Desk) Prepare(_ *store.DB, bot config.Bot, place outbox.Place) func(*store.Tx, session.Input) error {
	return func(tx *store.Tx, input session.Input) error { return d.Deliver(tx, bot, place, input) }
}

// Deliver submits a prompt, or hands it to the Picker. After an error, tx must be undone.
func (d *Desk) Deliver(tx *store.Tx, bot config.Bot, place outbox.Place, input session.Input) error {
	id, found, err := topic.Find(tx, place.App, place.Anchor())
	switch {
	case err != nil:
		return err
	case found:
		return errors.Join(topic.NoteThread(tx, id, place.Thread), d.Sessions.Submit(tx, id, input))
	case input.Command:
		return texts.NoSessionForCommand
	case d.Picker != nil && d.Picker.Holds(tx, place):
		return d.Picker.Hold(tx, place, input)
	}
	dir, err := d.startDir(tx, bot, place)
	switch {
	case err != nil:
		return err
	case dir == "" && d.Picker != nil:
		return d.Picker.Hold(tx, place, input)
	case dir == "":
		dir = bot.WorkingDir
	}
	if !IsDir(dir) {
		return texts.NoSuchDirectory.With(dir)
	}
	info, err := d.Open(tx, place, SpecFor(input, dir))
	if err != nil {
		return err
	}
	return d.Sessions.Submit(tx, info.ID, input)
}

// SpecFor returns the session that a first prompt opens. One that a bot opens has no owner.
func SpecFor(input session.Input, dir string) session.Spec {
	spec := session.Spec{Title: input.Title, Dir: dir}
	if !input.Sender.Bot {
		spec.Owner = input.Sender
	}
	return spec
}

func (d *Desk) startDir(tx *store.Tx, bot config.Bot, place outbox.Place) (string, error) {
	dir, byDefault, err := d.dir(tx, bot, place)
	if err == nil && byDefault {
		err = rights.Bind(tx, bot, place.Chat, dir, lark.Person{})
	}
	return dir, err
}

// Dir returns the directory in which a new session at place starts, or "" if a person is to choose.
func (d *Desk) Dir(tx *store.Tx, bot config.Bot, place outbox.Place) (string, error) {
	dir, _, err := d.dir(tx, bot, place)
	return dir, err
}

func (d *Desk) dir(tx *store.Tx, bot config.Bot, place outbox.Place) (dir string, bindsByDefault bool, err error) {
	for _, candidate := range append([]config.Bot{bot}, d.Config.Current().Bots...) {
		if binding, err := rights.Oncall(tx, candidate, place.Chat); err != nil || binding.Dir != "" {
			return binding.Dir, false, err
		}
	}
	if rights.BindsByDefault(tx, bot, place.Chat) && !chats.IsDirect(tx, bot.AppID, place.Chat) {
		return bot.DefaultOncall.WorkingDir, true, nil
	}
	colleagues, err := topic.At(tx, place.Anchor())
	if err != nil {
		return "", false, err
	}
	if len(colleagues) > 0 {
		info, err := session.Get(tx, colleagues[0])
		return info.Dir, false, err
	}
	if IsDir(bot.DefaultWorkingDir) {
		dir = bot.DefaultWorkingDir
	}
	return dir, false, nil
}

// IsDir reports whether path is a directory that exists.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Open creates a session at place, or fails with topic.ErrOccupied. It fills in the spec's Bot and Audience.
func (d *Desk) Open(tx *store.Tx, place outbox.Place, spec session.Spec) (session.Info, error) {
	// These are for the user's scripts. botmux itself looks the place up each time, since a session can move.
	env := map[string]string{"BOTMUX_LARK_APP_ID": place.App, "BOTMUX_CHAT_ID": place.Chat, "BOTMUX_ROOT_MESSAGE_ID": place.Root}
	maps.Copy(env, spec.Env)
	spec.Bot, spec.Audience, spec.Env = place.App, topic.Audience, env
	info, err := d.Sessions.Create(tx, spec)
	if err != nil {
		return info, err
	}
	return info, errors.Join(topic.Bind(tx, info.ID, place), claim(tx, place))
}

// Reopen puts a closed session back in its place, which it returns. It fails
// with topic.ErrOccupied if a newer session is there.
func (d *Desk) Reopen(tx *store.Tx, id string) (outbox.Place, error) {
	place, found, err := topic.PlaceOf(tx, id)
	if err != nil {
		return place, err
	}
	if !found {
		return place, session.ErrNotFound
	}
	if err := d.Sessions.Reopen(tx, id); err != nil {
		return place, err
	}
	return place, errors.Join(topic.Bind(tx, id, place), web.Revoke(tx, id))
}
