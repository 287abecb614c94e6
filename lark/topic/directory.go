package topic

import (
	"cmp"
	"errors"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/session"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// Door prepares Enter for a chat message at place: a new session gets the directory that the bot's settings give it.
// Call it before the transaction, since it looks at the disk, and call what it returns inside.
func (t *Topics) Door(bot config.Bot, place outbox.Place) func(*store.Tx, session.Input) error {
	missing := t.missingDir(bot, place)
	return func(tx *store.Tx, input session.Input) error {
		if occupants.Has(tx, anchorKey(place)) || input.Command || HasHeld(tx, place) {
			return t.Enter(tx, place, "", input)
		}
		dir, byDefault, err := t.defaultDir(tx, bot, place, missing)
		switch chosenDir := Chosen(tx, place); {
		case err != nil:
			return err
		case chosenDir != "" && chosenDir == missing:
			return texts.ProjectGone.With(missing)
		case chosenDir != "":
		case dir != "" && dir == missing:
			return texts.NoSuchDirectory.With(dir)
		case byDefault:
			err = rights.Bind(tx, bot, place.Chat, dir, lark.Person{})
		}
		return errors.Join(err, t.Enter(tx, place, dir, input))
	}
}

// missingDir returns the directory in which a session at place would start, if it is not there.
// One that goes missing after this look, or that is on a host, is reported when the CLI is launched.
func (t *Topics) missingDir(bot config.Bot, place outbox.Place) (dir string) {
	_ = t.config.DB.View(func(tx *store.Tx) (err error) { // Enter meets the same error, and reports it
		if !occupants.Has(tx, anchorKey(place)) {
			dir, _, err = t.defaultDir(tx, bot, place, "")
			dir = cmp.Or(Chosen(tx, place), dir)
		}
		return err
	})
	if dir == "" || workdir.Host(dir) != "" || config.IsDir(dir) {
		return ""
	}
	return dir
}

// DirAt returns the directory of the session at place, or else the one in which the next starts, or ""
// if a person is to choose. It looks at the disk, so it must not run in a transaction.
func (t *Topics) DirAt(bot config.Bot, place outbox.Place) (dir string, err error) {
	missing := t.missingDir(bot, place)
	err = t.config.DB.View(func(tx *store.Tx) error {
		info, err := SessionAt(tx, place)
		if dir = cmp.Or(info.Where(), Chosen(tx, place)); dir == "" && err == nil {
			dir, _, err = t.defaultDir(tx, bot, place, missing)
		}
		return err
	})
	return dir, err
}

// defaultDir passes over every directory that is not on the host that a person has chosen for place.
func (t *Topics) defaultDir(tx *store.Tx, bot config.Bot, place outbox.Place, missing string) (dir string, bindsByDefault bool, err error) {
	wanted, chosen := ChosenHost(tx, place)
	// One bot follows another to a machine that a person has picked, but not to that bot's own, which may lack its CLI.
	fits := func(dir string, of config.Bot) bool {
		name := workdir.Host(dir)
		if chosen {
			return dir != "" && name == wanted
		}
		return dir != "" && (name == bot.Host || name != of.Host)
	}
	for _, candidates := range [][]config.Bot{{bot}, t.config.Bots.Current().Bots} {
		for _, candidate := range candidates {
			if binding, err := rights.Oncall(tx, candidate, place.Chat); err != nil || fits(binding.Dir, candidate) {
				return binding.Dir, false, err
			}
		}
	}
	dir = workdir.OfBot(bot, bot.DefaultOncall.WorkingDir)
	if rights.BindsByDefault(tx, bot, place.Chat) && !contacts.IsDirect(tx, bot.AppID, place.Chat) && fits(dir, bot) {
		return dir, true, nil
	}
	colleagues, err := At(tx, place.Anchor())
	if err != nil {
		return "", false, err
	}
	if len(colleagues) > 0 && bot.JoinsDirectories() {
		if info, err := session.Get(tx, colleagues[0]); err != nil || fits(info.Where(), t.bot(info.Bot)) {
			return info.Where(), false, err
		}
	}
	if dir = workdir.OfBot(bot, bot.DefaultWorkingDir); dir == missing || !fits(dir, bot) {
		dir = ""
	}
	return dir, false, nil
}
