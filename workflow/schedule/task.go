// Package schedule keeps tasks that run by themselves, and fires each when it is due.
package schedule

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/store"
	"botmux/workflow/schedule/when"
)

// Task is a prompt, when to send it and where.
type Task struct {
	ID     string        `json:"id"` // 8 hex digits
	Name   string        `json:"name"`
	Prompt string        `json:"prompt"`
	Rule   when.Rule     `json:"rule"`
	Target Target        `json:"target"`
	From   Target        `json:"from,omitzero"` // where it was made, if in another chat; that place hears of each run
	Owner  bridge.Sender `json:"owner,omitzero"`
	Guest  bool          `json:"guest,omitempty"` // a guest's workflow made it, so it runs as a guest's message does
	Times  int           `json:"times,omitempty"` // the task is removed after this many Runs; 0 is never
	Runs   int           `json:"runs,omitempty"`
	Paused bool          `json:"paused,omitempty"`

	Created time.Time `json:"created"`
	Next    time.Time `json:"next,omitzero"` // zero while paused, and once a one-off is over
	Zone    string    `json:"zone"`          // in which Rule is read
	Last    Run       `json:"last,omitzero"`
}

// Target is where a task runs.
type Target struct {
	App  string `json:"app"` // the bot's app id
	Chat string `json:"chat"`
	// Root is the first message of the topic. Without one, the task runs in the
	// chat's own session, or opens a topic where the chat has only topics.
	Root string `json:"root,omitempty"`
	// NewTopic opens a topic for each run.
	NewTopic bool `json:"newTopic,omitempty"`
	// Dir is for a session that the task has to start. It names its host too, as in package workdir.
	Dir string `json:"dir"`
}

// Run is what happened when a task was last due.
type Run struct {
	At      time.Time `json:"at"`
	Outcome Outcome   `json:"outcome"`
	Error   string    `json:"error,omitempty"`
	ErrorZh string    `json:"errorZh,omitempty"`
}

func failed(at time.Time, failure error) Run {
	why := texts.Of(failure)
	return Run{At: at, Outcome: Failed, Error: why.En, ErrorZh: why.Zh}
}

// Outcome is how a Run ended.
type Outcome string

// The outcomes of a Run.
const (
	Fired  Outcome = "ok" // the prompt entered its session's queue
	Failed Outcome = "error"
	Missed Outcome = "missed" // the daemon was away for longer than the grace period
)

// State is whether a task will run again.
type State string

// The states of a Task.
const (
	Active State = "active"
	Paused State = "paused"
	Done   State = "done" // a one-off that is over
)

// State returns whether t will run again.
func (t Task) State() State {
	switch {
	case t.Paused:
		return Paused
	case t.Next.IsZero():
		return Done
	}
	return Active
}

// IDFor derives a task's id from an idempotency key.
func IDFor(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:4])
}

const nameLength = 20

// Named reports whether somebody gave t its Name, which otherwise is only the beginning of its prompt.
func (t Task) Named() bool { return t.Name != defaultName(t.Prompt) }

func defaultName(prompt string) string {
	name := []rune(strings.Join(strings.Fields(prompt), " "))
	if len(name) <= nameLength {
		return string(name)
	}
	return strings.TrimSpace(string(name[:nameLength])) + "…"
}

const (
	tasks = store.Bucket[Task]("schedules")
	// agenda orders the active tasks by their next run, so that keeping time reads one record.
	agenda = store.Bucket[string]("schedules-due")
)

func (t Task) agendaKey() string {
	return store.Key(t.Next.UTC().Format("2006-01-02T15:04:05.000"), t.ID)
}

// Get returns a task. The error for an unknown id is a [NotFound].
func Get(tx *store.Tx, id string) (Task, error) {
	task, found, err := tasks.Get(tx, id)
	if err == nil && !found {
		err = NotFound(id)
	}
	return task, err
}

// NotFound is the error for an id that no task has.
type NotFound string

func (id NotFound) Error() string { return id.Unwrap().Error() }
func (id NotFound) Unwrap() error { return texts.TaskNotFound.With(string(id)) }

// Has reports whether a task has this id.
func Has(tx *store.Tx, id string) bool { return tasks.Has(tx, id) }

// List returns every task, oldest first.
func List(tx *store.Tx) ([]Task, error) {
	all, err := tasks.Values(tx, "")
	slices.SortFunc(all, func(a, b Task) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return all, err
}

func remove(tx *store.Tx, id string) (Task, error) {
	task, err := Get(tx, id)
	if err != nil {
		return task, err
	}
	if err := agenda.Delete(tx, task.agendaKey()); err != nil {
		return task, err
	}
	return task, tasks.Delete(tx, id)
}

// Move makes the tasks of one topic or chat run in another, and those made there report to it. They keep their directories.
func Move(tx *store.Tx, from, to Target) error {
	all, err := List(tx)
	if err != nil {
		return err
	}
	for _, task := range all {
		for _, at := range []*Target{&task.Target, &task.From} {
			if at.App == from.App && at.Chat == from.Chat && at.Root == from.Root && !at.NewTopic {
				at.Chat, at.Root = to.Chat, to.Root
				if err := put(tx, task); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Redirect makes the tasks of one topic or chat start their sessions in dir.
func Redirect(tx *store.Tx, of Target, dir string) error {
	all, err := List(tx)
	for _, task := range all {
		if at := task.Target; err == nil && at.App == of.App && at.Chat == of.Chat && at.Root == of.Root && !at.NewTopic {
			task.Target.Dir = dir
			err = put(tx, task)
		}
	}
	return err
}

// NoteFailure records that a task's last firing came to nothing after all.
func NoteFailure(tx *store.Tx, id string, failure error) error {
	task, found, err := tasks.Get(tx, id)
	if !found {
		return err
	}
	task.Last = failed(task.Last.At, failure)
	return put(tx, task)
}

// keepDone is how long a one-off stays listed after its run.
const keepDone = 30 * 24 * time.Hour

// Prune drops the one-offs that have long been over.
func Prune(tx *store.Tx, now time.Time) error {
	all, err := List(tx)
	if err != nil {
		return err
	}
	for _, task := range all {
		if task.State() == Done && now.Sub(task.Last.At) > keepDone {
			if _, err := remove(tx, task.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func put(tx *store.Tx, task Task) error {
	if Has(tx, task.ID) {
		if _, err := remove(tx, task.ID); err != nil {
			return err
		}
	}
	if task.State() == Active {
		if err := agenda.Put(tx, task.agendaKey(), task.ID); err != nil {
			return err
		}
	}
	return tasks.Put(tx, task.ID, task)
}

// soonest returns the task that is due first, or the zero Task if none is active.
func soonest(tx *store.Tx) (task Task, err error) {
	err = agenda.Each(tx, "", func(_, id string) (err error) {
		task, err = Get(tx, id)
		return cmp.Or(err, store.ErrStop)
	})
	return task, err
}
