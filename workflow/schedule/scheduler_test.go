package schedule_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"botmux/assets/texts"
	"botmux/store"
	"botmux/store/storetest"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

const journal = store.Bucket[string]("journal")

// world is a scheduler on a fake clock. Its runner writes to the store, as the real one does.
type world struct {
	*testing.T
	*schedule.Scheduler
	stop func()

	mu     sync.Mutex
	skew   time.Duration // of the wall clock against the timers
	zone   *time.Location
	broken error
}

func inWorld(t *testing.T, zone, start string, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t}
		w.setZone(zone)
		begin, err := time.ParseInLocation("2006-01-02 15:04", start, w.zone)
		if err != nil {
			t.Fatal(err)
		}
		w.skew = time.Until(begin)
		w.Scheduler = schedule.New(schedule.Config{
			DB: storetest.Open(t), Check: w.Check, Log: slog.New(slog.DiscardHandler),
			Zone:  func() *time.Location { w.mu.Lock(); defer w.mu.Unlock(); return w.zone },
			Clock: func() time.Time { w.mu.Lock(); defer w.mu.Unlock(); return time.Now().Add(w.skew) },
		})
		w.start()
		defer func() { w.stop() }()
		test(w)
	})
}

func onWednesday(t *testing.T, test func(*world)) {
	t.Helper()
	inWorld(t, "Asia/Shanghai", "2027-03-10 10:00", test)
}

func (w *world) start() {
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan error)
	go func() { done <- w.Scheduler.Run(ctx, w) }()
	w.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			w.Error(err)
		}
	})
	synctest.Wait()
}

func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) setZone(name string) {
	zone, err := time.LoadLocation(name)
	if err != nil {
		w.Fatal(err)
	}
	w.set(func() { w.zone = zone })
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// jump moves the wall clock and not the timers, as a sleeping machine does.
func (w *world) jump(d time.Duration) { w.set(func() { w.skew += d }) }

func (w *world) Check(_ *store.Tx, target schedule.Target) (schedule.Target, error) {
	if target.Dir == "/missing" {
		return target, errors.New("no such directory")
	}
	return target, nil
}

func (w *world) Ready(schedule.Task) error { return nil }

func (w *world) runNow(tx *store.Tx, id string) (schedule.Task, error) { return w.RunNow(tx, id, w) }

func (w *world) Fire(tx *store.Tx, task schedule.Task) error {
	err := w.note(tx, w.Now().Format("01-02 15:04 ")+task.Prompt)
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(err, w.broken)
}

func (w *world) Tell(tx *store.Tx, _ schedule.Task, notice texts.Text) error {
	_, said, _ := strings.Cut(notice.En, "] ")
	said, _, _ = strings.Cut(said, ",")
	return w.note(tx, said)
}

func (w *world) note(tx *store.Tx, line string) error {
	key, err := journal.Sequence(tx)
	return cmp.Or(err, journal.Put(tx, key, line))
}

func (w *world) expect(want ...string) {
	w.Helper()
	var got []string
	err := w.DB.Update(func(tx *store.Tx) error {
		return journal.DeleteFunc(tx, "", func(_, line string) bool { got = append(got, line); return true })
	})
	if err != nil || !slices.Equal(got, want) {
		w.Fatalf("got %q (%v), want %q", got, err, want)
	}
}

func (w *world) try(action func(*store.Tx, string) (schedule.Task, error), id string) (task schedule.Task, err error) {
	err = w.DB.Update(func(tx *store.Tx) error {
		task, err = action(tx, id)
		return err
	})
	synctest.Wait()
	return task, err
}

func (w *world) do(action func(*store.Tx, string) (schedule.Task, error), id string) schedule.Task {
	w.Helper()
	task, err := w.try(action, id)
	if err != nil {
		w.Fatal(err)
	}
	return task
}

func (w *world) add(phrase string, adjust ...func(*schedule.Task)) string {
	w.Helper()
	rule, prompt, err := when.Parse(phrase, w.Now())
	if err != nil {
		w.Fatal(err)
	}
	task := schedule.Task{Rule: rule, Prompt: prompt}
	for _, change := range adjust {
		change(&task)
	}
	return w.do(func(tx *store.Tx, _ string) (schedule.Task, error) { return w.Add(tx, task) }, "").ID
}

func (w *world) edit(change schedule.Change) func(*store.Tx, string) (schedule.Task, error) {
	return func(tx *store.Tx, id string) (schedule.Task, error) { return w.Edit(tx, id, change) }
}

func TestTasksFireOnTimeAndInOrder(t *testing.T) {
	onWednesday(t, func(w *world) {
		w.add("每天10:50 daily")
		w.add("every 25m interval")
		once := w.add("10分钟后 once")
		w.pass(10*time.Minute - time.Millisecond)
		w.expect()
		w.pass(time.Millisecond)
		w.expect("03-10 10:10 once")
		w.pass(35 * time.Minute)
		w.expect("03-10 10:25 interval")
		if task := w.do(schedule.Get, once); task.State() != schedule.Done || task.Last.Outcome != schedule.Fired {
			w.Errorf("the one-off is %+v", task)
		}
	})
}

func TestEachTaskFiresOnceOnAChangeoverDay(t *testing.T) {
	inWorld(t, "America/New_York", "2027-03-13 23:00", func(w *world) {
		w.add("每天2:30 skipped")
		w.add("明天3:30 once")
		w.pass(6 * time.Hour)
		w.expect("03-14 03:00 skipped", "03-14 03:30 once")
	})
	inWorld(t, "America/New_York", "2027-11-06 23:00", func(w *world) {
		w.add("每天1:30 repeated")
		w.pass(6 * time.Hour)
		w.expect("11-07 01:30 repeated")
	})
}

func TestAfterTheMachineSleptALateTaskRunsOnceOrIsMissed(t *testing.T) {
	onWednesday(t, func(w *world) {
		w.add("每天7:00 within grace")
		missed := w.add("每天3:00 past grace")
		w.add("每30分钟 frequent")
		w.add("今晚8点 one-off")
		w.jump(22*time.Hour + 5*time.Minute)
		w.pass(30 * time.Second)
		w.expect("03-11 08:05 frequent", "03-11 08:05 one-off", "missed its run at 2027-03-11 03:00", "03-11 08:05 within grace")
		if task := w.do(schedule.Get, missed); task.Last.Outcome != schedule.Missed || when.Format(task.Next) != "2027-03-12 03:00" {
			w.Errorf("the missed task is %+v", task)
		}
	})
}

func TestTwoDaysDownGiveNoBurstAndARestartNoSecondRun(t *testing.T) {
	onWednesday(t, func(w *world) {
		w.add("每天10:30 daily")
		w.add("every 3h interval")
		w.stop()
		w.jump(49 * time.Hour)
		w.start()
		w.expect("03-12 11:00 daily", "missed its run at 2027-03-10 13:00")
		w.stop()
		w.start()
		w.jump(-time.Hour) // nor does a clock that is set back
		w.pass(2 * time.Hour)
		w.expect()
		w.pass(2 * time.Hour)
		w.expect("03-12 14:00 interval")
	})
}

func TestFailedFiringIsUndoneToldOnceAndHoldsUpNothing(t *testing.T) {
	onWednesday(t, func(w *world) {
		id := w.add("每分钟 ping")
		w.set(func() { w.broken = errors.New("the directory is gone") })
		w.pass(3 * time.Minute)
		w.expect("could not run: the directory is gone")
		if task := w.do(schedule.Get, id); task.Last.Outcome != schedule.Failed || task.Runs != 0 {
			w.Errorf("got %+v", task)
		}
		w.set(func() { w.broken = nil })
		w.pass(time.Minute)
		w.expect("03-10 10:04 ping")
	})
}

func TestRunsBehindOneThatStillWaitsArePassedOverInSilence(t *testing.T) {
	onWednesday(t, func(w *world) {
		id := w.add("每分钟 ping")
		w.set(func() { w.broken = schedule.ErrWaiting })
		w.pass(3 * time.Minute)
		w.set(func() { w.broken = nil })
		w.pass(time.Minute)
		w.expect("03-10 10:04 ping")
		if task := w.do(schedule.Get, id); task.Runs != 1 {
			w.Errorf("got %+v", task)
		}
	})
}

func TestPausedTaskRunsOnlyByHandAndResumesFromNow(t *testing.T) {
	onWednesday(t, func(w *world) {
		id := w.add("every 10m ping")
		w.do(w.Pause, id)
		w.pass(25 * time.Minute)
		if w.do(w.runNow, id).State() != schedule.Paused {
			w.Error("running it resumed it")
		}
		w.expect("03-10 10:25 ping")
		w.do(w.Resume, id)
		w.pass(11 * time.Minute)
		w.expect("03-10 10:35 ping")
		w.do(w.Remove, id)
		w.pass(time.Hour)
		w.expect()
	})
}

func TestTaskIsRemovedAfterItsNumberOfRuns(t *testing.T) {
	onWednesday(t, func(w *world) {
		id := w.add("每分钟 ping", func(task *schedule.Task) { task.Times = 2 })
		w.pass(5 * time.Minute)
		w.expect("03-10 10:01 ping", "03-10 10:02 ping")
		if _, err := w.try(schedule.Get, id); !errors.Is(err, schedule.NotFound(id)) {
			w.Errorf("got %v", err)
		}
	})
}

func TestATaskReportsToWhereItsMakerHasMoved(t *testing.T) {
	onWednesday(t, func(w *world) {
		from, to := schedule.Target{App: "cli_a", Chat: "oc_made", Root: "om_made"}, schedule.Target{App: "cli_a", Chat: "oc_moved"}
		id := w.add("每天9点 ping", func(task *schedule.Task) { task.From = from })
		if err := w.DB.Update(func(tx *store.Tx) error { return schedule.Move(tx, from, to) }); err != nil {
			w.Fatal(err)
		}
		if task, err := w.try(schedule.Get, id); err != nil || task.From != to || task.Target.Chat == to.Chat {
			w.Errorf("got %+v, %v", task, err)
		}
	})
}

func TestBadEditLeavesTheTaskAsItWas(t *testing.T) {
	onWednesday(t, func(w *world) {
		id := w.add("每天10:05 before")
		for _, change := range []schedule.Change{
			{Prompt: "after", Dir: "/missing"},
			{Prompt: "after", Rule: when.Rule{Kind: when.Cron, Expr: "0 25 * * *"}},
			{Prompt: " \n"},
			{Prompt: strings.Repeat("x", 300<<10)},
		} {
			if _, err := w.try(w.edit(change), id); err == nil {
				w.Errorf("%.80v was accepted", change)
			}
		}
		w.pass(5 * time.Minute)
		w.expect("03-10 10:05 before")

		task := w.do(w.edit(schedule.Change{Prompt: "after", Rule: when.Rule{Kind: when.Interval, Minutes: 7}}), id)
		w.pass(7 * time.Minute)
		if w.expect("03-10 10:12 after"); task.Name != "after" {
			w.Errorf("the name stayed %q", task.Name)
		}
	})
}

func TestCalendarTasksFollowAChangeOfZone(t *testing.T) {
	onWednesday(t, func(w *world) {
		w.add("每天12:00 lunch")
		w.setZone("Asia/Tokyo")
		w.pass(3 * time.Hour)
		w.expect("03-10 12:00 lunch")
	})
}

func TestStoredTasksKeepTheirZoneWhenTheMachinesChanges(t *testing.T) {
	onWednesday(t, func(w *world) {
		w.add("每天12:00 old")
		w.stop()
		w.KeepZones = func() bool { return true }
		w.setZone("Asia/Tokyo")
		w.start()
		w.add("每天12:00 new")
		w.pass(27 * time.Hour)
		w.expect("03-10 12:00 new", "03-10 13:00 old", "03-11 12:00 new", "03-11 13:00 old")
	})
}

func TestImportIsRepeatableAndPausesWhatCannotRun(t *testing.T) {
	onWednesday(t, func(w *world) {
		past := w.Now().Add(-48 * time.Hour)
		for range 2 {
			for _, task := range []schedule.Task{
				{ID: "overdue", Rule: when.Rule{Kind: when.Once, At: past}},
				{ID: "over", Rule: when.Rule{Kind: when.Once, At: past}, Paused: true, Last: schedule.Run{At: past}},
				{ID: "invalid", Rule: when.Rule{Kind: when.Cron, Expr: "0 25 * * *"}},
				{ID: "daily", Rule: when.Rule{Kind: when.Cron, Expr: "30 10 * * *"}},
			} {
				task.Prompt = task.ID
				w.do(func(tx *store.Tx, _ string) (schedule.Task, error) {
					stored, _, err := w.Import(tx, task)
					return stored, err
				}, "")
			}
		}
		w.pass(time.Hour)
		w.expect("03-10 10:00 overdue", "03-10 10:30 daily")
		if task := w.do(schedule.Get, "invalid"); !task.Paused || !strings.Contains(task.Last.Error, "25") {
			w.Errorf("got %+v", task)
		}
	})
}

func TestOnlyLongFinishedOneOffsArePruned(t *testing.T) {
	onWednesday(t, func(w *world) {
		w.add("1m over")
		w.add("每年1月1日9点 yearly")
		w.do(w.Pause, w.add("5m paused"))
		w.pass(time.Minute)
		for i, want := range []int{3, 2} {
			var left []schedule.Task
			err := w.DB.Update(func(tx *store.Tx) (err error) {
				if err = schedule.Prune(tx, w.Now().AddDate(0, 0, 29+2*i)); err == nil {
					left, err = schedule.List(tx)
				}
				return err
			})
			if err != nil || len(left) != want {
				w.Errorf("%d tasks are left (%v), want %d", len(left), err, want)
			}
		}
	})
}
