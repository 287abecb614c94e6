package schedule

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/session"
	"botmux/store"
	"botmux/workflow/schedule/when"
)

// A Runner takes tasks to their sessions. Fire and Tell are called inside a transaction, so they must not wait.
type Runner interface {
	// Ready says why a due task cannot run. It may look at the disk.
	Ready(task Task) error
	// Fire puts the task's prompt in its session's queue. An error undoes the transaction.
	Fire(tx *store.Tx, task Task) error
	// Tell posts a notice where the task runs.
	Tell(tx *store.Tx, task Task, notice texts.Text) error
}

// Config is what a Scheduler needs. Import needs only DB and Zone.
type Config struct {
	DB   *store.DB
	Zone func() *time.Location // for parsing, display and new tasks
	// KeepZones, if it returns true, lets each stored task keep its own zone. Otherwise they all follow Zone.
	KeepZones func() bool
	// Check refuses a target at which nothing could run, and returns it with its defaults filled in.
	Check   func(tx *store.Tx, target Target) (Target, error)
	Changed func(id string) // if set, hears of each stored change; it must not wait
	Log     *slog.Logger
	Clock   func() time.Time // the wall clock; time.Now if nil
}

// Scheduler changes tasks, in its caller's transaction, and keeps time for them.
type Scheduler struct {
	Config
	wake   chan struct{}
	runner Runner // set by Run
}

// New returns a Scheduler. Nothing fires by itself until Run is called.
func New(config Config) *Scheduler {
	if config.Clock == nil {
		config.Clock = time.Now
	}
	if config.KeepZones == nil {
		config.KeepZones = func() bool { return false }
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Scheduler{Config: config, wake: make(chan struct{}, 1)}
}

// Now returns the wall clock's time in the tasks' zone.
func (s *Scheduler) Now() time.Time { return s.Clock().Round(0).In(s.Zone()) }

// ZoneOf returns the zone in which a task's rule is read.
func (s *Scheduler) ZoneOf(task Task) *time.Location {
	zone := s.Zone()
	if task.Zone == "" || task.Zone == zone.String() || !s.KeepZones() {
		return zone
	}
	own, _ := time.LoadLocation(task.Zone)
	return cmp.Or(own, zone)
}

// Add checks and stores a new task. It makes up an ID and a Name unless they are given.
func (s *Scheduler) Add(tx *store.Tx, task Task) (Task, error) {
	if Has(tx, task.ID) {
		return task, texts.TaskExists.With(task.ID)
	}
	for task.ID == "" || Has(tx, task.ID) {
		task.ID = IDFor(rand.Text())
	}
	task.Created = s.Now()
	if err := s.plan(&task); err != nil {
		return task, err
	}
	return s.checkAndSave(tx, task)
}

// Import stores a task that ran elsewhere, keeping its ID, its history and a
// Next that may be overdue. One that is already stored is left alone. One whose
// rule cannot run is stored paused, with the reason in Last.Error.
func (s *Scheduler) Import(tx *store.Tx, task Task) (stored Task, added bool, err error) {
	if Has(tx, task.ID) {
		stored, err = Get(tx, task.ID)
		return stored, false, err
	}
	task.Name = cmp.Or(task.Name, defaultName(task.Prompt))
	zone := s.ZoneOf(task)
	task.Zone = zone.String()
	first, invalid := task.Rule.First(s.Now().In(zone))
	switch {
	case task.Rule.Kind == when.Once && !task.Last.At.IsZero() && !task.Last.At.Before(task.Rule.At):
		task.Paused, task.Next = false, time.Time{}
	case task.Rule.Kind == when.Once && !task.Rule.At.IsZero():
		task.Next = task.Rule.At
	case invalid != nil:
		task.Paused, task.Last = true, failed(task.Last.At, invalid)
	case task.Next.IsZero():
		task.Next = first
	}
	if task.Paused {
		task.Next = time.Time{}
	}
	return task, true, s.save(tx, task)
}

// Change is an edit. What it leaves zero stays as it is.
type Change struct {
	Name, Prompt, Dir string
	Rule              when.Rule
}

// Edit changes a task. A new rule counts from now; a paused task stays paused.
func (s *Scheduler) Edit(tx *store.Tx, id string, change Change) (Task, error) {
	task, err := Get(tx, id)
	if err != nil {
		return task, err
	}
	if change.Prompt != "" && !task.Named() {
		task.Name = ""
	}
	task.Name = cmp.Or(change.Name, task.Name)
	task.Prompt = cmp.Or(change.Prompt, task.Prompt)
	task.Target.Dir = cmp.Or(change.Dir, task.Target.Dir)
	if change.Rule.Kind != "" {
		task.Rule, task.Zone = change.Rule, "" // it was read in the present zone
		if err := s.plan(&task); err != nil {
			return task, err
		}
	}
	return s.checkAndSave(tx, task)
}

// Pause keeps a task from running by itself.
func (s *Scheduler) Pause(tx *store.Tx, id string) (Task, error) {
	task, err := Get(tx, id)
	if err != nil || task.State() != Active {
		return task, err
	}
	task.Paused, task.Next = true, time.Time{}
	return task, s.save(tx, task)
}

// Resume lets a task run again, counting from now.
func (s *Scheduler) Resume(tx *store.Tx, id string) (Task, error) {
	task, err := Get(tx, id)
	if err != nil || task.State() == Active {
		return task, err
	}
	if _, err := s.Check(tx, task.Target); err != nil {
		return task, err
	}
	task.Paused = false
	if err := s.plan(&task); err != nil {
		return task, err
	}
	return task, s.save(tx, task)
}

// Remove deletes a task and returns it.
func (s *Scheduler) Remove(tx *store.Tx, id string) (Task, error) {
	s.announce(tx, id)
	return remove(tx, id)
}

// RunNow fires a task in any state. It is an extra run, which leaves Next and Runs as they are.
func (s *Scheduler) RunNow(tx *store.Tx, id string, runner Runner) (Task, error) {
	task, err := Get(tx, id)
	if err != nil {
		return task, err
	}
	task.Last = Run{At: s.Now(), Outcome: Fired}
	if err := s.save(tx, task); err != nil {
		return task, err
	}
	return task, runner.Fire(tx, task)
}

// Upcoming returns a task's next few runs.
func (s *Scheduler) Upcoming(task Task) []time.Time {
	n := 3
	if task.Times > 0 {
		n = max(1, min(n, task.Times-task.Runs))
	}
	return task.Rule.Runs(task.Next.In(s.ZoneOf(task)), n)
}

// plan sets Next from now, or says why the rule would never run.
func (s *Scheduler) plan(task *Task) error {
	zone := s.ZoneOf(*task)
	first, err := task.Rule.First(s.Now().In(zone))
	if task.Paused {
		first = time.Time{}
	}
	task.Next, task.Zone = first, zone.String()
	return err
}

const maxName = 200

func (s *Scheduler) checkAndSave(tx *store.Tx, task Task) (_ Task, err error) {
	task.Name = cmp.Or(strings.Join(strings.Fields(task.Name), " "), defaultName(task.Prompt))
	switch {
	case strings.TrimSpace(task.Prompt) == "":
		return task, texts.TaskNoPrompt
	case len(task.Prompt) > session.MaxText:
		return task, texts.TaskPromptTooLong.With(session.MaxText >> 10)
	case len([]rune(task.Name)) > maxName:
		return task, texts.TaskNameTooLong.With(maxName)
	case task.Times < 0:
		return task, texts.TaskBadTimes
	}
	if task.Target, err = s.Check(tx, task.Target); err != nil {
		return task, err
	}
	return task, s.save(tx, task)
}

func (s *Scheduler) save(tx *store.Tx, task Task) error {
	s.announce(tx, task.ID)
	return put(tx, task)
}

func (s *Scheduler) announce(tx *store.Tx, id string) {
	tx.OnCommit(func() {
		s.ring()
		if s.Changed != nil {
			s.Changed(id)
		}
	})
}
