package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/bot"
	"botmux/lark/feature/agent"
	"botmux/session/sandbox"
	"botmux/store/config"
	"botmux/terminal/process"
)

// inSession is the flag of a command that acts for a session.
type inSession struct {
	SessionID string `help:"The session to act for; by default the one this runs in." placeholder:"ID"`
}

func (app *App) inSandbox() bool { return app.Home.Env[sandbox.SocketVar] != "" }

// findHome is config.FindHome, except in a sandbox. That has no sight of the home, and runs only the commands that its socket serves.
func (app *App) findHome(command string) (home config.Home, err error) {
	home, err = config.FindHome(app.Environ)
	if home.Env[sandbox.SocketVar] == "" {
		return home, cmp.Or(err, checkAfar(home, command))
	}
	if name, _, _ := strings.Cut(command, " "); !slices.Contains([]string{"send", "history", "quoted", "ask", "bots"}, name) {
		return home, control.NotInSandbox("`botmux " + name + "`")
	}
	return home, nil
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
	Download  string `help:"Also save its images and files in this folder." placeholder:"DIR"`
}

func (c quotedCommand) Run(ctx context.Context, app *App) error {
	request := agent.QuotedRequest{Caller: c.caller(app), MessageID: c.MessageID}
	quoted, err := agent.GetQuoted.Persist(ctx, app.Client(), request)
	if err != nil {
		return err
	}
	dir, err := app.absolute(c.Download)
	for i := 0; dir != "" && err == nil && i < len(quoted.Resources); i++ {
		var path string
		path, err = download(ctx, app, dir, agent.ResourceRequest{QuotedRequest: request, Resource: quoted.Resources[i]})
		quoted.Saved = append(quoted.Saved, path)
	}
	if err != nil {
		return err
	}
	return app.PrintJSON(quoted)
}

// download saves a resource in dir, under a name that no other file has.
func download(ctx context.Context, app *App, dir string, r agent.ResourceRequest) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(dir, ".part-")
	if err != nil {
		return "", err
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }()
	if err := app.Client().Send(ctx, string(agent.GetResource), r, draft, true); err != nil {
		return "", fmt.Errorf("download %s: %w", cmp.Or(r.Resource.Name, r.Resource.Key), err)
	}
	name := bot.NameOf(r.Resource, draft)
	path := filepath.Join(dir, name)
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path, os.Rename(draft.Name(), path)
		}
		path = filepath.Join(dir, fmt.Sprint(n, "-", name))
	}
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
