package session

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/session/backoff"
	"botmux/session/supervise"
	"botmux/store"
)

var (
	errInterrupted = errors.New("the session was interrupted; try again")
	// errOver ends the loop of an actor that has retired, or whose daemon stops.
	errOver = errors.New("the actor is over")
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
	// putOffSince is when a commit that has been put off was first called for.
	putOffSince time.Time
	driver      driver
	far         *farDriver // in its place, for a CLI on another machine
	results     chan *result
	crashed     chan error
	jobs        sync.WaitGroup
	callers     map[chan error]bool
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
	a := &actor{manager: m, id: id, inbox: in, results: make(chan *result, 1), crashed: make(chan error, 1), callers: map[chan error]bool{}}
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
	return a.loop(ctx, func() error {
		if err := a.load(hopeless); err != nil || first == nil {
			return err
		}
		return a.take(*first)
	})
}

func (a *actor) load(hopeless bool) error {
	c := &a.core
	a.driver = newDriver(&a.manager.Machine, a.id, a.inbox, a.manager.allowHost)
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
	if c.info.CLI == "" {
		return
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

// loop only waits, and leaves the rest to the crew, so that an idle session's stack stays as small as a stack can be.
func (a *actor) loop(ctx context.Context, begin func() error) error {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	err := a.step(ctx, timer, begin)
	for err == nil {
		err = a.step(ctx, timer, a.await(ctx, timer))
	}
	if errors.Is(err, errOver) {
		return nil
	}
	return err
}

func (a *actor) step(ctx context.Context, timer *time.Timer, takeIn func() error) error {
	return a.manager.crew.Do(func() error {
		if err := takeIn(); err != nil {
			return err
		}
		return a.act(ctx, timer)
	})
}

// await returns what takes in the next thing that happens.
func (a *actor) await(ctx context.Context, timer *time.Timer) func() error {
	c := &a.core
	select {
	case <-ctx.Done():
		return func() error { return errOver }
	case err := <-a.crashed:
		return func() error { return err }
	case <-timer.C:
	case <-a.inbox.files:
		c.filesDue = true
	case <-a.inbox.screen:
		return func() error {
			c.screenDue = c.screenDue || c.Queue.Turn == nil || c.Request != nil // or else it only prints, and a look is soon due
			return nil
		}
	case <-a.inbox.inputs:
		return a.admit
	case r := <-a.results:
		return func() error { return a.finish(ctx, *r) }
	case next := <-a.inbox.calls:
		a.callers[next.done] = true
		return func() error { return a.take(next) }
	}
	return func() error { return nil }
}

func (a *actor) finish(ctx context.Context, r result) error {
	switch {
	case ctx.Err() != nil:
		return errOver // the job was cut short by our own shutdown, and says nothing of the CLI
	case r.lost:
		return errLost
	}
	a.core.finish(r, time.Now())
	return nil
}

// act commits what has changed, starts the next job, and sets the timer.
func (a *actor) act(ctx context.Context, timer *time.Timer) error {
	c, now := &a.core, time.Now()
	c.arrange(now)
	if a.cancelLaunch != nil && !c.wantsProcess() {
		a.cancelLaunch()
	}
	a.takePlace()
	if err := a.learnRole(); err != nil {
		return err
	}
	work := c.next(now)
	commitAt, err := a.commit(work, now)
	if err != nil {
		return err
	}
	if work != nil {
		a.start(ctx, work)
	}
	if len(c.outputs) == 0 { // or else the keeper of the spares would look before the turn is stored
		a.manager.report(c)
	}
	if c.dormant() && a.manager.retire(a.id) {
		return errOver
	}
	timer.Stop()
	if deadline := sooner(c.deadline(now), commitAt); !deadline.IsZero() {
		timer.Reset(deadline.Sub(now))
	}
	return nil
}

func (a *actor) take(next call) error {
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
		a.results <- &result{Failure: failureOf(err)}
		return
	}
	if a.cancelLaunch != nil {
		a.cancelLaunch()
	}
	if a.cancelLaunch = nil; work == job(beforeLaunchJob{}) {
		ctx, a.cancelLaunch = context.WithCancel(ctx)
	}
	a.jobs.Add(1)
	a.manager.crew.Go(func() {
		defer a.jobs.Done()
		var r result
		if err := supervise.Guard(func() error { r = a.do(ctx, work, at); return nil }); err != nil {
			a.crashed <- err
			return
		}
		a.results <- &r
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
	defer func() { a.driver.target = nil }() // an idle session need not hold a second Info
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
