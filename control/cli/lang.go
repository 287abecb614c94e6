package cli

import (
	"cmp"
	"context"
	"errors"

	"botmux/store/config"
)

type langCommand struct {
	Lang  string `arg:"" optional:"" enum:"zh,en," default:"" help:"zh or en. Without it, the languages in force are shown."`
	Bot   string `placeholder:"BOT" help:"For this bot only: its index, name or app id."`
	Unset bool   `help:"Go back to the default."`
}

func (c *langCommand) Run(_ context.Context, app *App) error {
	if c.Lang != "" && c.Unset {
		return errors.New("give a language or --unset, not both")
	}
	if c.Lang != "" || c.Unset {
		if err := c.store(app.Home); err != nil {
			return err
		}
	}
	settings, _, err := config.LoadSettings(app.Home)
	if err != nil {
		return err
	}
	entries, err := config.ReadEntries(app.Home)
	if err != nil {
		return err
	}
	only := -1
	if c.Bot == "" {
		app.Printf("default: %s", settings.Lang)
	} else if only, err = entries.Find(c.Bot); err != nil {
		return err
	}
	for i, entry := range entries {
		if only < 0 || only == i {
			app.Printf("%s: %s", entries.Identity(i), cmp.Or(entry.Text("lang"), string(settings.Lang)+" (the default)"))
		}
	}
	return nil
}

func (c *langCommand) store(home config.Home) error {
	change := func(object *config.Object) {
		if c.Unset {
			object.Delete("lang")
		} else {
			config.Set(object, "lang", c.Lang)
		}
	}
	if c.Bot == "" {
		return config.EditSettings(home, change)
	}
	return config.EditBots(home, func(entries *config.Entries) error {
		index, err := entries.Find(c.Bot)
		if err == nil {
			change(&(*entries)[index])
		}
		return err
	})
}
