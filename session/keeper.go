package session

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/google/uuid"

	"botmux/store"
	"botmux/terminal"
)

const (
	// spareAfter keeps a spare's start from competing with the turn that called for it.
	spareAfter = 500 * time.Millisecond
	// spareCheck is how often a spare is compared with the files that it started from. It always is before it is used.
	spareCheck = time.Minute
	// spareRest follows a spare that did not start, or ended by itself.
	spareRest = 10 * time.Minute
	// claimLasts is how long a spare waits for the launch of the session that was created with its id.
	claimLasts = 10 * time.Second
)

// A keeper starts the spares that the Forecasts call for, and ends all others.
type keeper struct {
	*Manager
	startAt map[string]time.Time // by bot
	checked time.Time
	due     time.Time // of the next review
}

func (m *Manager) keepSpares(ctx context.Context) error {
	k := &keeper{Manager: m, startAt: map[string]time.Time{}}
	for {
		if err := k.review(ctx, k.forecasts()); err != nil && ctx.Err() == nil {
			m.Log.Warn("the spare CLIs are not as they should be", "error", err)
		}
		select {
		case <-ctx.Done():
			return k.endAll(context.WithoutCancel(ctx))
		case <-m.reconsidered:
			k.checked = time.Time{}
			clear(k.startAt)
		case <-m.crowdChanged:
		case <-time.After(time.Until(k.due)):
		}
	}
}

// forecasts are by bot.
func (k *keeper) forecasts() map[string]Forecast {
	all := map[string]Forecast{}
	for _, hooks := range k.hooks {
		if hooks.Forecast == nil {
			continue
		}
		for _, f := range hooks.Forecast() {
			profile, _ := k.Profile(f.Spec.Bot)
			f.Spec.Confined = f.Spec.Confined || profile.ConfineAll
			all[f.Spec.Bot] = f
		}
	}
	return all
}

func (k *keeper) review(ctx context.Context, wanted map[string]Forecast) error {
	now := time.Now()
	thorough := now.Sub(k.checked) >= spareCheck
	if thorough {
		k.checked = now
	}
	k.due = k.checked.Add(spareCheck)
	stored, err := store.Read(k.DB, func(tx *store.Tx) ([]spare, error) { return spares.Values(tx, "") })
	for _, s := range stored {
		f := wanted[s.Spec.Bot]
		switch {
		case !s.Free && k.awaitsLaunch(s.ID, now):
		case s.Free && f.Count > 0 && s.serves(f.Spec) && k.room(s.Spec.Bot) >= 0 && (!thorough || k.fits(ctx, s, f)):
			f.Count--
			wanted[s.Spec.Bot] = f
		default:
			err = errors.Join(err, k.end(ctx, s))
		}
	}
	for bot, f := range wanted {
		if f.Count > 0 && k.room(bot) > 0 && k.mayStart(bot, now) {
			err = errors.Join(err, k.start(ctx, f))
		}
	}
	return err
}

func (k *keeper) reviewAt(at time.Time) {
	if at.Before(k.due) {
		k.due = at
	}
}

func (k *keeper) room(bot string) int {
	profile, _ := k.Profile(bot)
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.freeRoom(bot, profile.MaxLive)
}

// awaitsLaunch reports a spare that a session has claimed, and may yet use.
func (k *keeper) awaitsLaunch(id string, now time.Time) bool {
	k.mu.Lock()
	r := k.reserved[id]
	k.mu.Unlock()
	if _, err := k.Info(id); r == nil || err != nil {
		return false
	}
	if r.claimed.IsZero() {
		r.claimed = now
	}
	k.reviewAt(now.Add(time.Second))
	return now.Sub(r.claimed) < claimLasts
}

func (k *keeper) mayStart(bot string, now time.Time) bool {
	at := k.startAt[bot]
	if now.Sub(at) > spareAfter { // the need is new
		at = now.Add(spareAfter)
		k.startAt[bot] = at
	}
	if now.Before(at) {
		k.reviewAt(at)
	}
	return !now.Before(at)
}

// drive runs work with a driver for a spare, and the job that is its session's first launch.
func (k *keeper) drive(s spare, f Forecast, work func(*driver, launchJob) error) (err error) {
	d := &driver{Machine: &k.Machine, now: time.Now, wakeScreen: func() {}, target: &target{Info: Info{ID: s.ID, Spec: s.Spec}}}
	defer d.release()
	if d.Profile, err = k.Profile(s.Spec.Bot); err != nil {
		return err
	}
	job := launchJob{Number: 1}
	var features hooked
	if features.learn(k.hooks); features.role != nil {
		job.Role, err = store.Read(k.DB, func(tx *store.Tx) (role, error) {
			like, err := Get(tx, f.Like)
			return newRole(features.role(tx, like)), err
		})
	}
	if err != nil {
		return err
	}
	return work(d, job)
}

func (k *keeper) fits(ctx context.Context, s spare, f Forecast) (fits bool) {
	err := k.drive(s, f, func(d *driver, job launchJob) (err error) {
		fits, err = d.checkSpare(ctx, job)
		return err
	})
	if errors.Is(err, terminal.ErrExited) {
		k.startAt[s.Spec.Bot] = time.Now().Add(spareRest)
	}
	return fits
}

func (k *keeper) start(ctx context.Context, f Forecast) error {
	s, bot := spare{ID: uuid.NewString(), Spec: f.Spec}, f.Spec.Bot
	var begun bool
	err := k.drive(s, f, func(d *driver, job launchJob) error {
		if _, err := d.imprint(job, nil); err != nil {
			return err
		}
		k.mu.Lock()
		if begun = k.freeRoom(bot, d.Profile.MaxLive) > 0; begun {
			k.reserved[s.ID] = &reserved{bot: bot}
		}
		k.mu.Unlock()
		if !begun {
			return nil
		}
		if err := spares.Save(k.DB, s.ID, s); err != nil {
			return err
		}
		if err := d.launchSpare(ctx, job); err != nil {
			return err
		}
		return spares.Save(k.DB, s.ID, spare{s.ID, s.Spec, true})
	})
	if err == nil {
		k.startAt[bot] = time.Time{}
		k.reviewAt(time.Now()) // more may be wanted
		return nil
	}
	k.Log.Debug("no spare CLI is started", "bot", bot, "error", err) // a topic's own launch tells people why
	if !begun {
		k.startAt[bot] = time.Now().Add(spareCheck)
		return nil
	}
	k.startAt[bot] = time.Now().Add(spareRest)
	return k.end(ctx, s)
}

// end ends a spare that no launch has dealt with, and forgets it. One that has just been claimed is left to its session.
func (k *keeper) end(ctx context.Context, s spare) (err error) {
	var claimed bool
	if s.Free {
		err = k.DB.Update(func(tx *store.Tx) error {
			claimed = infos.Has(tx, s.ID)
			return spares.Put(tx, s.ID, spare{ID: s.ID, Spec: s.Spec})
		})
	}
	if err != nil || claimed {
		return err
	}
	k.mu.Lock()
	r := k.reserved[s.ID]
	if r != nil {
		r.ending = make(chan struct{})
	}
	k.mu.Unlock()
	if r != nil {
		err = k.endSpare(ctx, s.ID)
		if k.vacate(s.ID, r, err == nil); err != nil {
			return err
		}
	}
	if _, err := k.Info(s.ID); errors.Is(err, ErrNotFound) {
		_, _ = os.Remove(k.filesDir(s.ID)), k.removeSandbox(s.ID) // all but empty
	}
	return k.DB.Update(func(tx *store.Tx) error { return spares.Delete(tx, s.ID) })
}

// vacate lets a launch go on that has waited for the end of its spare, and those in line look again.
func (k *keeper) vacate(id string, r *reserved, ended bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if close(r.ending); ended {
		delete(k.reserved, id)
	}
	r.ending = nil
	for _, other := range k.residents {
		if !other.waitsSince.IsZero() {
			terminal.Nudge(other.inbox.files)
		}
	}
}

// endAll leaves no CLI behind that nobody could see.
func (k *keeper) endAll(ctx context.Context) error {
	stored, err := store.Read(k.DB, func(tx *store.Tx) ([]spare, error) { return spares.Values(tx, "") })
	for _, s := range stored {
		err = errors.Join(err, k.end(ctx, s))
	}
	return err
}
