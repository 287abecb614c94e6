package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/session/backoff"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal"
)

var (
	errInterrupted = errors.New("the session was interrupted; try again")
	// errNotStored marks a failure of the disk, which is no fault of the session's.
	errNotStored = errors.New("the checkpoint cannot be written")
)

// A session whose actor fails maxFaults times, each within faultWindow of its start, is set aside.
const (
	maxFaults   = 5
	faultWindow = time.Minute
)

// inbox is how the rest of the daemon reaches one actor. It outlives the actor's restarts.
//
// Calls are taken one at a time, in the order in which their senders get
// through. The three signals only say "look again": they hold one notice, never
// block their sender, and so cannot be lost or pile up.
type inbox struct {
	calls                 chan call
	inputs, files, screen chan struct{}
	lease                 lease // only the actor touches it
}

type call struct {
	command Command
	done    chan error // buffered
}

func newInbox() *inbox {
	return &inbox{calls: make(chan call), inputs: make(chan struct{}, 1), files: make(chan struct{}, 1), screen: make(chan struct{}, 1)}
}

// actor is one run of a session's loop, from a checkpoint until the session
// falls dormant, the daemon stops, or something fails.
type actor struct {
	manager *Manager
	id      string
	inbox   *inbox
	core    core
	stored  Info // as last committed
	driver  driver
	far     *farDriver // in its place, for a CLI on another machine
	results chan result
	crashed chan error
	jobs    sync.WaitGroup
	callers map[chan error]bool
	// cancelLaunch ends the hooks that run before a launch.
	cancelLaunch context.CancelFunc
}

// keepActor runs a session's actor, and again from its checkpoint after each failure.
func (m *Manager) keepActor(ctx context.Context, id string, in *inbox) error {
	pauses := backoff.Pauses{First: 50 * time.Millisecond, Longest: 30 * time.Second}
	var first *call
	defer in.lease.release()
	for faults := 0; ; {
		began := time.Now()
		err := supervise.Guard(func() error { return m.runActor(ctx, id, in, first, faults >= maxFaults) })
		if err == nil || ctx.Err() != nil {
			return nil
		}
		if time.Since(began) > faultWindow {
			faults = 0
			pauses.Reset()
		}
		pause := pauses.Next()
		if errors.Is(err, errLost) {
			pause = min(pause, time.Second)
		} else if m.Log.Error("a session failed, and will be restarted", "session", id, "error", err); !errors.Is(err, errNotStored) {
			faults++
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
			first = nil
		case next := <-in.calls: // a caller does not wait for the pause to end
			first = &next
		}
	}
}

func (m *Manager) runActor(ctx context.Context, id string, in *inbox, first *call, hopeless bool) (err error) {
	a := &actor{
		manager: m, id: id, inbox: in, results: make(chan result, 1), crashed: make(chan error, 1), callers: map[chan error]bool{},
		driver: driver{
			Machine: &m.Machine, log: m.Log.With("session", id), note: noteFile(filepath.Join(m.runDir(id), "pasted.json")),
			wakeFiles: func() { terminal.Nudge(in.files) }, wakeScreen: func() { terminal.Nudge(in.screen) },
			now: time.Now, sleep: backoff.Sleep, allowHost: m.allowHost,
		},
	}
	if first != nil {
		a.callers[first.done] = true
	}
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		a.jobs.Wait()
		a.driver.release()
		a.releaseFar()
		for caller := range a.callers {
			caller <- errors.Join(errInterrupted, err)
		}
	}()
	if err = a.load(hopeless); err == nil && first != nil {
		err = a.take(*first)
	}
	if err != nil {
		return err
	}
	return a.loop(ctx)
}

func (a *actor) load(hopeless bool) error {
	c := &a.core
	var whole bool
	err := a.manager.DB.View(func(tx *store.Tx) (err error) {
		c.state, whole, _ = states.Get(tx, a.id)
		c.info, err = Get(tx, a.id)
		return err
	})
	if a.stored = c.info; err == nil && !c.Damaged && (!whole || hopeless || c.info.Status == Failed) {
		err = a.setAside()
	}
	if err != nil {
		return err
	}
	c.Queue.Name = a.id
	c.hooked.learn(a.manager.hooks)
	return a.admit()
}

// learnCLI gives the core, and the Info, the facts about the session's CLI.
func (a *actor) learnCLI() {
	c := &a.core
	if profile, err := a.manager.Profile(c.info.Bot); err == nil {
		c.suspendAfter, c.maxLive, c.mustAsk = profile.SuspendAfter, profile.MaxLive, profile.KeepApprovals
		a.learnAccount(profile)
		c.confineAll, c.trustGuests = profile.ConfineAll, profile.TrustGuests
		c.figuresInAnswers = profile.FiguresInAnswers
		c.screenDue = c.screenDue || c.tooLoose()
	}
	if adapter, err := a.manager.Adapters().Find(c.info.CLI); err == nil {
		c.traits = adapter.Traits()
		c.traits.Direct = c.traits.Direct && c.info.Foreign == nil
		c.resumable = c.info.Conversation != "" && len(adapter.ResumeCommand(c.info.Conversation)) > 0
		describeCLI(&c.info, adapter)
	}
}

// admit takes in what other transactions have stored for this session.
func (a *actor) admit() error {
	a.learnCLI()
	return a.manager.DB.View(func(tx *store.Tx) error {
		if !a.stored.Closed.IsZero() {
			info, err := Get(tx, a.id)
			if err != nil {
				return err
			}
			a.core.info.Closed, a.stored = info.Closed, info // it may have been reopened
		}
		a.core.learnLimit(tx)
		a.core.admit(unadmitted(tx, a.id, a.core.Admitted), time.Now())
		return nil
	})
}

func (a *actor) loop(ctx context.Context) error {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for c := &a.core; ; {
		now := time.Now()
		c.arrange(now)
		if a.cancelLaunch != nil && !c.wantsProcess() {
			a.cancelLaunch()
		}
		a.takePlace()
		if err := a.learnRole(); err != nil {
			return err
		}
		work := c.next(now)
		if err := a.commit(work); err != nil {
			return err
		}
		if work != nil {
			a.start(ctx, work)
		}
		a.manager.report(c)
		if c.dormant() && a.manager.retire(a.id) {
			return nil
		}
		timer.Stop()
		if deadline := c.deadline(now); !deadline.IsZero() {
			timer.Reset(deadline.Sub(now))
		}
		select {
		case <-ctx.Done():
			return nil
		case err := <-a.crashed:
			return err
		case <-timer.C:
		case <-a.inbox.files:
			c.filesDue = true
		case <-a.inbox.screen:
			c.screenDue = c.screenDue || !c.coasting() // or else it only prints, and a look is soon due
		case <-a.inbox.inputs:
			if err := a.admit(); err != nil {
				return err
			}
		case r := <-a.results:
			if ctx.Err() != nil {
				return nil // the job was cut short by our own shutdown, and says nothing of the CLI
			}
			if r.lost {
				return errLost
			}
			c.finish(r, time.Now())
		case next := <-a.inbox.calls:
			if err := a.take(next); err != nil {
				return err
			}
		}
	}
}

func (a *actor) take(next call) error {
	a.callers[next.done] = true
	// A command comes after every message that was submitted before it.
	if err := a.admit(); err != nil {
		return err
	}
	a.core.command(next.command, func(err error) {
		delete(a.callers, next.done)
		next.done <- err
	}, time.Now())
	return nil
}

func (a *actor) start(ctx context.Context, work job) {
	at, err := a.target(work)
	if err != nil {
		a.results <- result{Failure: failureOf(err)}
		return
	}
	if a.cancelLaunch != nil {
		a.cancelLaunch()
	}
	if a.cancelLaunch = nil; work == job(beforeLaunchJob{}) {
		ctx, a.cancelLaunch = context.WithCancel(ctx)
	}
	a.jobs.Go(func() {
		var r result
		if err := supervise.Guard(func() error { r = a.do(ctx, work, at); return nil }); err != nil {
			a.crashed <- err
			return
		}
		a.results <- r
	})
}

func (a *actor) do(ctx context.Context, work job, at target) result {
	if isHook(work) {
		return a.manager.runHooks(ctx, work, at.Info)
	}
	if launch, is := work.(launchJob); is {
		work = leaveBehind(launch, &at)
	}
	if at.machine().Host != "" {
		return a.doFar(ctx, work, at)
	}
	if _, launches := work.(launchJob); launches {
		a.manager.handOverSpare(a.id)
	}
	return a.driver.do(ctx, work, at)
}

// target looks up what the driver needs for a job.
func (a *actor) target(work job) (at target, err error) {
	at = target{Info: a.core.info, Cursor: a.core.Cursor, Process: *cmp.Or(a.core.Process, &process{})}
	switch work.(type) {
	case launchJob, handoverJob:
		if at.Profile, err = a.manager.Profile(at.Info.Bot); err != nil {
			return at, texts.Of(err)
		}
	case pasteJob, enterJob:
		at.Profile, _ = a.manager.Profile(at.Info.Bot) // a CLI that runs goes on without its bot
		var found bool
		if key := typedBy(work).Key; key != "" {
			if at.Input, found, _ = inputs.Load(a.manager.DB, key); !found {
				return at, errInputLost
			}
			at.Input.Token, at.Input.Context = typedBy(work).Token, withNote(at.Input.Context, noteOn(typedBy(work)))
		}
	}
	return at, nil
}

// commit stores a checkpoint before anything happens that could not be repeated.
// All else, such as streamed text, is read again from the last checkpoint after a crash.
func (a *actor) commit(work job) error {
	c := &a.core
	if c.info.CLI != a.stored.CLI || c.info.Conversation != a.stored.Conversation || c.info.Workspace != a.stored.Workspace || c.info.PID != a.stored.PID {
		a.learnCLI()
	}
	c.conclude()
	audience := a.audience()
	changed := !reflect.DeepEqual(c.info, a.stored)
	if changed || c.mustCommit(work) {
		var records []func(*store.Tx) error
		for _, out := range c.outputs {
			records = append(records, func(tx *store.Tx) error { return a.manager.hear(tx, c.info, out) }, audience.Prepare(c.info, out))
		}
		if err := a.update(func(tx *store.Tx) error { return a.checkpoint(tx, records) }); err != nil {
			return err
		}
		if a.stored = c.info; changed {
			a.manager.Changed(c.info)
		}
	}
	for _, reply := range c.replies {
		reply()
	}
	if c.frame != nil {
		audience.Show(c.info, *c.frame)
	}
	c.effects = effects{}
	return nil
}

// update tells a disk that fails from a transaction that does.
func (a *actor) update(fn func(*store.Tx) error) error {
	var fault error
	err := a.manager.DB.Update(func(tx *store.Tx) error { fault = fn(tx); return fault })
	if err != nil && fault == nil {
		return fmt.Errorf("%w: %w", errNotStored, err)
	}
	return err
}

func (a *actor) checkpoint(tx *store.Tx, records []func(*store.Tx) error) error {
	c := &a.core
	errs := []error{states.Put(tx, a.id, c.state), a.shareLimit(tx)}
	// Once a session is stored as closed, its Info belongs to Reopen and Prune.
	if a.stored.Closed.IsZero() {
		errs = append(errs, infos.Put(tx, a.id, c.info))
	}
	for key, input := range c.edits {
		errs = append(errs, inputs.Put(tx, key, input))
	}
	for _, record := range records {
		errs = append(errs, record(tx))
	}
	for _, key := range c.settled {
		errs = append(errs, inputs.Delete(tx, key))
	}
	unseen := func() bool {
		keys := inputs.Keys(tx, store.Key(a.id, ""))
		return len(keys) > 0 && keys[len(keys)-1] > c.Admitted
	}
	if !c.dormant() {
		errs = append(errs, markAwake(tx, a.id))
	} else if !unseen() {
		errs = append(errs, awake.Delete(tx, a.id))
	}
	return errors.Join(errs...)
}

func markAwake(tx *store.Tx, id string) error {
	if awake.Has(tx, id) {
		return nil
	}
	return awake.Put(tx, id, struct{}{})
}
