package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

func (r *runner) list(_ context.Context, filter Filter) ([]Schedule, error) {
	found := []Schedule{}
	err := r.DB.View(func(tx *store.Tx) error {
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
				row := r.present(task)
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

func (r *runner) add(ctx context.Context, in Draft) (_ Schedule, err error) {
	task := schedule.Task{Name: in.Name, Prompt: in.Prompt, Times: in.Times}
	if in.Prompt == "" {
		task.Rule, task.Prompt, err = when.Parse(in.When, r.Tasks.Now())
	} else {
		task.Rule, err = when.ParseRule(in.When, r.Tasks.Now())
	}
	if err != nil {
		return Schedule{}, scheduleError(err)
	}
	if err := r.setTarget(ctx, &task, in); err != nil {
		return Schedule{}, err
	}
	if task.Target.Dir, err = r.dirFor(task.Target); err != nil {
		return Schedule{}, err
	}
	return r.change(func(tx *store.Tx) (schedule.Task, error) { return r.Tasks.Add(tx, task) })
}

// setTarget decides where a task runs: what the request leaves out is taken from the caller's session.
func (r *runner) setTarget(ctx context.Context, task *schedule.Task, in Draft) error {
	var home schedule.Target
	info, err := in.Find(r.Sessions)
	if err == nil {
		err = r.DB.View(func(tx *store.Tx) error {
			place, _, err := topic.PlaceOf(tx, info.ID)
			home = topic.TargetAt(place)
			return err
		})
	}
	if err != nil && in.Chat == "" {
		return api.Fail(http.StatusBadRequest, "no_chat", fmt.Errorf("%w, or say where the task runs with --chat-id", err))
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
		return r.verify(ctx, target)
	}
	if asker := cmp.Or(info.Asked.Sender, info.Owner); !asker.Bot {
		task.Owner = asker
	}
	return nil
}

func (r *runner) edit(_ context.Context, in Change) (Schedule, error) {
	dir, found := r.Home.FindDir(in.Dir, r.Home.UserDir())
	if dir != "" && !found {
		return Schedule{}, texts.NoSuchDirectory.With(dir)
	}
	return r.change(func(tx *store.Tx) (_ schedule.Task, err error) {
		change := schedule.Change{Name: in.Name, Prompt: in.Prompt, Dir: dir}
		if in.When != "" {
			if change.Rule, err = when.ParseRule(in.When, r.Tasks.Now()); err != nil {
				return schedule.Task{}, err
			}
		}
		return r.Tasks.Edit(tx, in.ID, change)
	})
}

func (r *runner) byID(act func(*store.Tx, string) (schedule.Task, error)) func(context.Context, Ref) (Schedule, error) {
	return func(_ context.Context, ref Ref) (Schedule, error) {
		return r.change(func(tx *store.Tx) (schedule.Task, error) { return act(tx, ref.ID) })
	}
}

func (r *runner) change(act func(*store.Tx) (schedule.Task, error)) (Schedule, error) {
	var task schedule.Task
	err := r.DB.Update(func(tx *store.Tx) (err error) {
		task, err = act(tx)
		return err
	})
	if err != nil {
		return Schedule{}, scheduleError(err)
	}
	return r.present(task), nil
}

func (r *runner) present(task schedule.Task) Schedule {
	bot, _ := r.Bots.Bot(task.Target.App)
	zone := r.Tasks.ZoneOf(task)
	words := task.Rule.Describe(zone)
	task.Zone = zone.String()
	return Schedule{
		Task: task, State: task.State(), Bot: cmp.Or(bot.Name, task.Target.App), When: words.En, WhenZh: words.Zh,
		Upcoming: r.Tasks.Upcoming(task), Summary: describe(r.Tasks, task, texts.En),
	}
}

func scheduleError(err error) error {
	if refusal, ok := errors.AsType[*when.Error](err); ok {
		return api.Fail(http.StatusBadRequest, string(refusal.Cause), err)
	}
	if _, ok := errors.AsType[schedule.NotFound](err); ok {
		return api.NotFound(err)
	}
	return err
}
