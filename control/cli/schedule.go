package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"botmux/lark/api"
	"botmux/lark/feature/schedules"
	"botmux/store/config"
	"botmux/workflow/schedule/when"
)

type scheduleCommand struct {
	Add     scheduleAdd     `cmd:"" help:"Add a task, such as: add \"every day at 9\" \"check the alerts\"."`
	List    scheduleList    `cmd:"" aliases:"ls" help:"List the tasks; inside a session, those of its chat."`
	Edit    scheduleEdit    `cmd:"" help:"Change a task."`
	Remove  scheduleRemove  `cmd:"" aliases:"rm,delete,del" help:"Delete a task."`
	Pause   schedulePause   `cmd:"" aliases:"disable" help:"Keep a task from running by itself."`
	Resume  scheduleResume  `cmd:"" aliases:"enable" help:"Let a paused task run again."`
	RunNow  scheduleRun     `cmd:"" name:"run" help:"Run a task now, even a paused one."`
	Preview schedulePreview `cmd:"" help:"Show how a phrase is understood. Needs no daemon."`
}

type scheduleAdd struct {
	inSession
	When      string   `arg:"" help:"A phrase in Chinese or English, a duration, a cron expression or an ISO time."`
	Words     []string `arg:"" optional:"" name:"prompt" help:"What the agent is to do."`
	Prompt    string   `placeholder:"TEXT" help:"The prompt, in place of the arguments."`
	Name      string   `placeholder:"NAME" help:"A name; by default the prompt's beginning."`
	Times     int      `help:"Delete the task after this many runs." placeholder:"N"`
	ChatID    string   `help:"The chat; by default the session's." placeholder:"oc_…"`
	RootMsgID string   `help:"The first message of the topic; by default the session's." placeholder:"om_…"`
	LarkAppID string   `help:"The bot, by app id or name; by default the session's, or else the first." placeholder:"BOT"`
	Workdir   string   `help:"Where a session that the task has to start works." placeholder:"DIR"`
	Deliver   string   `default:"origin" enum:"origin,local,new-topic" help:"new-topic opens a topic for each run. local is the same as origin."`
}

func (c scheduleAdd) Run(ctx context.Context, app *App) error {
	if c.Prompt != "" && len(c.Words) > 0 {
		return errors.New("the prompt is given twice; put the schedule in quotes, and the prompt after it or in --prompt")
	}
	dir, err := app.workDir(c.Workdir)
	if err != nil {
		return err
	}
	request := schedules.Draft{
		Caller: c.caller(app), When: c.When, Prompt: c.Prompt + strings.Join(c.Words, " "), Name: c.Name, Times: c.Times,
		Bot: c.LarkAppID, Chat: c.ChatID, Root: c.RootMsgID, Dir: dir, NewTopic: c.Deliver == "new-topic",
	}
	if len(c.Words) > 1 && !strings.Contains(c.When, " ") { // nothing was quoted, so only the grammar knows where the prompt begins
		request.When, request.Prompt = c.When+" "+request.Prompt, ""
	}
	return changeSchedule(ctx, app, "Scheduled", schedules.Add, request)
}

type scheduleList struct {
	ChatID string `help:"Only the tasks of this chat." placeholder:"oc_…"`
	All    bool   `help:"Inside a session, the tasks of every chat and bot."`
	JSON   bool   `help:"Print JSON."`
}

func (c scheduleList) Run(ctx context.Context, app *App) error {
	filter := schedules.Filter{Chat: c.ChatID}
	if !c.All {
		filter.Session = app.Home.Env["BOTMUX_SESSION_ID"]
	}
	tasks, err := schedules.List.Call(ctx, app.Client(), filter)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return app.PrintJSON(tasks)
	case len(tasks) == 0:
		app.Printf("No scheduled tasks.")
	}
	for _, task := range tasks {
		app.Printf("%s\n  Bot %s in %s", strings.Join(task.Summary, "\n  "), task.Bot, task.Target.Chat)
	}
	return nil
}

type taskID struct {
	ID string `arg:"" help:"The task's id, as list shows it."`
}

func (t taskID) ref() schedules.Ref { return schedules.Ref{ID: strings.Trim(t.ID, "[]")} }

type scheduleEdit struct {
	taskID
	When    string `placeholder:"PHRASE" help:"A new schedule, which counts from now."`
	Prompt  string `placeholder:"TEXT" help:"A new prompt."`
	Name    string `placeholder:"NAME" help:"A new name."`
	Workdir string `help:"A new directory." placeholder:"DIR"`
}

func (c scheduleEdit) Run(ctx context.Context, app *App) error {
	if c.When+c.Prompt+c.Name+c.Workdir == "" {
		return errors.New("nothing to change; give --when, --prompt, --name or --workdir")
	}
	dir, err := app.workDir(c.Workdir)
	if err != nil {
		return err
	}
	change := schedules.Change{ID: c.ref().ID, When: c.When, Prompt: c.Prompt, Name: c.Name, Dir: dir}
	return changeSchedule(ctx, app, "Changed", schedules.Edit, change)
}

type (
	scheduleRemove struct{ taskID }
	schedulePause  struct{ taskID }
	scheduleResume struct{ taskID }
	scheduleRun    struct{ taskID }
)

func (c scheduleRemove) Run(ctx context.Context, app *App) error {
	return changeSchedule(ctx, app, "Removed", schedules.Remove, c.ref())
}

func (c schedulePause) Run(ctx context.Context, app *App) error {
	return changeSchedule(ctx, app, "Paused", schedules.Pause, c.ref())
}

func (c scheduleResume) Run(ctx context.Context, app *App) error {
	return changeSchedule(ctx, app, "Resumed", schedules.Resume, c.ref())
}

func (c scheduleRun) Run(ctx context.Context, app *App) error {
	return changeSchedule(ctx, app, "Started", schedules.RunNow, c.ref())
}

func changeSchedule[In any](ctx context.Context, app *App, done string, route api.Route[In, schedules.Schedule], in In) error {
	if err := app.refuseInWorkflow("schedule"); err != nil {
		return err
	}
	task, err := route.Call(ctx, app.Client(), in)
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code != "" {
		return fmt.Errorf("%s: %w", refusal.Code, err) // for scripts
	} else if err != nil {
		return err
	}
	if string(route) == string(schedules.Remove) {
		task.Summary = task.Summary[:1] // it has no next run
	}
	app.Printf("%s %s", done, strings.Join(task.Summary, "\n  "))
	return nil
}

type schedulePreview struct {
	Phrase []string  `arg:"" help:"A schedule and its prompt, as after /schedule."`
	Now    time.Time `help:"Count from this time, in RFC 3339." placeholder:"TIME"`
	JSON   bool      `help:"Print JSON."`
}

func (c schedulePreview) Run(_ context.Context, app *App) error {
	settings, _, err := config.LoadSettings(app.Home)
	if err != nil {
		return err
	}
	if c.Now.IsZero() {
		c.Now = time.Now()
	}
	now := c.Now.In(settings.Zone)
	rule, prompt, err := when.Parse(strings.Join(c.Phrase, " "), now)
	if refusal, ok := errors.AsType[*when.Error](err); ok && c.JSON {
		return errors.Join(app.PrintJSON(map[string]when.Cause{"error": refusal.Cause}), err)
	} else if err != nil {
		return err
	}
	var next []string
	for _, run := range rule.Runs(rule.Next(now), 2) {
		next = append(next, run.Format(time.RFC3339))
	}
	if c.JSON {
		return app.PrintJSON(map[string]any{"kind": rule.Kind, "next": next, "prompt": prompt})
	}
	app.Printf("Rule: %s (%s, %s)\nNext: %s\nPrompt: %s", rule.Describe(settings.Zone).En, rule.Kind, settings.Zone, strings.Join(next, ", "), prompt)
	return nil
}
