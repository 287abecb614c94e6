package session

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal"
)

var errInterrupted = errors.New("the session was interrupted; try again")

// inbox is how the rest of the daemon reaches one actor. It outlives the actor's restarts.
//
// Calls are taken one at a time, in the order in which their senders get
// through. The three signals only say "look again": they hold one notice, never
// block their sender, and so cannot be lost or pile up.
type inbox struct {
	calls                 chan call
	inputs, files, screen chan struct{}
}

type call struct {
	command Command
	done    chan error // buffered
}

func newInbox() *inbox {
	return &inbox{make(chan call), make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)}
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
	results chan result
	crashed chan error
	jobs    sync.WaitGroup
	callers map[chan error]bool
}

func (m *Manager) runActor(ctx context.Context, id string, in *inbox) error {
	a := &actor{
		manager: m, id: id, inbox: in, results: make(chan result, 1), crashed: make(chan error, 1), callers: map[chan error]bool{},
		driver: driver{
			host: &m.host, log: m.Log.With("session", id),
			wakeFiles: func() { terminal.Nudge(in.files) }, wakeScreen: func() { terminal.Nudge(in.screen) },
		},
	}
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		a.jobs.Wait()
		a.driver.release()
		for caller := range a.callers {
			caller <- errInterrupted
		}
	}()
	if err := a.load(); err != nil {
		return err
	}
	return a.loop(ctx)
}

func (a *actor) load() error {
	err := a.manager.DB.View(func(tx *store.Tx) (err error) {
		if a.core.info, err = Get(tx, a.id); err != nil {
			return err
		}
		a.core.state, _, err = states.Get(tx, a.id)
		return err
	})
	if err != nil {
		return err
	}
	a.stored, a.core.Queue.Name = a.core.info, a.id
	a.learnCLI()
	return a.admit()
}

// learnCLI gives the core, and the Info, the facts about the session's CLI.
func (a *actor) learnCLI() {
	c := &a.core
	if profile, err := a.manager.Profile(c.info.Bot); err == nil {
		c.suspendAfter = profile.SuspendAfter
	}
	if adapter, err := a.manager.Adapters().Find(c.info.CLI); err == nil {
		c.traits = adapter.Traits()
		c.traits.Direct = c.traits.Direct && c.info.Foreign == nil
		describeCLI(&c.info, adapter)
	}
}

// admit takes in what other transactions have stored for this session.
func (a *actor) admit() error {
	return a.manager.DB.View(func(tx *store.Tx) error {
		if !a.stored.Closed.IsZero() {
			info, err := Get(tx, a.id)
			if err != nil {
				return err
			}
			a.core.info.Closed, a.stored = info.Closed, info // it may have been reopened
		}
		messages, err := unadmitted(tx, a.id, a.core.Admitted)
		a.core.admit(messages, time.Now())
		return err
	})
}

func (a *actor) loop(ctx context.Context) error {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for c := &a.core; ; {
		now := time.Now()
		c.watched = a.manager.watched(a.id)
		work := c.next(now)
		if err := a.commit(work); err != nil {
			return err
		}
		if work != nil {
			a.start(ctx, work)
		}
		a.manager.report(a.id, presenceOf(c))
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
			c.screenDue = true
		case <-a.inbox.inputs:
			if err := a.admit(); err != nil {
				return err
			}
		case r := <-a.results:
			if ctx.Err() != nil {
				return nil // the job was cut short by our own shutdown, and says nothing of the CLI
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
	at := target{info: a.core.info, cursor: a.core.Cursor, begun: a.core.begun()}
	if a.core.Process != nil {
		at.process = *a.core.Process
	}
	a.jobs.Go(func() {
		var r result
		if err := supervise.Guard(func() error { r = a.driver.do(ctx, work, at); return nil }); err != nil {
			a.crashed <- err
			return
		}
		a.results <- r
	})
}

// commit stores a checkpoint before anything happens that could not be repeated.
// All else, such as streamed text, is read again from the last checkpoint after a crash.
func (a *actor) commit(work job) error {
	c := &a.core
	if c.info.CLI != a.stored.CLI || c.info.Conversation != a.stored.Conversation || c.info.Dir != a.stored.Dir || c.info.PID != a.stored.PID {
		a.learnCLI()
	}
	c.conclude()
	audience := a.manager.audience(c.info.Audience)
	changed := !reflect.DeepEqual(c.info, a.stored)
	if changed || c.mustCommit(work) {
		var records []func(*store.Tx) error
		for _, out := range c.outputs {
			records = append(records, audience.Prepare(c.info, out))
		}
		if err := a.manager.DB.Update(func(tx *store.Tx) error { return a.checkpoint(tx, records) }); err != nil {
			return err
		}
		if a.stored = c.info; changed {
			a.manager.announce(c.info)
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

func (a *actor) checkpoint(tx *store.Tx, records []func(*store.Tx) error) error {
	c := &a.core
	errs := []error{states.Put(tx, a.id, c.state)}
	// Once a session is stored as closed, its Info belongs to Reopen and Prune.
	if a.stored.Closed.IsZero() {
		errs = append(errs, infos.Put(tx, a.id, c.info))
	}
	for _, key := range c.settled {
		errs = append(errs, inputs.Delete(tx, key))
	}
	for _, record := range records {
		errs = append(errs, record(tx))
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
