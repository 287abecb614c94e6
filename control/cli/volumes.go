package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

	"botmux/control"
	"botmux/lark/api"
)

type volumesCommand struct {
	List   volumesList   `cmd:"" default:"withargs" aliases:"ls" help:"List them, each with the work that only it holds."`
	Delete volumesDelete `cmd:"" aliases:"rm,del,remove" help:"Delete volumes, with the conversations on them."`
}

type volumesList struct {
	JSON bool `help:"Print JSON."`
}

func (c volumesList) Run(ctx context.Context, app *App) error {
	all, err := control.ListVolumes.Call(ctx, app.Client(), api.None{})
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = app.PrintJSON(all.Volumes)
	case len(all.Volumes) > 0:
		err = printVolumes(app, all.Volumes)
	case len(all.Errors) == 0:
		app.Printf("No volumes. Each topic on a Kubernetes host gets one.")
	}
	for _, failure := range all.Errors {
		err = errors.Join(err, errors.New(failure))
	}
	return err
}

func printVolumes(app *App, volumes []control.Volume) error {
	table := tabwriter.NewWriter(app.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "VOLUME\tHOST\tSIZE\tTOPIC\tUNSAVED WORK\tTITLE")
	for _, v := range volumes {
		work := cmp.Or(strings.Join(v.Unsaved, ", "), "none")
		if v.Running {
			work = "in use"
		} else if !v.Checked {
			work = "unknown"
		}
		cells := []string{v.Name, v.Host, v.Size, v.State, work, v.Title}
		for i, cell := range cells { // a file's name must not forge a line, or steer the terminal
			cells[i] = cmp.Or(strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsGraphic(r) }), " "), "-")
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

type volumesDelete struct {
	Volumes []string `arg:"" name:"volume" help:"Its name, or the beginning of its session's id."`
	Force   bool     `help:"Also if it may hold unsaved work, or its topic is open."`
}

func (c volumesDelete) Run(ctx context.Context, app *App) (err error) {
	if err := app.refuseInWorkflow("volumes delete"); err != nil {
		return err
	}
	for _, id := range c.Volumes {
		volume, failure := control.DeleteVolume.Call(ctx, app.Client(), control.VolumeRef{ID: id, Force: c.Force})
		if err = errors.Join(err, failure); failure == nil {
			app.Printf("Deleted %s.", volume.Name)
		}
	}
	return err
}
