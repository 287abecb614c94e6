package topic

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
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
	// Chosen returns the directory that a person has chosen for the next session at place, or "". Hold starts it there at once.
	Chosen(tx *store.Tx, place outbox.Place) string
	// Withdraw drops the prompt of a recalled message, if it is being kept.
	Withdraw(tx *store.Tx, app, anchor, ref string) error
	// Replace puts input in the place of the kept prompt with the same Ref, if there is one.
	Replace(tx *store.Tx, app, anchor string, input session.Input) error
}

// Desk is safe for concurrent use once its fields are set.
type Desk struct {
	Config   *config.Live
	Sessions Sessions
	Picker   Picker // without one, a session starts in its bot's default directory
}

// SessionAt returns the open session at place. Its ID is empty if there is none.
func SessionAt(tx *store.Tx, place outbox.Place) (session.Info, error) {
	id, found, err := Find(tx, place.App, place.Anchor())
	if !found {
		return session.Info{}, err
	}
	return session.Get(tx, id)
}

// Prepare looks at the disk, which a transaction must not do, and returns the step that
// submits a prompt at place or hands it to the Picker. After an error from that step, tx must be undone.
func (d *Desk) Prepare(db *store.DB, bot config.Bot, place outbox.Place) func(*store.Tx, session.Input) error {
	missing := d.missingDirs(db, bot, place)
	return func(tx *store.Tx, input session.Input) error { return d.deliver(tx, bot, place, input, missing) }
}

// missingDirs returns those of the directories in which a session at place could start that are not there.
// One that it overlooks, because something changes meanwhile, is reported when the CLI is launched.
func (d *Desk) missingDirs(db *store.DB, bot config.Bot, place outbox.Place) []string {
	var dirs []string
	_ = db.View(func(tx *store.Tx) error { // the delivery meets the same error, and reports it
		if _, found, err := Find(tx, place.App, place.Anchor()); found || err != nil {
			return err
		}
		dir, _, err := d.dir(tx, bot, place, nil)
		dirs = []string{cmp.Or(d.Chosen(tx, place), dir)}
		if d.Picker == nil {
			dirs = append(dirs, bot.WorkingDir)
		}
		return err
	})
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" || config.IsDir(dir) })
}

// Chosen returns the directory that a person has chosen for the next session at place, or "".
func (d *Desk) Chosen(tx *store.Tx, place outbox.Place) string {
	if d.Picker == nil {
		return ""
	}
	return d.Picker.Chosen(tx, place)
}

func (d *Desk) deliver(tx *store.Tx, bot config.Bot, place outbox.Place, input session.Input, missing []string) error {
	id, found, err := Find(tx, place.App, place.Anchor())
	switch {
	case err != nil:
		return err
	case found:
		return errors.Join(NoteThread(tx, id, place.Thread), d.Sessions.Submit(tx, id, input))
	case input.Command:
		return texts.NoSessionForCommand
	case slices.Contains(missing, d.Chosen(tx, place)):
		return texts.ProjectGone.With(d.Chosen(tx, place))
	case d.Picker != nil && d.Picker.Holds(tx, place):
		return d.Picker.Hold(tx, place, input)
	}
	dir, byDefault, err := d.dir(tx, bot, place, missing)
	if err == nil && byDefault {
		err = rights.Bind(tx, bot, place.Chat, dir, lark.Person{})
	}
	switch {
	case err != nil:
		return err
	case dir == "" && d.Picker != nil:
		return d.Picker.Hold(tx, place, input)
	case dir == "":
		dir = bot.WorkingDir
	}
	if slices.Contains(missing, dir) {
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
	spec := session.Spec{Title: input.Title, Workspace: session.Workspace{Dir: dir}}
	if !input.Sender.Bot {
		spec.Owner = input.Sender
	}
	return spec
}

// DirAt returns the directory of the session at place, or else the one in which the next starts, or ""
// if a person is to choose. It looks at the disk, so it must not run in a transaction.
func (d *Desk) DirAt(db *store.DB, bot config.Bot, place outbox.Place) (dir string, err error) {
	missing := d.missingDirs(db, bot, place)
	err = db.View(func(tx *store.Tx) error {
		info, err := SessionAt(tx, place)
		if dir = cmp.Or(info.Dir, d.Chosen(tx, place)); dir == "" && err == nil {
			dir, _, err = d.dir(tx, bot, place, missing)
		}
		return err
	})
	return dir, err
}

func (d *Desk) dir(tx *store.Tx, bot config.Bot, place outbox.Place, missing []string) (dir string, bindsByDefault bool, err error) {
	for _, candidate := range append([]config.Bot{bot}, d.Config.Current().Bots...) {
		if binding, err := rights.Oncall(tx, candidate, place.Chat); err != nil || binding.Dir != "" {
			return binding.Dir, false, err
		}
	}
	if rights.BindsByDefault(tx, bot, place.Chat) && !contacts.IsDirect(tx, bot.AppID, place.Chat) {
		return bot.DefaultOncall.WorkingDir, true, nil
	}
	colleagues, err := At(tx, place.Anchor())
	if err != nil {
		return "", false, err
	}
	if len(colleagues) > 0 {
		info, err := session.Get(tx, colleagues[0])
		return info.Dir, false, err
	}
	if !slices.Contains(missing, bot.DefaultWorkingDir) {
		dir = bot.DefaultWorkingDir
	}
	return dir, false, nil
}

// Open creates a session at place, or fails with ErrOccupied. It fills in the spec's Bot and Audience.
func (d *Desk) Open(tx *store.Tx, place outbox.Place, spec session.Spec) (session.Info, error) {
	// These are for the user's scripts. botmux itself looks the place up each time, since a session can move.
	env := map[string]string{"BOTMUX_LARK_APP_ID": place.App, "BOTMUX_CHAT_ID": place.Chat, "BOTMUX_ROOT_MESSAGE_ID": place.Root}
	maps.Copy(env, spec.Env)
	spec.Bot, spec.Audience, spec.Env = place.App, Audience, env
	info, err := d.Sessions.Create(tx, spec)
	if err != nil {
		return info, err
	}
	return info, errors.Join(Bind(tx, info.ID, place), claim(tx, place))
}

// Reopen puts a closed session back in its place, which it returns. It fails
// with ErrOccupied if a newer session is there.
func (d *Desk) Reopen(tx *store.Tx, id string) (outbox.Place, error) {
	place, found, err := PlaceOf(tx, id)
	if err != nil {
		return place, err
	}
	if !found {
		return place, session.ErrNotFound
	}
	if err := d.Sessions.Reopen(tx, id); err != nil {
		return place, err
	}
	return place, errors.Join(Bind(tx, id, place), web.Revoke(tx, id))
}
