package workflows

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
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

func sender(call *command.Call) workflow.Person {
	return workflow.Person{ID: call.Sender.ID, Name: call.Sender.Name}
}

func (w *workflows) start(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	words, err := splitWords(call.Args)
	if err != nil {
		return reply, err
	}
	if len(words) == 0 {
		return reply, workflowUsage.With("/workflow run", workflowRunUsage)
	}
	request := run.Request{By: sender(call), Chat: workflow.Chat{App: call.Place.App, ID: call.Place.Chat, Root: call.Place.Shown().Root}}
	if request.Definition, err = w.library.Find(words[0]); err != nil {
		return reply, err
	}
	for _, word := range words[1:] {
		arg, err := workflow.ParseArgument(word, false)
		if err != nil {
			return reply, err
		}
		request.Arguments = append(request.Arguments, arg)
	}
	if request.Dir, err = w.dirAt(ctx, call); err != nil {
		return reply, err
	}
	// The message names the run, so that a command that is handled again after a crash starts no second one.
	request.ID = run.NewID(request.Definition, call.Message.Created, call.Place.App+call.Message.ID)
	if _, err = w.engine.Start(ctx, request); err != nil && !errors.Is(err, texts.WorkflowRunExists) {
		return reply, err
	}
	if warnings := request.Definition.Warnings; len(warnings) > 0 {
		reply = workflowWarnings.With(warnings[:min(len(warnings), maxListed)])
	}
	return reply, nil
}

// dirAt returns where a run that is started in a topic works, or "" for its bot's directory.
func (w *workflows) dirAt(ctx context.Context, call *command.Call) (string, error) {
	dir, err := w.Topics.DirAt(call.Bot, call.Place)
	if dir != "" || err != nil {
		return dir, err
	}
	finder, err := w.FinderAt(call.Bot, call.Place)
	if err != nil || finder.At.Host == call.Bot.Host {
		return "", err
	}
	return finder.Default(ctx)
}

// ownRun refuses a run of another chat or bot.
func (w *workflows) ownRun(call *command.Call, id string) (workflow.Report, error) {
	report, err := w.engine.Archive.Report(id)
	if err == nil && !belongs(report.Summary, call) {
		err = workflowOtherChat
	}
	return report, err
}

func belongs(run workflow.Summary, call *command.Call) bool {
	return run.Chat.App == call.Bot.AppID && run.Chat.ID == call.Place.Chat
}

func (w *workflows) cancel(ctx context.Context, call *command.Call) (texts.Text, error) {
	id := strings.TrimSpace(call.Args + call.Action.Args[argRun])
	if id == "" {
		return texts.Text{}, workflowUsage.With("/workflow cancel", workflowCancelUsage)
	}
	report, err := w.ownRun(call, id)
	if err != nil {
		return texts.Text{}, err
	}
	if report.Status.Finished() {
		return workflowAlreadyOver.With(statusText(report.Status)), nil
	}
	_, err = w.engine.Cancel(ctx, id, sender(call), "")
	return workflowCancelling, err
}

func (w *workflows) decide(ctx context.Context, call *command.Call) (texts.Text, error) {
	id := call.Action.Args[argRun]
	if _, err := w.ownRun(call, id); err != nil {
		return texts.Text{}, err
	}
	verdict := workflow.Verdict{
		Gate: call.Action.Args[argGate], Approve: call.Action.Name == actionApprove, By: sender(call),
		Comment: strings.TrimSpace(strings.Join(call.Click.Form[card.FieldComment], "")),
	}
	_, err := w.engine.Decide(ctx, id, verdict)
	if verdict.Approve {
		return workflowApproved, err
	}
	return workflowRejected, err
}

func (w *workflows) list(_ context.Context, call *command.Call) (texts.Text, error) {
	lines := []texts.Text{workflowListTitle}
	entries := w.library.List()
	for _, entry := range entries[:min(len(entries), maxListed)] {
		if entry.Error != "" {
			lines = append(lines, workflowListInvalid.With(entry.Name))
		} else {
			about := entry.Described()
			description := texts.Text{Zh: card.Line(about.Zh, maxDescription), En: card.Line(about.En, maxDescription)}
			lines = append(lines, workflowListEntry.With(usage(entry), description))
		}
	}
	if len(entries) > maxListed {
		lines = append(lines, texts.AndMore.With(len(entries)-maxListed))
	}
	runs, err := w.engine.Archive.List(run.Filter{})
	title := []texts.Text{workflowListRuns}
	for _, r := range runs {
		if belongs(r, call) {
			lines, title = append(lines, title...), nil
			lines = append(lines, workflowListEntry.With(r.ID, workflowProgress.With(statusText(r.Status), r.Done, r.Total)))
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
