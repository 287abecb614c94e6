package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"botmux/lark/card"
	"botmux/session/backoff"
	"botmux/workflow"
	"botmux/workflow/run"
)

// The commands of this file read the logs themselves, and need no daemon.

// eventWidth is how many characters of its values are shown beside an event.
const eventWidth = 120

func (app *App) runs() run.Archive { return run.Archive(app.Home.WorkflowRunsDir()) }

type workflowList struct {
	All    bool     `help:"Include the runs that have ended."`
	Status []string `enum:"running,waiting,succeeded,failed,cancelled,unreadable" help:"Only runs in these states: ${enum}."`
	Wide   bool     `help:"Add each run's chat, initiator and error."`
	JSON   bool     `help:"Print one JSON object a line."`
}

func (c workflowList) Run(_ context.Context, app *App) error {
	filter := run.Filter{All: c.All}
	for _, status := range c.Status {
		filter.Statuses = append(filter.Statuses, workflow.Status(status))
	}
	runs, err := app.runs().List(filter)
	switch {
	case err != nil:
		return err
	case c.JSON:
		for _, summary := range runs {
			app.printJSONLine(summary)
		}
		return nil
	case len(runs) == 0:
		app.Warnf("There are no such runs. --all includes those that have ended.")
		return nil
	}
	table := tabwriter.NewWriter(app.Stdout, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		if !c.Wide {
			cells = cells[:4]
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("RUN", "STATUS", "NODES", "UPDATED", "CHAT", "BY", "ERROR")
	for _, r := range runs {
		updated, failure := "", ""
		if r.Updated != 0 {
			updated = r.Updated.Time().Format(time.DateTime)
		}
		if r.Error != nil {
			failure = card.Line(r.Error.Error(), 2*eventWidth)
		}
		row(r.ID, string(r.Status), fmt.Sprintf("%d/%d", r.Done, r.Total), updated, r.Chat.ID, r.Initiator.String(), failure)
	}
	return table.Flush()
}

type workflowShow struct {
	ID string `arg:"" name:"run-id"`
}

func (c workflowShow) Run(_ context.Context, app *App) error {
	report, err := app.runs().Report(c.ID)
	if err != nil {
		return err
	}
	return app.PrintJSON(report)
}

type workflowTail struct {
	ID     string `arg:"" name:"run-id"`
	From   int    `default:"1" placeholder:"SEQ" help:"Begin with this event."`
	Follow bool   `short:"f" help:"Go on until the run ends."`
	JSON   bool   `help:"Print one JSON object a line."`
}

func (c workflowTail) Run(ctx context.Context, app *App) error {
	show := func(seq int, e workflow.Event) { app.Printf("%s", describeEvent(seq, e, eventWidth)) }
	if c.JSON {
		show = func(_ int, e workflow.Event) { app.printJSONLine(e) }
	}
	_, err := app.followRun(ctx, c.ID, c.From, show, func(r workflow.Report) bool { return !c.Follow || r.Status.Finished() })
	return err
}

// followRun shows each event from a sequence number on, until enough is true or ctx ends.
func (app *App) followRun(ctx context.Context, id string, from int, show func(int, workflow.Event), enough func(workflow.Report) bool) (workflow.Report, error) {
	for seq := max(from, 1); ; {
		log, err := app.runs().Load(id)
		if err != nil {
			return workflow.Report{}, err
		}
		for ; seq <= len(log.Events); seq++ {
			show(seq, log.Events[seq-1])
		}
		report := log.State.Report()
		if enough(report) {
			return report, nil
		}
		for changed := false; !changed; changed = app.runs().HasGrown(id, log) {
			if !backoff.Sleep(ctx, followInterval) {
				return report, nil
			}
		}
	}
}

// describeEvent puts an event on one line, with its values cut to width unless that is 0.
func describeEvent(seq int, e workflow.Event, width int) string {
	p := e.Payload
	words := []string{p.Node, p.Workflow, p.FailedNode, string(p.Resolution), p.By.String(), p.Session, string(p.Provider)}
	if round := max(p.Round, p.Iteration); round > 0 {
		words = append(words, fmt.Sprintf("round %d", round))
	}
	if p.AttemptNumber > 1 {
		words = append(words, fmt.Sprintf("attempt %d", p.AttemptNumber))
	}
	values := []string{string(p.Input), string(p.Output)}
	if p.Error != nil {
		values = append(values, fmt.Sprintf("%q", p.Error.Error()))
	}
	for _, text := range []string{p.Prompt, p.Comment, p.Reason} {
		if text != "" {
			values = append(values, fmt.Sprintf("%q", text))
		}
	}
	detail := strings.Join(values, " ")
	if width > 0 {
		detail = card.Line(detail, width)
	}
	line := fmt.Sprintf("%3d  %s  %-21s %s", seq, e.Time.Time().Format(time.TimeOnly), e.Type, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	return strings.TrimRight(line+" "+strings.TrimSpace(detail), " ")
}
