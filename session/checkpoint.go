package session

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"botmux/store"
)

// How long a checkpoint may wait for the next one, which is about to follow.
const (
	// quickHooks is how long a turn's first card waits for the hooks that precede its paste.
	quickHooks = 3 * time.Millisecond
	// quickTurn is how long the store may lack the news that a turn has begun, which the transcript would tell again.
	quickTurn = 500 * time.Millisecond
)

// errNotStored marks a failure of the disk, which is no fault of the session's.
var errNotStored = errors.New("the checkpoint cannot be written")

// mustCommit reports whether the state has to be on disk before the effects are let out and work begins.
func (c *core) mustCommit(work job) bool {
	_, onlyReads := work.(observeJob)
	return work != nil && !onlyReads && !isHook(work) || len(c.outputs)+len(c.settled)+len(c.replies) > 0 || c.limitChanged || c.dormant()
}

// commitPatience is how long a checkpoint that is called for may be put off, and its effects with it. stored is the Info as last committed.
func (c *core) commitPatience(work job, stored Info) time.Duration {
	cannotWait := func(out Output) bool { view, is := out.(View); return !is || !view.Status.Busy() }
	_, inPromptHooks := c.running.(beforePromptJob)
	switch {
	case len(c.settled)+len(c.replies)+len(c.edits) > 0 || c.limitChanged || slices.ContainsFunc(c.outputs, cannotWait):
		return 0
	case inPromptHooks:
		return quickHooks
	case c.mustCommit(work) || c.info.Status != Working || c.info.Waiting > stored.Waiting:
		return 0
	case c.Queue.Commanding() || c.blind(): // no transcript tells of such a turn
		return 0
	}
	if stored.Waiting, stored.LastActive, stored.Gauge = c.info.Waiting, c.info.LastActive, c.info.Gauge; reflect.DeepEqual(c.info, stored) {
		return quickTurn
	}
	return 0
}

// commit stores a checkpoint before anything happens that could not be repeated.
// All else, such as streamed text, is read again from the last checkpoint after a crash.
// It returns when it must be called again, or zero.
func (a *actor) commit(work job, now time.Time) (due time.Time, err error) {
	c := &a.core
	if c.info.CLI != a.stored.CLI || c.info.Conversation != a.stored.Conversation || c.info.Workspace != a.stored.Workspace || c.info.PID != a.stored.PID {
		a.learnCLI()
	}
	c.conclude()
	if changed := !reflect.DeepEqual(&c.info, &a.stored); changed || c.mustCommit(work) {
		a.putOffSince = cmp.Or(a.putOffSince, now)
		if due = a.putOffSince.Add(c.commitPatience(work, a.stored)); !now.Before(due) {
			due, err = time.Time{}, a.save(changed)
		}
	}
	if due.IsZero() {
		a.putOffSince = time.Time{}
	}
	if err != nil || !due.IsZero() && len(c.outputs) > 0 {
		return due, err
	}
	for _, reply := range c.replies {
		reply()
	}
	if c.frame != nil {
		a.audience().Show(c.info, *c.frame)
	}
	c.effects = effects{}
	return due, nil
}

func (a *actor) save(infoChanged bool) error {
	c, audience := &a.core, a.audience()
	var records []func(*store.Tx) error
	for _, out := range c.outputs {
		records = append(records, func(tx *store.Tx) error { return a.manager.hear(tx, c.info, out) }, audience.Prepare(c.info, out))
	}
	if err := a.update(func(tx *store.Tx) error { return a.checkpoint(tx, records) }); err != nil {
		return err
	}
	if a.stored = c.info; infoChanged {
		a.manager.Changed(c.info)
	}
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
