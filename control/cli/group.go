package cli

import (
	"context"

	"botmux/control"
)

type createGroupCommand struct {
	Bot        []string `required:"" help:"A bot to add, by name or app id. The first creates the group, and its owner owns it." placeholder:"BOT"`
	Name       string   `placeholder:"NAME" help:"The group's name."`
	WorkingDir string   `help:"Bind the group to this directory, as /oncall bind does: every member may then talk to the bots." placeholder:"DIR"`
}

func (c createGroupCommand) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("create-group"); err != nil {
		return err
	}
	dir, err := app.workDir(c.WorkingDir)
	if err != nil {
		return err
	}
	group, err := control.CreateGroup.Call(ctx, app.Client(), control.NewGroup{Bots: c.Bot, Name: c.Name, Dir: dir})
	if err != nil {
		return err
	}
	app.Warnf("Created %q: %s", group.Name, group.Link)
	app.Printf("%s", group.ID)
	return nil
}
