package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/google/uuid"

	"botmux/assets/texts"
	"botmux/store"
	"botmux/workflow/schedule/when"
)

const (
	// longestWait bounds how long a due task goes unnoticed. Timers stand still
	// while the machine sleeps, so a long wait is cut into looks at the wall clock.
	longestWait = 30 * time.Second

	// A recurring task may be late by half its period, within these bounds.
	minGrace = 2 * time.Minute
	maxGrace = 2 * time.Hour
)

// Run fires tasks as they fall due, until ctx ends. The store alone says what
// is due: gocron holds one job, the alarm for the soonest task, and none while no task is active.
// A job for each task would be a second copy of the schedule, which no transaction covers, and
// gocron's timers stand still while the machine sleeps. Our other timers are deadlines of one loop each.
func (s *Scheduler) Run(ctx context.Context, runner Runner) (err error) {
	s.runner = runner
	alarms, err := gocron.NewScheduler()
	if err != nil {
		return err
	}
	alarms.Start()
	defer func() { err = errors.Join(err, alarms.Shutdown()) }()

	for alarm, zone := uuid.New(), ""; ; {
		if now := s.Zone().String(); s.KeepZones() {
			zone = ""
		} else if now != zone {
			if err := s.rezone(now); err != nil {
				return err
			}
			zone = now
		}
		wait, err := s.fireDue(ctx)
		if err != nil {
			return err
		}
		if wait > 0 {
			_, err = alarms.Update(alarm, gocron.DurationJob(min(wait, longestWait)), gocron.NewTask(s.ring))
		} else {
			err = alarms.RemoveJob(alarm)
		}
		if err != nil && !errors.Is(err, gocron.ErrJobNotFound) {
			return fmt.Errorf("set the schedule's alarm: %w", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-s.wake:
		}
	}
}

func (s *Scheduler) ring() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// rezone plans again the calendar tasks that were planned before the user set this zone.
func (s *Scheduler) rezone(zone string) error {
	return s.DB.Update(func(tx *store.Tx) error {
		all, err := List(tx)
		for _, task := range all {
			if err == nil && task.State() == Active && task.Rule.Kind == when.Cron && task.Zone != zone {
				err = errors.Join(s.plan(&task), s.save(tx, task))
			}
		}
		return err
	})
}

// fireDue settles every task that is due, and returns the time until the next, or 0 if there is none.
func (s *Scheduler) fireDue(ctx context.Context) (time.Duration, error) {
	for ctx.Err() == nil {
		task, err := store.Read(s.DB, soonest)
		if err != nil || task.Next.IsZero() {
			return 0, err
		}
		now := s.Now()
		if task.Next.After(now) {
			return task.Next.Sub(now), nil
		}
		if err := s.settle(task, now.In(s.ZoneOf(task))); err != nil {
			return 0, fmt.Errorf("scheduled task %s: %w", task.ID, err)
		}
	}
	return 0, nil
}

// ErrWaiting is Fire's word that the last run has yet to begin. That run stands for this one too, so nobody is told.
var ErrWaiting = texts.TaskWaitsForLimit

// settle advances a due task and, in the same transaction, fires it or says why not.
func (s *Scheduler) settle(due Task, now time.Time) error {
	id, hindrance := due.ID, s.runner.Ready(due)
	failure := s.whileDue(id, now, func(tx *store.Tx, task Task) error {
		if !worthRunning(task, now) {
			at := task.Next.In(s.Zone())
			return s.passOver(tx, task, now, Run{At: at, Outcome: Missed}, texts.TaskMissed.With(task.Name, id, when.Format(at)))
		}
		if hindrance != nil {
			return hindrance
		}
		task.Runs++
		task.Last = Run{At: now, Outcome: Fired}
		task.Next = task.Rule.Next(now)
		if err := s.save(tx, task); err != nil {
			return err
		}
		if err := s.runner.Fire(tx, task); err != nil || task.Times == 0 || task.Runs < task.Times {
			return err
		}
		_, err := remove(tx, id)
		return err
	})
	if failure == nil {
		return nil
	}
	return s.whileDue(id, now, func(tx *store.Tx, task Task) error {
		if errors.Is(failure, ErrWaiting) {
			task.Next = task.Rule.Next(now)
			return s.save(tx, task)
		}
		return s.passOver(tx, task, now, failed(now, failure), texts.TaskFailed.With(task.Name, id, texts.Of(failure)))
	})
}

// whileDue runs fn in a transaction, unless someone has changed the task since it was found due.
func (s *Scheduler) whileDue(id string, now time.Time, fn func(*store.Tx, Task) error) error {
	return s.DB.Update(func(tx *store.Tx) error {
		task, found, err := tasks.Get(tx, id)
		if err != nil || !found || task.State() != Active || task.Next.After(now) {
			return err
		}
		return fn(tx, task)
	})
}

// passOver advances a task that did not run. A cause that persists is told once, not at every run.
func (s *Scheduler) passOver(tx *store.Tx, task Task, now time.Time, run Run, notice texts.Text) error {
	s.Log.Warn("a scheduled task did not run", "task", task.ID, "outcome", run.Outcome, "cause", run.Error)
	if run.Outcome != task.Last.Outcome || run.Error != task.Last.Error {
		if err := s.runner.Tell(tx, task, notice); err != nil {
			s.Log.Warn("its chat could not be told", "task", task.ID, "err", err)
		}
	}
	task.Last, task.Next = run, task.Rule.Next(now)
	return s.save(tx, task)
}

// worthRunning reports whether a due task is within its grace period. After a
// long absence, what counts is the latest of the runs that went by.
func worthRunning(task Task, now time.Time) bool {
	if task.Rule.Kind == when.Once {
		return true
	}
	due := task.Next.In(now.Location())
	grace := min(max(task.Rule.Next(due).Sub(due)/2, minGrace), maxGrace)
	if now.Sub(due) <= grace {
		return true
	}
	return task.Rule.Kind == when.Cron && !task.Rule.Next(now.Add(-grace)).After(now)
}
