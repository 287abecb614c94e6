package cli

import (
	"context"
	"errors"
	"fmt"

	"botmux/control"
	"botmux/store"
)

type restoreCommand struct {
	Partial bool `help:"Go as far as a damaged journal allows. What was under way at that point may happen again."`
}

func (c *restoreCommand) Run(ctx context.Context, app *App) error {
	if _, running := control.Running(app.Home); running {
		return errors.New("botmux is running; run `botmux stop` first")
	}
	lock, err := control.Lock(ctx, app.Home)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	path := app.Home.Database()
	kept, err := store.Restore(path, c.Partial)
	switch {
	case errors.Is(err, store.ErrIncomplete):
		return fmt.Errorf("%w; nothing was changed. `botmux restore --partial` restores an earlier state, "+
			"from which messages may run and answers be posted a second time", err)
	case errors.Is(err, store.ErrDamaged):
		return fmt.Errorf("%w; put back a backup, or move %s* aside to start with no sessions", err, path)
	case err != nil:
		return err
	}
	if kept != "" {
		app.Printf("The damaged file is kept as %s.", kept)
	}
	app.Printf("Restored %s. Run `botmux start`.", path)
	return nil
}
