// Package tasks is the chat's side of scheduled tasks: it takes a firing to its
// topic, and answers /schedule.
package tasks

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/compose"
	"botmux/lark/desk"
	"botmux/lark/errand"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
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
	Desk   *desk.Desk
	Outbox *outbox.Outbox
	// Dir returns where a new session at place would start, or "" if a person would choose.
	Dir func(tx *store.Tx, bot config.Bot, place outbox.Place) (string, error)
	Log *slog.Logger
}

// Runner implements [schedule.Runner].
type Runner struct {
	Config
	openings errand.List[opening]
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
	r.openings = errand.List[opening]{DB: config.DB, Bucket: openings, Do: r.open, Log: config.Log}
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
	if target.Dir == "" {
		if target.Dir, err = r.defaultDir(tx, bot, placeOf(target)); err != nil {
			return target, err
		}
	}
	if target.Dir = r.Home.Expand(target.Dir); !filepath.IsAbs(target.Dir) || !desk.IsDir(target.Dir) {
		return target, texts.NoSuchDirectory.With(target.Dir)
	}
	return target, nil
}

func (r *Runner) defaultDir(tx *store.Tx, bot config.Bot, place outbox.Place) (string, error) {
	if info, err := desk.SessionAt(tx, place); err != nil || info.ID != "" {
		return info.Dir, err
	}
	dir, err := r.Dir(tx, bot, place)
	return cmp.Or(dir, bot.WorkingDir), err
}

// Verify asks Feishu whether the bot can reach a target that someone typed. If Feishu cannot say, the target passes.
func (r *Runner) Verify(ctx context.Context, target schedule.Target) error {
	bot, err := r.bot(target.App)
	client, running := r.Client(bot.AppID)
	if err != nil || !running {
		return err
	}
	if _, err := client.Chat(ctx, target.Chat); err != nil && !lark.Retryable(err) {
		return texts.TaskChatUnreachable.With(bot.Name, target.Chat, err)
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
	case !desk.IsDir(task.Target.Dir):
		return texts.NoSuchDirectory.With(task.Target.Dir)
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
		title = compose.Title(task.Prompt)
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
	task := o.Task
	place, failure := r.announce(ctx, o)
	if ctx.Err() != nil || lark.Retryable(failure) {
		return errors.Join(ctx.Err(), failure)
	}
	if failure == nil {
		failure = r.DB.Update(func(tx *store.Tx) error { return errors.Join(openings.Delete(tx, key), r.deliver(tx, task, place)) })
	}
	if failure == nil {
		return nil
	}
	r.Log.Warn("a scheduled task could not start its session", "task", task.ID, "error", failure)
	return r.DB.Update(func(tx *store.Tx) error {
		_ = r.Tell(tx, task, texts.TaskFailed.With(task.Name, task.ID, texts.Of(failure))) // its chat may be the very cause
		return errors.Join(openings.Delete(tx, key), schedule.NoteFailure(tx, task.ID, failure))
	})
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
	info, err := desk.SessionAt(tx, place)
	if err == nil && info.ID == "" {
		info, err = r.Desk.Open(tx, place, desk.SpecFor(input(task), task.Target.Dir))
	}
	if err != nil {
		return err
	}
	return r.Desk.Sessions.Submit(tx, info.ID, input(task))
}
