// Package workflows is the chat side of workflows: the /workflow commands, a run's
// cards and their buttons, and the effects of its executors.
package workflows

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/workflow"
	"botmux/workflow/run"
)

// The buttons of a run's cards, and their arguments.
const (
	actionApprove = "workflow_approve"
	actionReject  = "workflow_reject"
	actionCancel  = "workflow_cancel"
	argRun        = "run"
	argGate       = "gate"
)

const (
	maxListed      = 30
	maxDescription = 200
)

// Commands lets operators start, watch and steer runs.
type Commands struct {
	Engine  *run.Engine
	Library run.Library
	// Dir is where a session at the call's place works, or would; "" if nobody has chosen.
	Dir func(*command.Call) (string, error)
}

// Rows are the commands and buttons of workflows.
func (c Commands) Rows() command.Rows {
	return command.Rows{
		Commands: []command.Command{
			{Name: "/workflow run", Usage: texts.WorkflowRunUsage, Help: texts.WorkflowRunHelp, Right: route.Operate, Multiline: true, Run: c.start},
			{Name: "/workflow cancel", Usage: texts.WorkflowCancelUsage, Help: texts.WorkflowCancelHelp, Right: route.Operate, Run: c.cancel},
			{Name: "/workflow list", Aliases: []string{"/workflow ls", "/workflow"}, Help: texts.WorkflowListHelp, Right: route.Operate, Run: c.list},
		},
		Buttons: []command.Button{
			{Name: actionApprove, Right: route.Operate, Run: c.decide},
			{Name: actionReject, Right: route.Operate, Run: c.decide},
			{Name: actionCancel, Right: route.Operate, Run: c.cancel},
		},
	}
}

func sender(call *command.Call) workflow.Person {
	return workflow.Person{ID: call.Sender.ID, Name: call.Sender.Name}
}

func (c Commands) start(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	words, err := splitWords(call.Args)
	if err != nil {
		return reply, err
	}
	if len(words) == 0 {
		return reply, texts.WorkflowUsage.With("/workflow run", texts.WorkflowRunUsage)
	}
	request := run.Request{By: sender(call), Chat: workflow.Chat{App: call.Place.App, ID: call.Place.Chat, Root: call.Place.Root}}
	if request.Definition, err = c.Library.Find(words[0]); err != nil {
		return reply, err
	}
	for _, word := range words[1:] {
		arg, err := workflow.ParseArgument(word, false)
		if err != nil {
			return reply, err
		}
		request.Arguments = append(request.Arguments, arg)
	}
	if request.Dir, err = c.Dir(call); err != nil {
		return reply, err
	}
	// The message names the run, so that a command that is handled again after a crash starts no second one.
	request.ID = run.NewID(request.Definition, call.Message.Created, call.Place.App+call.Message.ID)
	if _, err = c.Engine.Start(ctx, request); err != nil && !errors.Is(err, texts.WorkflowRunExists) {
		return reply, err
	}
	if warnings := request.Definition.Warnings; len(warnings) > 0 {
		reply = texts.WorkflowWarnings.With(warnings[:min(len(warnings), maxListed)])
	}
	return reply, nil
}

// ownRun refuses a run of another chat or bot.
func (c Commands) ownRun(call *command.Call, id string) (workflow.Report, error) {
	report, err := c.Engine.Archive.Report(id)
	if err == nil && !belongs(report.Summary, call) {
		err = texts.WorkflowOtherChat
	}
	return report, err
}

func belongs(run workflow.Summary, call *command.Call) bool {
	return run.Chat.App == call.Bot.AppID && run.Chat.ID == call.Place.Chat
}

func (c Commands) cancel(ctx context.Context, call *command.Call) (texts.Text, error) {
	id := strings.TrimSpace(call.Args + call.Action.Args[argRun])
	if id == "" {
		return texts.Text{}, texts.WorkflowUsage.With("/workflow cancel", texts.WorkflowCancelUsage)
	}
	report, err := c.ownRun(call, id)
	if err != nil {
		return texts.Text{}, err
	}
	if report.Status.Finished() {
		return texts.WorkflowAlreadyOver.With(statusText(report.Status)), nil
	}
	_, err = c.Engine.Cancel(ctx, id, sender(call), "")
	return texts.WorkflowCancelling, err
}

func (c Commands) decide(ctx context.Context, call *command.Call) (texts.Text, error) {
	id := call.Action.Args[argRun]
	if _, err := c.ownRun(call, id); err != nil {
		return texts.Text{}, err
	}
	verdict := workflow.Verdict{
		Gate: call.Action.Args[argGate], Approve: call.Action.Name == actionApprove, By: sender(call),
		Comment: strings.TrimSpace(strings.Join(call.Click.Form[card.FieldComment], "")),
	}
	_, err := c.Engine.Decide(ctx, id, verdict)
	if verdict.Approve {
		return texts.WorkflowApproved, err
	}
	return texts.WorkflowRejected, err
}

func (c Commands) list(_ context.Context, call *command.Call) (texts.Text, error) {
	lines := []texts.Text{texts.WorkflowListTitle}
	entries := c.Library.List()
	for _, entry := range entries[:min(len(entries), maxListed)] {
		if entry.Error != "" {
			lines = append(lines, texts.WorkflowListInvalid.With(entry.Name))
		} else {
			about := entry.Described()
			description := texts.Text{Zh: card.Line(about.Zh, maxDescription), En: card.Line(about.En, maxDescription)}
			lines = append(lines, texts.WorkflowListEntry.With(usage(entry), description))
		}
	}
	if len(entries) > maxListed {
		lines = append(lines, texts.AndMore.With(len(entries)-maxListed))
	}
	runs, err := c.Engine.Archive.List(run.Filter{})
	title := []texts.Text{texts.WorkflowListRuns}
	for _, r := range runs {
		if belongs(r, call) {
			lines, title = append(lines, title...), nil
			lines = append(lines, texts.WorkflowListEntry.With(r.ID, texts.WorkflowProgress.With(statusText(r.Status), r.Done, r.Total)))
		}
	}
	return texts.WorkflowLines(lines), err
}

// usage is a workflow's name and parameters, with brackets around those that may be left out.
func usage(entry run.Entry) string {
	words := []string{entry.Name}
	for _, param := range entry.Params {
		format := "[%s=…]"
		if param.Required && param.Default == nil {
			format = "%s=…"
		}
		words = append(words, fmt.Sprintf(format, param.Name))
	}
	return strings.Join(words, " ")
}
