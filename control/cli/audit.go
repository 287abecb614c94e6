package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"botmux/lark/feature/audit"
)

type auditCommand struct {
	Lines int  `short:"n" default:"200" help:"How many of the newest entries to print; 0 is all." placeholder:"N"`
	JSON  bool `help:"Print JSON."`
}

func (c auditCommand) Run(ctx context.Context, app *App) error {
	entries, err := audit.List.Call(ctx, app.Client(), audit.Query{Limit: strconv.Itoa(c.Lines)})
	if err != nil {
		return err
	}
	if slices.Reverse(entries); c.JSON {
		return app.PrintJSON(entries)
	}
	table := tabwriter.NewWriter(app.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "TIME\tVIA\tWHO\tACTION\tSESSION\tCHAT\tSUBJECT")
	for _, e := range entries {
		cells := []string{e.At.Local().Format(time.DateTime), string(e.Way), cmp.Or(e.Name, e.ID), e.Action, fmt.Sprintf("%.8s", e.Session), e.Chat, e.Subject}
		for i, cell := range cells { // a name must not forge a line, or steer the terminal
			cells[i] = cmp.Or(strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsGraphic(r) }), " "), "-")
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
