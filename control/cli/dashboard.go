package cli

import (
	"context"

	"botmux/assets/texts"
	"botmux/control"
)

type dashboardCommand struct {
	Rotate bool `help:"Replace the token first, which locks out every earlier link and browser."`
}

func (c *dashboardCommand) Run(ctx context.Context, app *App) error {
	link, err := control.GetDashboardLink.Call(ctx, app.Client(), control.DashboardRequest{Rotate: c.Rotate})
	if err != nil {
		return err
	}
	app.Printf("%s", link.Link)
	if note, needed := texts.LocalLinkNote(link.Link); needed {
		app.Warnf("%s", note.En)
	}
	return nil
}
