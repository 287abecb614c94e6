package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/contacts"
	"botmux/lark/feature/schedules"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

func (d *daemon) wireSchedules() {
	runner := schedules.NewRunner(schedules.Config{
		DB: d.db, Home: d.Home, Bots: d.config, Client: d.bots.Client, Desk: d.desk, Outbox: d.outbox, Log: d.log,
	})
	d.schedules = schedule.New(schedule.Config{
		DB: d.db, Runner: runner, Ready: runner.Ready, Log: d.log,
		KeepZones: func() bool { return !d.config.Current().ZoneIsSet },
		Zone:      func() *time.Location { return d.config.Current().Zone },
		Changed:   func(id string) { d.events.Publish(control.ScheduleChanged, id) },
	})
	d.keep("schedules", d.schedules.Run)
	d.keep("scheduled sessions", runner.Run)
	d.table.Add(runner.Rows(d.schedules))

	api := scheduleAPI{d, runner}
	control.ListSchedules.Serve(d.api, api.list)
	control.AddSchedule.Serve(d.api, api.add)
	control.EditSchedule.Serve(d.api, api.edit)
	control.RemoveSchedule.Serve(d.api, api.byID(d.schedules.Remove))
	control.PauseSchedule.Serve(d.api, api.byID(d.schedules.Pause))
	control.ResumeSchedule.Serve(d.api, api.byID(d.schedules.Resume))
	control.RunSchedule.Serve(d.api, api.byID(d.schedules.RunNow))
}

type scheduleAPI struct {
	*daemon
	runner *schedules.Runner
}

func (a scheduleAPI) list(_ context.Context, filter control.ScheduleFilter) ([]control.Schedule, error) {
	found := []control.Schedule{}
	err := a.db.View(func(tx *store.Tx) error {
		place, _, err := topic.PlaceOf(tx, filter.Session)
		if err != nil {
			return err
		}
		if filter.Chat != "" {
			place.App, place.Chat = "", filter.Chat
		}
		all, err := schedule.List(tx)
		for _, task := range all {
			if at := task.Target; cmp.Or(place.App, at.App) == at.App && cmp.Or(place.Chat, at.Chat) == at.Chat {
				row := a.present(task)
				if err := contacts.Reachable(tx, at.App, at.Chat); err != nil && task.State() != schedule.Done {
					why := texts.Of(err)
					row.Blocked, row.BlockedZh, row.Summary = why.En, why.Zh, append(row.Summary, "⚠️ "+why.En)
				}
				found = append(found, row)
			}
		}
		return err
	})
	return found, err
}

func (a scheduleAPI) add(ctx context.Context, in control.NewSchedule) (_ control.Schedule, err error) {
	task := schedule.Task{Name: in.Name, Prompt: in.Prompt, Times: in.Times}
	if in.Prompt == "" {
		task.Rule, task.Prompt, err = when.Parse(in.When, a.schedules.Now())
	} else {
		task.Rule, err = when.ParseRule(in.When, a.schedules.Now())
	}
	if err != nil {
		return control.Schedule{}, scheduleError(err)
	}
	if err := a.aim(ctx, &task, in); err != nil {
		return control.Schedule{}, err
	}
	if task.Target.Dir, err = a.runner.DirFor(task.Target); err != nil {
		return control.Schedule{}, err
	}
	return a.change(func(tx *store.Tx) (schedule.Task, error) { return a.schedules.Add(tx, task) })
}

// aim sets a task's target: what the request names, and for the rest the caller's session as it stands now.
func (a scheduleAPI) aim(ctx context.Context, task *schedule.Task, in control.NewSchedule) error {
	var home schedule.Target
	info, err := in.Find(a.sessions)
	if err == nil {
		err = a.db.View(func(tx *store.Tx) error {
			place, _, err := topic.PlaceOf(tx, info.ID)
			home = schedules.TargetAt(place)
			return err
		})
	}
	if err != nil && in.Chat == "" {
		return control.Fail(http.StatusBadRequest, "no_chat", fmt.Errorf("%w, or say where the task runs with --chat-id", err))
	}
	target := schedule.Target{
		App: cmp.Or(in.Bot, home.App), Chat: cmp.Or(in.Chat, home.Chat), Root: in.Root,
		Dir: cmp.Or(in.Dir, info.Dir), NewTopic: in.NewTopic,
	}
	if target.Chat == home.Chat {
		target.Root = cmp.Or(target.Root, home.Root)
	} else {
		task.From = home
	}
	task.Target = target
	if target.App != home.App || target.Chat != home.Chat || target.Root != home.Root {
		return a.runner.Verify(ctx, target)
	}
	if asker := cmp.Or(info.Asked.Sender, info.Owner); !asker.Bot {
		task.Owner = asker
	}
	return nil
}

func (a scheduleAPI) edit(_ context.Context, in control.ScheduleChange) (control.Schedule, error) {
	dir, found := a.Home.FindDir(in.Dir, a.Home.UserDir())
	if dir != "" && !found {
		return control.Schedule{}, texts.NoSuchDirectory.With(dir)
	}
	return a.change(func(tx *store.Tx) (_ schedule.Task, err error) {
		change := schedule.Change{Name: in.Name, Prompt: in.Prompt, Dir: dir}
		if in.When != "" {
			if change.Rule, err = when.ParseRule(in.When, a.schedules.Now()); err != nil {
				return schedule.Task{}, err
			}
		}
		return a.schedules.Edit(tx, in.ID, change)
	})
}

func (a scheduleAPI) byID(act func(*store.Tx, string) (schedule.Task, error)) func(context.Context, control.ScheduleRef) (control.Schedule, error) {
	return func(_ context.Context, ref control.ScheduleRef) (control.Schedule, error) {
		return a.change(func(tx *store.Tx) (schedule.Task, error) { return act(tx, ref.ID) })
	}
}

func (a scheduleAPI) change(act func(*store.Tx) (schedule.Task, error)) (control.Schedule, error) {
	var task schedule.Task
	err := a.db.Update(func(tx *store.Tx) (err error) {
		task, err = act(tx)
		return err
	})
	if err != nil {
		return control.Schedule{}, scheduleError(err)
	}
	return a.present(task), nil
}

func (a scheduleAPI) present(task schedule.Task) control.Schedule {
	bot, _ := a.config.Bot(task.Target.App)
	zone := a.schedules.ZoneOf(task)
	words := task.Rule.Describe(zone)
	task.Zone = zone.String()
	return control.Schedule{
		Task: task, State: task.State(), Bot: cmp.Or(bot.Name, task.Target.App), When: words.En, WhenZh: words.Zh,
		Upcoming: a.schedules.Upcoming(task), Summary: schedules.Describe(a.schedules, task, texts.En),
	}
}

func scheduleError(err error) error {
	if refusal, ok := errors.AsType[*when.Error](err); ok {
		return control.Fail(http.StatusBadRequest, string(refusal.Cause), err)
	}
	if _, ok := errors.AsType[schedule.NotFound](err); ok {
		return control.NotFound(err)
	}
	return err
}
