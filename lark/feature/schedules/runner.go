package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

// runner implements [schedule.Runner].
type runner struct {
	command.Env
	openings supervise.Queue[opening]
}

func placeOf(target schedule.Target) outbox.Place {
	return outbox.Place{App: target.App, Chat: target.Chat, Root: target.Root}
}

// An opening is a due task that has no session or no topic yet. That takes calls to Feishu, and so waits in a queue:
// its topic may be gone, and a new one has no id before it is posted.
type opening struct {
	Task schedule.Task `json:"task"`
	UUID string        `json:"uuid"`
}

const openings = store.Bucket[opening]("schedules-openings") // by task

// dirFor returns the directory of a new task: the one that its target names, or else the one
// in which its place works. It asks a machine, so it comes before the transaction.
func (r *runner) dirFor(ctx context.Context, target schedule.Target, within reach) (string, error) {
	finder, err := r.finderAt(target)
	if err != nil {
		return "", err
	}
	if target.App = finder.Bot.AppID; target.Dir != "" {
		return within.find(ctx, finder, target.Dir)
	}
	dir, err := r.Topics.DirAt(finder.Bot, placeOf(target))
	switch {
	case err != nil:
		return "", err
	case dir == "":
		return finder.Default(ctx)
	}
	return finder.Assume(ctx, workdir.Spell(dir))
}

func (r *runner) finderAt(target schedule.Target) (workdir.Finder, error) {
	bot, err := r.FindBot(target.App)
	if err != nil {
		return workdir.Finder{}, err
	}
	target.App = bot.AppID
	return r.FinderAt(bot, placeOf(target))
}

// Ready implements [schedule.Runner]. It refuses a task that would have to start a session in a directory that is gone.
// It asks no host, for which every other task would wait: readyAfar does.
func (r *runner) Ready(task schedule.Task) error {
	return r.checkStart(task, func(dir string) bool { return workdir.Host(dir) == "" && !config.IsDir(dir) })
}

// readyAfar lets a task through whose host is away. Its prompt waits in its session.
func (r *runner) readyAfar(ctx context.Context, task schedule.Task) error {
	return r.checkStart(task, func(dir string) bool { return workdir.Host(dir) != "" && workdir.Gone(ctx, r.Hosts, dir) })
}

func (r *runner) checkStart(task schedule.Task, gone func(dir string) bool) error {
	dir, joins := task.Target.Dir, false
	err := r.DB.View(func(tx *store.Tx) (err error) {
		if place := placeOf(task.Target); r.modeFor(tx, task.Target) != config.ReplyNewTopic {
			_, joins, err = topic.Find(tx, place.App, place.Anchor())
			dir = cmp.Or(topic.Chosen(tx, place), dir)
		}
		return err
	})
	if err == nil && !joins && gone(dir) {
		return texts.NoSuchDirectory.With(dir)
	}
	return err
}

// modeFor returns the reply mode that decides where a task runs. It is empty for one that belongs to a topic or a DM.
func (r *runner) modeFor(tx *store.Tx, target schedule.Target) config.ReplyMode {
	switch {
	case target.NewTopic:
		return config.ReplyNewTopic
	case target.Root != "" || contacts.IsDirect(tx, target.App, target.Chat):
		return ""
	}
	bot, _ := r.Bots.Bot(target.App)
	return topic.ModeOf(tx, bot, target.Chat, false)
}

// verify asks Feishu whether the bot can reach a target that someone typed. If Feishu cannot say, the target passes.
func (r *runner) verify(ctx context.Context, target schedule.Target) error {
	bot, err := r.FindBot(target.App)
	client, running := r.Apps.Client(bot.AppID)
	if err != nil || !running {
		return err
	}
	if _, err := client.Chat(ctx, target.Chat); err != nil && !lark.Retryable(err) {
		return taskChatUnreachable.With(bot.Name, target.Chat, lark.Explain(err))
	}
	if target.Root == "" {
		return nil
	}
	if root, err := client.Get(ctx, target.Root); err == nil && root.Chat != target.Chat || err != nil && !lark.Retryable(err) {
		return texts.TaskBadRoot.With(target.Root)
	}
	return nil
}

// Tell implements [schedule.Runner].
func (r *runner) Tell(tx *store.Tx, task schedule.Task, notice texts.Text) error {
	if _, err := r.FindBot(task.Target.App); err != nil {
		return err
	}
	return errors.Join(r.Outbox.Say(tx, placeOf(task.Target), notice), r.tellMaker(tx, task, notice))
}

func (r *runner) tellMaker(tx *store.Tx, task schedule.Task, notice texts.Text) error {
	if _, configured := r.Bots.Bot(task.From.App); !configured || task.From.Chat == task.Target.Chat {
		return nil
	}
	return r.Outbox.Say(tx, placeOf(task.From), notice)
}

// Fire implements [schedule.Runner].
func (r *runner) Fire(tx *store.Tx, task schedule.Task) error {
	bot, err := r.FindBot(task.Target.App)
	if err != nil {
		return err
	}
	if err := contacts.Reachable(tx, bot.AppID, task.Target.Chat); err != nil {
		return err
	}
	if waitsForLimit(tx, task) {
		return schedule.ErrWaiting
	}
	if err := r.tellMaker(tx, task, taskFiringElsewhere.With(task.Name, task.ID)); err != nil {
		return err
	}
	place := placeOf(task.Target)
	_, found, err := topic.Find(tx, place.App, place.Anchor())
	switch mode := r.modeFor(tx, task.Target); {
	case err != nil:
		return err
	case found && mode != config.ReplyNewTopic && mode != config.ReplyShared: // these need the announcement's id
		notice := outbox.Message{Text: announcement(task).In(bot.Lang), Tag: task.ID}
		return errors.Join(r.Outbox.Post(tx, place, notice), r.Topics.Enter(tx, place, task.Target.Dir, input(task)))
	case openings.Has(tx, task.ID): // so that an outage ends in one run, and not in a burst
		return taskStillOpening
	}
	return r.openings.Add(tx, task.ID, opening{task, uuid.NewString()})
}

// noteLost reports a run whose topic turned out to be deleted, which closed its session.
// The run may have begun, so it is not repeated.
func (r *runner) noteLost(_ context.Context, key string, lost outbox.Loss) error {
	id := lost.Tag
	return r.DB.Update(func(tx *store.Tx) error {
		task, _ := schedule.Get(tx, id) // its last run may have removed it
		notice := texts.TaskFailed.With(cmp.Or(task.Name, id), id, taskTopicGone)
		return errors.Join(r.Outbox.Lost.Bucket.Delete(tx, key), schedule.NoteFailure(tx, id, taskTopicGone),
			r.Outbox.Say(tx, outbox.Place{App: lost.Place.App, Chat: lost.Place.Chat}, notice))
	})
}

func announcement(task schedule.Task) texts.Text { return taskFiring.With(task.Name, task.ID) }

func input(task schedule.Task) session.Input {
	title := task.Name
	if !task.Named() {
		title = topic.Title(task.Prompt)
	}
	return session.Input{
		Origin: bridge.Origin{Title: title, Sender: task.Owner, Guest: task.Guest, Task: task.ID},
		Via:    session.ViaSchedule,
		// One without an owner was added on this machine. Any other has the trust that its owner has now.
		Vouched: task.Owner.ID == "",
		Text:    task.Prompt,
		Context: fmt.Sprintf(`<scheduled_task id="%s" name="%s" hint="This task is due now. Do it; do not schedule it again." />`,
			html.EscapeString(task.ID), html.EscapeString(task.Name)),
	}
}

// open announces a run, and gives its prompt to a session where the announcement landed.
func (r *runner) open(ctx context.Context, key string, o opening) error {
	task, was := o.Task, o.Task.Target
	task.Target.NewTopic = was.NewTopic || r.beingChosen(placeOf(was))
	bot, _ := r.Bots.Bot(was.App)
	failure := cmp.Or(r.Ready(task), r.readyAfar(ctx, task))
	if failure == nil {
		announced := outbox.Message{Text: announcement(task).In(bot.Lang), UUID: o.UUID}
		opening := topic.Opening{Place: placeOf(was), NewTopic: task.Target.NewTopic, Announcement: announced, Dir: was.Dir, Input: input(task)}
		failure = r.Topics.Open(ctx, opening, func(tx *store.Tx, place outbox.Place) (err error) {
			if was.Root != "" && was.Root != place.Root && !task.Target.NewTopic { // its topic is gone
				err = schedule.Move(tx, was, topic.TargetAt(place))
			}
			return errors.Join(err, openings.Delete(tx, key), lastOpened.Put(tx, task.ID, place))
		})
	}
	if failure == nil || ctx.Err() != nil || lark.Retryable(failure) {
		return errors.Join(ctx.Err(), failure)
	}
	r.Log.Warn("a scheduled task could not start its session", "task", task.ID, "error", failure)
	failure = lark.Explain(failure)
	return r.DB.Update(func(tx *store.Tx) error {
		_ = r.Tell(tx, task, texts.TaskFailed.With(task.Name, task.ID, texts.Of(failure))) // its chat may be the very cause
		return errors.Join(openings.Delete(tx, key), schedule.NoteFailure(tx, task.ID, failure))
	})
}

// beingChosen reports whether messages at place wait for a person to pick their project. A session
// that a task opened there would make the choice for them, so that run gets a topic of its own.
func (r *runner) beingChosen(place outbox.Place) (waiting bool) {
	// It fails only once the store is closed.
	waiting, _ = store.Read(r.DB, func(tx *store.Tx) (bool, error) { return topic.HasHeld(tx, place), nil })
	return waiting
}
