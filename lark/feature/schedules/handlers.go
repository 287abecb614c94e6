package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/topic"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

func (r *runner) list(ctx context.Context, filter Filter) ([]Schedule, error) {
	within, err := r.reachOf(ctx)
	if err != nil {
		return nil, err
	}
	found := []Schedule{}
	err = r.DB.View(func(tx *store.Tx) error {
		place, _, err := topic.PlaceOf(tx, filter.Session)
		if err != nil {
			return err
		}
		if filter.Chat != "" {
			place.App, place.Chat = "", filter.Chat
		}
		all, err := schedule.List(tx)
		for _, task := range all {
			if at := task.Target; within.covers(at) && cmp.Or(place.App, at.App) == at.App && cmp.Or(place.Chat, at.Chat) == at.Chat {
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
	within, err := r.reachOf(ctx)
	if err == nil {
		err = within.confine(&in)
	}
	if err == nil {
		err = r.setTarget(ctx, &task, in)
	}
	if err == nil {
		task.Target.Dir, err = r.dirFor(ctx, task.Target, within)
	}
	if err != nil {
		return Schedule{}, err
	}
	return r.change(func(tx *store.Tx) (schedule.Task, error) {
		if err := within.admit(tx, task); err != nil {
			return task, err
		}
		return r.Tasks.Add(tx, task)
	})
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
		Dir: in.Dir, NewTopic: in.NewTopic,
	}
	// A session's paths are on its machine, where a bot with another host may have no CLI.
	if bot, _ := r.FindBot(target.App); info.ID != "" && (bot.AppID == info.Bot || bot.Host == info.Host) {
		if target.Dir = cmp.Or(in.Dir, info.Dir); filepath.IsAbs(target.Dir) {
			target.Dir = workdir.Spell(workdir.Join(info.Host, target.Dir))
		}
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

// newDir reads a directory for a task: on the machine of its present one, unless it names another.
func (r *runner) newDir(ctx context.Context, within reach, in Change) (string, error) {
	if strings.TrimSpace(in.Dir) == "" {
		return "", nil
	}
	task, err := store.Read(r.DB, func(tx *store.Tx) (schedule.Task, error) { return within.get(tx, in.ID) })
	if err != nil {
		return "", scheduleError(err)
	}
	return within.find(ctx, workdir.Finder{Hosts: r.Hosts, At: host.Address{Host: workdir.Host(task.Target.Dir)}}, in.Dir)
}

func (r *runner) edit(ctx context.Context, in Change) (Schedule, error) {
	within, err := r.reachOf(ctx)
	if err != nil {
		return Schedule{}, err
	}
	dir, err := r.newDir(ctx, within, in)
	if err != nil {
		return Schedule{}, err
	}
	return r.change(func(tx *store.Tx) (task schedule.Task, err error) {
		if task, err = within.get(tx, in.ID); err != nil {
			return task, err
		}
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
	return func(ctx context.Context, ref Ref) (Schedule, error) {
		within, err := r.reachOf(ctx)
		if err != nil {
			return Schedule{}, err
		}
		return r.change(func(tx *store.Tx) (schedule.Task, error) {
			if task, err := within.get(tx, ref.ID); err != nil {
				return task, err
			}
			return act(tx, ref.ID)
		})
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
