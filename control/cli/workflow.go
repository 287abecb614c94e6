package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"botmux/control/daemon"
	"botmux/lark/feature/workflows"
	"botmux/store/config"
	"botmux/workflow"
	"botmux/workflow/agents"
	"botmux/workflow/run"
)

type workflowCommand struct {
	Validate workflowValidate `cmd:"" help:"Check a workflow file."`
	Run      workflowRun      `cmd:"" help:"Start a workflow, and follow it until it ends or waits for a person."`
	Resume   workflowResume   `cmd:"" help:"Go on with a run from its log. This approves nothing."`
	Cancel   workflowCancel   `cmd:"" help:"Stop a run and its agents."`
	Ls       workflowList     `cmd:"" aliases:"list" help:"List the unfinished runs."`
	Tail     workflowTail     `cmd:"" help:"Print a run's events."`
	Show     workflowShow     `cmd:"" help:"Print a run's state as JSON."`
}

func (app *App) openWorkflow(idOrPath string) (*workflow.Definition, error) {
	def, err := run.NewLibrary(".", app.Home).Open(idOrPath)
	if err != nil {
		return nil, err
	}
	for _, warning := range def.Warnings {
		app.Warnf("warning: %v", warning)
	}
	return def, nil
}

type workflowValidate struct {
	File string `arg:"" help:"The file's path, or a workflow's id."`
}

func (c workflowValidate) Run(_ context.Context, app *App) error {
	def, err := app.openWorkflow(c.File)
	if err != nil {
		return err
	}
	// A file may be meant for another installation, so its bots need not exist here.
	if current, err := daemon.Load(app.Home, app.Product); err == nil {
		if err := app.checkWorkflowBots(def, current); err != nil {
			return err
		}
	}
	app.Printf("%s is valid: %d node(s)", def.ID, len(def.Nodes))
	return nil
}

func (app *App) checkWorkflowBots(def *workflow.Definition, current *config.Config) (problems error) {
	clis, _ := daemon.CLIs(app.Adapters, current.Settings)
	for _, node := range def.Nodes {
		if node.Kind != workflow.Subagent || node.Bot == workflow.Self {
			continue
		}
		bot, found := current.Find(node.Bot)
		if !found {
			app.Warnf("warning: %s.bot: bots.json has no working bot %q", node.Path(), node.Bot)
			continue
		}
		cli, err := clis.Find(bot.CLI)
		if err == nil {
			err = agents.Check(node, cli)
		}
		problems = errors.Join(problems, err)
	}
	return problems
}

type workflowRun struct {
	inSession
	Workflow    string   `arg:"" help:"A workflow's id, or the path of its file."`
	Param       []string `sep:"none" placeholder:"NAME=VALUE" help:"A parameter, read as its declared type."`
	ParamJSON   []string `name:"param-json" sep:"none" placeholder:"NAME=JSON" help:"A parameter, as JSON."`
	RunID       string   `placeholder:"ID" help:"The run's id. Starting twice with one id is refused."`
	Bot         string   `placeholder:"BOT" help:"The bot that the run belongs to. Default: this session's, or the first."`
	Chat        string   `placeholder:"OC_ID" help:"The chat that gets the run's cards. Default: this session's topic, or none."`
	Detach      bool     `help:"Print the run's id and return at once."`
	DryRun      bool     `help:"Fake every agent, gate and effect, and print what they would be given. Needs no daemon."`
	BotResolver string   `enum:",echo" default:"" hidden:"" help:"With echo, the same as --dry-run."`
}

func (c workflowRun) Run(ctx context.Context, app *App) error {
	def, err := app.openWorkflow(c.Workflow)
	if err != nil {
		return err
	}
	args, err := c.arguments()
	if err != nil {
		return err
	}
	if c.DryRun || c.BotResolver != "" {
		return app.rehearse(def, args)
	}
	if err := app.refuseInWorkflow("workflow run"); err != nil {
		return err
	}
	request := workflows.RunRequest{
		Workflow: c.Workflow, Params: args, RunID: c.RunID,
		Bot: c.Bot, Chat: c.Chat, Caller: c.caller(app), By: workflow.ByShell,
	}
	if request.Dir, err = os.Getwd(); err != nil {
		return err
	}
	if run.IsPath(c.Workflow) && !filepath.IsAbs(c.Workflow) {
		request.Workflow = filepath.Join(request.Dir, c.Workflow)
	}
	report, err := workflows.StartRun.Call(ctx, app.Client(), request)
	if err != nil {
		return err
	}
	app.Printf("%s", report.ID)
	if c.Detach {
		return nil
	}
	return app.followToRest(ctx, report.ID, 1)
}

func (c workflowRun) arguments() (args []workflow.Argument, err error) {
	for i, word := range append(c.Param, c.ParamJSON...) {
		arg, bad := workflow.ParseArgument(word, i >= len(c.Param))
		args, err = append(args, arg), errors.Join(err, bad)
	}
	return args, err
}

func (app *App) rehearse(def *workflow.Definition, args []workflow.Argument) error {
	params, err := def.Bind(args)
	if err != nil {
		return err
	}
	app.Warnf("This is a dry run: agents answer with samples, gates are approved, and nothing is sent or stored.")
	events, err := def.Rehearse(params, workflow.At(time.Now()))
	if err != nil {
		return err
	}
	for i, event := range events {
		app.Printf("%s", describeEvent(i+1, event, 0))
	}
	if last := events[len(events)-1].Payload; last.Error != nil {
		return fmt.Errorf("the run would fail at %s: %w", last.FailedNode, last.Error)
	}
	return nil
}

// followToRest shows a run's events until it ends or only waits, and prints its output.
func (app *App) followToRest(ctx context.Context, id string, from int) error {
	report, err := app.followRun(ctx, id, from, func(seq int, e workflow.Event) { app.Warnf("%s", describeEvent(seq, e, eventWidth)) },
		func(r workflow.Report) bool { return r.Status != workflow.Running })
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("the run goes on; stop it with `botmux workflow cancel %s`", id)
	case err != nil:
		return err
	case report.Status == workflow.Waiting && report.Chat.ID == "":
		app.Warnf("The run waits for a person, who can decide in the dashboard: see `botmux dashboard`.")
	case report.Status == workflow.Waiting:
		app.Warnf("The run waits for a person, who can decide on its card in the chat.")
	case report.Status == workflow.Failed:
		return fmt.Errorf("the run failed at %s: %w", report.FailedNode, report.Error)
	case report.Status == workflow.Cancelled:
		return errors.New("the run was cancelled")
	default:
		app.Printf("%s", report.Output)
	}
	return nil
}

type workflowResume struct {
	ID string `arg:"" name:"run-id"`
}

func (c workflowResume) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("workflow resume"); err != nil {
		return err
	}
	report, err := workflows.ResumeRun.Call(ctx, app.Client(), workflows.RunRef{ID: c.ID})
	if err != nil {
		return err
	}
	if report.Status.Finished() {
		app.Printf("%s has ended: %s", c.ID, report.Status)
		return nil
	}
	return app.followToRest(ctx, c.ID, report.Events+1)
}

type workflowCancel struct {
	ID     string `arg:"" name:"run-id"`
	Reason string `placeholder:"TEXT" help:"Why, for the log and the card."`
}

func (c workflowCancel) Run(ctx context.Context, app *App) error {
	if err := app.refuseInWorkflow("workflow cancel"); err != nil {
		return err
	}
	report, err := workflows.CancelRun.Call(ctx, app.Client(), workflows.RunCancellation{ID: c.ID, Reason: c.Reason, By: workflow.ByShell})
	if err == nil && !report.Status.Finished() {
		report, err = app.followRun(ctx, c.ID, 1, func(int, workflow.Event) {}, func(r workflow.Report) bool { return r.Status.Finished() })
	}
	if err != nil {
		return err
	}
	app.Printf("%s has ended: %s", c.ID, report.Status)
	if report.Error != nil {
		app.Warnf("%s: %v", report.FailedNode, report.Error)
	}
	return nil
}
