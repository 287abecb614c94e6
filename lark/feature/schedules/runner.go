// Package schedules is the chat's side of scheduled tasks: it takes a firing to its
// topic, and answers /schedule.
package schedules

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"strings"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

// Config is what a Runner works with.
type Config struct {
	DB     *store.DB
	Home   config.Home
	Bots   *config.Live
	Client func(app string) (*lark.Client, bool)
	Desk   *topic.Desk
	Outbox *outbox.Outbox
	Log    *slog.Logger
}

// Runner implements [schedule.Runner].
type Runner struct {
	Config
	openings supervise.Queue[opening]
}

// An opening is a firing that found no session. Where it gets one depends on
// what Feishu says: the topic may be gone, and a new one has no id before it is posted.
type opening struct {
	Task schedule.Task `json:"task"`
	UUID string        `json:"uuid"`
}

const openings = store.Bucket[opening]("schedules-openings") // by task

// NewRunner returns a Runner. Firings that need a new session wait for Run.
func NewRunner(config Config) *Runner {
	r := &Runner{Config: config}
	r.openings = supervise.Queue[opening]{DB: config.DB, Bucket: openings, Do: r.open, Log: config.Log}
	return r
}

// Run opens sessions for firings until ctx ends.
func (r *Runner) Run(ctx context.Context) error { return r.openings.Run(ctx) }

// TargetAt returns the target of a task that runs at place.
func TargetAt(place outbox.Place) schedule.Target {
	return schedule.Target{App: place.App, Chat: place.Chat, Root: place.Root}
}

func placeOf(target schedule.Target) outbox.Place {
	return outbox.Place{App: target.App, Chat: target.Chat, Root: target.Root}
}

func (r *Runner) bot(ref string) (config.Bot, error) {
	all := r.Bots.Current()
	if ref == "" && len(all.Bots) > 0 {
		return all.Bots[0], nil
	}
	bot, found := all.Find(ref)
	if !found {
		return bot, texts.NoSuchBot.With(ref)
	}
	return bot, nil
}

// Check implements [schedule.Runner].
func (r *Runner) Check(tx *store.Tx, target schedule.Target) (schedule.Target, error) {
	bot, err := r.bot(target.App)
	switch {
	case err != nil:
		return target, err
	case !strings.HasPrefix(target.Chat, "oc_"):
		return target, texts.TaskBadChat.With(target.Chat)
	case target.Root != "" && !strings.HasPrefix(target.Root, "om_"):
		return target, texts.TaskBadRoot.With(target.Root)
	}
	target.App = bot.AppID
	return target, contacts.Reachable(tx, bot.AppID, target.Chat)
}

// DirFor returns the directory of a new task: the one that its target names, or else the one
// in which its place works. It looks at the disk, so it comes before the transaction.
func (r *Runner) DirFor(target schedule.Target) (string, error) {
	bot, err := r.bot(target.App)
	if err != nil {
		return "", err
	}
	if target.App = bot.AppID; target.Dir == "" {
		if target.Dir, err = r.Desk.DirAt(r.DB, bot, placeOf(target)); err != nil {
			return "", err
		}
	}
	dir, found := r.Home.FindDir(cmp.Or(target.Dir, bot.WorkingDir), bot.WorkingDirs...)
	if !found {
		return "", texts.NoSuchDirectory.With(dir)
	}
	return dir, nil
}

// Ready is the scheduler's: it refuses a task that would have to start a session in a directory that is gone.
func (r *Runner) Ready(task schedule.Task) error {
	dir, joins := task.Target.Dir, false
	err := r.DB.View(func(tx *store.Tx) (err error) {
		if place := placeOf(task.Target); !task.Target.NewTopic {
			_, joins, err = topic.Find(tx, place.App, place.Anchor())
			dir = cmp.Or(r.Desk.Chosen(tx, place), dir)
		}
		return err
	})
	if err == nil && !joins && !config.IsDir(dir) {
		return texts.NoSuchDirectory.With(dir)
	}
	return err
}

// Verify asks Feishu whether the bot can reach a target that someone typed. If Feishu cannot say, the target passes.
func (r *Runner) Verify(ctx context.Context, target schedule.Target) error {
	bot, err := r.bot(target.App)
	client, running := r.Client(bot.AppID)
	if err != nil || !running {
		return err
	}
	if _, err := client.Chat(ctx, target.Chat); err != nil && !lark.Retryable(err) {
		return texts.TaskChatUnreachable.With(bot.Name, target.Chat, lark.Explain(err))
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
func (r *Runner) Tell(tx *store.Tx, task schedule.Task, notice texts.Text) error {
	if _, err := r.bot(task.Target.App); err != nil {
		return err
	}
	return errors.Join(r.Outbox.Say(tx, placeOf(task.Target), notice), r.tellMaker(tx, task, notice))
}

func (r *Runner) tellMaker(tx *store.Tx, task schedule.Task, notice texts.Text) error {
	if _, configured := r.Bots.Bot(task.From.App); !configured || task.From.Chat == task.Target.Chat {
		return nil
	}
	return r.Outbox.Say(tx, placeOf(task.From), notice)
}

// Fire implements [schedule.Runner].
func (r *Runner) Fire(tx *store.Tx, task schedule.Task) error {
	bot, err := r.bot(task.Target.App)
	if err != nil {
		return err
	}
	if err := contacts.Reachable(tx, bot.AppID, task.Target.Chat); err != nil {
		return err
	}
	if err := r.tellMaker(tx, task, texts.TaskFiringElsewhere.With(task.Name, task.ID)); err != nil {
		return err
	}
	place := placeOf(task.Target)
	id, found, err := topic.Find(tx, place.App, place.Anchor())
	switch {
	case err != nil:
		return err
	case found && !task.Target.NewTopic:
		notice := outbox.Message{Text: announcement(task).In(bot.Lang), UUID: firingMark + task.ID + "-" + rand.Text()}
		return errors.Join(r.Outbox.Post(tx, place, notice), r.Desk.Sessions.Submit(tx, id, input(task)))
	case openings.Has(tx, task.ID): // so that an outage ends in one run, and not in a burst
		return texts.TaskStillOpening
	}
	return r.openings.Add(tx, task.ID, opening{task, uuid.NewString()})
}

// firingMark and the task's id begin the uuid of an announcement whose prompt is already in a session.
const firingMark = "task-"

// NoteLost is for the outbox's Lost. A firing that finds its topic gone ends with
// the session there. It may have begun, so the chat is told and it is not repeated.
func NoteLost(tx *store.Tx, out *outbox.Outbox, place outbox.Place, message outbox.Message) error {
	rest, isFiring := strings.CutPrefix(message.UUID, firingMark)
	if !isFiring {
		return nil
	}
	id, _, _ := strings.Cut(rest, "-")
	task, _ := schedule.Get(tx, id) // its last run may have removed it
	notice := texts.TaskFailed.With(cmp.Or(task.Name, id), id, texts.TaskTopicGone)
	return errors.Join(schedule.NoteFailure(tx, id, texts.TaskTopicGone), out.Say(tx, outbox.Place{App: place.App, Chat: place.Chat}, notice))
}

func announcement(task schedule.Task) texts.Text { return texts.TaskFiring.With(task.Name, task.ID) }

func input(task schedule.Task) session.Input {
	title := task.Name
	if !task.Named() {
		title = topic.Title(task.Prompt)
	}
	return session.Input{
		Origin: bridge.Origin{Title: title, Sender: task.Owner},
		Text:   task.Prompt,
		Context: fmt.Sprintf(`<scheduled_task id="%s" name="%s" hint="This task is due now. Do it; do not schedule it again." />`,
			html.EscapeString(task.ID), html.EscapeString(task.Name)),
	}
}

// open announces a firing, and hands it to a session where the announcement landed.
func (r *Runner) open(ctx context.Context, key string, o opening) error {
	o.Task.Target.NewTopic = o.Task.Target.NewTopic || r.beingChosen(placeOf(o.Task.Target))
	task := o.Task
	var place outbox.Place
	failure := r.Ready(task)
	if failure == nil {
		if place, failure = r.announce(ctx, o); ctx.Err() != nil || lark.Retryable(failure) {
			return errors.Join(ctx.Err(), failure)
		}
	}
	if failure == nil {
		failure = r.DB.Update(func(tx *store.Tx) error { return errors.Join(openings.Delete(tx, key), r.deliver(tx, task, place)) })
	}
	if failure == nil {
		return nil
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
func (r *Runner) beingChosen(place outbox.Place) (waiting bool) {
	_ = r.DB.View(func(tx *store.Tx) error { // it fails only once the store is closed
		waiting = r.Desk.Picker != nil && r.Desk.Picker.Holds(tx, place) && r.Desk.Chosen(tx, place) == ""
		return nil
	})
	return waiting
}

func (r *Runner) announce(ctx context.Context, o opening) (outbox.Place, error) {
	target := o.Task.Target
	place := placeOf(target)
	bot, err := r.bot(target.App)
	client, running := r.Client(target.App)
	if !running {
		return place, cmp.Or[error](err, texts.NoSuchBot.With(target.App))
	}
	message := outbox.Message{Text: announcement(o.Task).In(bot.Lang), UUID: o.UUID}
	opensTopic := target.NewTopic
	if place.Root != "" && !opensTopic {
		_, err := r.Outbox.Send(ctx, place, message)
		if opensTopic = errors.Is(err, outbox.ErrGone); !opensTopic {
			return place, err
		}
		message.UUID += "+"
	}
	if place.Root = ""; !opensTopic {
		chat, err := client.Chat(ctx, place.Chat)
		if err != nil {
			return place, err
		}
		opensTopic = chat.Topics || chat.Direct && bot.P2PMode != config.P2PChat
	}
	receipt, err := r.Outbox.Send(ctx, place, message)
	if opensTopic {
		place.Root, place.Thread = receipt.MessageID, receipt.ThreadID
	}
	return place, err
}

func (r *Runner) deliver(tx *store.Tx, task schedule.Task, place outbox.Place) error {
	if was := task.Target; was.Root != "" && was.Root != place.Root && !was.NewTopic {
		if err := schedule.Move(tx, was, TargetAt(place)); err != nil {
			return err
		}
	}
	info, err := topic.SessionAt(tx, place)
	switch {
	case err != nil || info.ID != "":
	case r.Desk.Chosen(tx, place) != "": // a person's /repo has the last word on where the topic works
		return r.Desk.Picker.Hold(tx, place, input(task))
	default:
		info, err = r.Desk.Open(tx, place, topic.SpecFor(input(task), task.Target.Dir))
	}
	if err != nil {
		return err
	}
	return r.Desk.Sessions.Submit(tx, info.ID, input(task))
}
