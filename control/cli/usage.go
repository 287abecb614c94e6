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

	"botmux/lark/feature/usage"
)

// usageRows is how many topics or people are printed. JSON has them all.
const usageRows = 20

type usageCommand struct {
	Days int    `default:"30" help:"How many days to count, today included." placeholder:"N"`
	Bot  string `help:"Count only this bot: its index, name or app id." placeholder:"B"`
	JSON bool   `help:"Print JSON."`
}

func (c usageCommand) Run(ctx context.Context, app *App) error {
	report, err := usage.Get.Call(ctx, app.Client(), usage.Query{Days: strconv.Itoa(c.Days), Bot: c.Bot})
	if err != nil {
		return err
	}
	if c.JSON {
		return app.PrintJSON(report)
	}
	// Names come last, since a tab cannot tell how wide Chinese is.
	table := tabwriter.NewWriter(app.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	section := func(title string, most int, rows []usage.Row) {
		_, _ = fmt.Fprintf(table, "TOKENS\tINPUT\tCACHED\tOUTPUT\tCOST\t  %s\n", title)
		for _, r := range rows[:min(len(rows), most)] {
			name := strings.Join(strings.FieldsFunc(cmp.Or(r.Name, r.ID, "(typed in the terminal)"), func(r rune) bool { return !unicode.IsGraphic(r) }), " ")
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t  %s\n",
				usage.Count(r.Tokens), usage.Count(r.Input), usage.Count(r.Cached), usage.Count(r.Output), cmp.Or(usage.Dollars(r.Cost), "-"), name)
		}
		if len(rows) > most {
			_, _ = fmt.Fprintf(table, "\t\t\t\t\t  and %d more: see --json\n", len(rows)-most)
		}
		_, _ = fmt.Fprintln(table, "\t\t\t\t\t")
	}
	section("TOTAL", 1, []usage.Row{{Name: fmt.Sprintf("since %s (%s)", report.Days[0].ID, report.Zone), Figures: report.Total}})
	if report.Total != (usage.Figures{}) {
		section("DAY", c.Days, slices.DeleteFunc(report.Days, func(day usage.Row) bool { return day.Figures == usage.Figures{} }))
		section("BOT", len(report.Bots), report.Bots)
		section("PERSON", usageRows, report.People)
		section("TOPIC", usageRows, report.Topics)
	}
	err = table.Flush()
	for _, account := range report.Accounts {
		printQuotas(app, account)
	}
	return err
}

func printQuotas(app *App, a usage.Account) {
	who := fmt.Sprintf("%s (%s)", a.CLI, strings.Join(a.Bots, ", "))
	moment := func(at time.Time) string { return at.Local().Format("2006-01-02 15:04 MST") }
	if !a.LimitedUntil.IsZero() {
		app.Printf("%s is at its usage limit until %s.", who, moment(a.LimitedUntil))
	} else if len(a.Quotas) == 0 {
		app.Printf("%s has reported no quota.", who)
	}
	for _, q := range a.Quotas {
		app.Printf("%s has used %.0f%% of its %s quota, which resets at %s.", who, q.Percent, usage.Stretch(q).En, moment(q.Resets))
	}
}
