package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/google/uuid"

	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/feature/agent"
	"botmux/terminal/process"
)

// inSession is the flag of a command that acts for a session.
type inSession struct {
	SessionID string `help:"The session to act for; by default the one this runs in." placeholder:"ID"`
}

const maxAncestors = 8

func (f inSession) caller(app *App) api.Caller {
	caller := api.Caller{SessionID: cmp.Or(f.SessionID, app.Home.Env["BOTMUX_SESSION_ID"])}
	if caller.SessionID == "" {
		ancestors := process.Lineage(os.Getppid())
		caller.Ancestors = ancestors[:min(len(ancestors), maxAncestors)]
	}
	return caller
}

func printCall[In, Out any](ctx context.Context, app *App, route api.Route[In, Out], in In) error {
	out, err := route.Persist(ctx, app.Client(), in)
	if err != nil {
		return err
	}
	return app.PrintJSON(out)
}

type historyCommand struct {
	inSession
	Limit int    `default:"50" help:"How many of the newest messages."`
	Scope string `default:"session" enum:"session,thread,chat,ambient" help:"session, thread, chat, or ambient: the chat before this topic began."`
}

func (c historyCommand) Run(ctx context.Context, app *App) error {
	return printCall(ctx, app, agent.GetHistory, agent.HistoryRequest{Caller: c.caller(app), Limit: c.Limit, Scope: c.Scope})
}

type quotedCommand struct {
	inSession
	MessageID string `arg:"" help:"The message's id (om_…)."`
}

func (c quotedCommand) Run(ctx context.Context, app *App) error {
	return printCall(ctx, app, agent.GetQuoted, agent.QuotedRequest{Caller: c.caller(app), MessageID: c.MessageID})
}

type botsCommand struct {
	inSession
	Verb string `arg:"" name:"list" optional:"" default:"list" enum:"list,ls" help:"May be left out."`
}

func (c botsCommand) Run(ctx context.Context, app *App) error {
	return printCall(ctx, app, agent.GetRoster, c.caller(app))
}

// The exit statuses of ask, besides the usual ones.
const (
	exitNoDaemon = 3
	exitTimedOut = 124
)

type askCommand struct {
	inSession
	Question string   `arg:"" help:"What to ask."`
	More     []string `arg:"" optional:"" help:"The rest of the question."`
	Options  []string `required:"" help:"The choices, separated by commas." placeholder:"A,B"`
	Timeout  float64  `default:"300" help:"Seconds to wait; then it exits with 124."`
	Approver []string `help:"Only this person may answer. Repeatable." placeholder:"OPEN_ID"`
	JSON     bool     `name:"json" help:"Print selected, answers, by, comment and timedOut."`
}

func (c askCommand) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("ask"); err != nil {
		return err
	}
	words := c.More
	if c.Question != "buttons" || len(words) == 0 { // the only kind of question, which may be named
		words = append([]string{c.Question}, words...)
	}
	for i, option := range c.Options {
		c.Options[i] = strings.TrimSpace(option)
	}
	result, err := agent.Ask.Persist(ctx, app.Client(), agent.AskRequest{
		Caller: c.caller(app), ID: uuid.NewString(), Question: strings.Join(words, " "),
		Options: c.Options, Seconds: c.Timeout, Approvers: c.Approver,
	})
	switch {
	case errors.Is(err, control.ErrNoDaemon):
		return Exit(exitNoDaemon, err)
	case err != nil:
		return err
	case c.JSON:
		err = app.PrintJSON(result)
	case !result.TimedOut:
		app.Printf("%s", *cmp.Or(result.Selected, result.Comment))
	}
	if result.TimedOut {
		return Exit(exitTimedOut, errors.New("nobody answered in time"))
	}
	return err
}
