package daemon

import (
	"context"
	"errors"
	"time"

	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/backoff"
	"botmux/store"
	"botmux/terminal/web"
)

const (
	firstPrune = 10 * time.Minute // so that it does not slow the start
	pruneEvery = 6 * time.Hour
)

func (d *daemon) keepPruning(ctx context.Context) error {
	for wait := firstPrune; backoff.Sleep(ctx, wait); wait = pruneEvery {
		if err := d.prune(time.Now()); err != nil {
			d.log.Warn("cannot prune old records", "error", err)
		}
	}
	return nil
}

// prune applies every feature's rule for what has grown old.
func (d *daemon) prune(now time.Time) error {
	err := errors.Join(
		d.sessions.Prune(now, d.forget),
		d.db.Update(func(tx *store.Tx) error { return errors.Join(web.Prune(tx, now), store.PruneAside(tx, now)) }),
	)
	for _, parts := range d.bots.Parts {
		if parts.Prune != nil {
			err = errors.Join(err, parts.Prune(now))
		}
	}
	return err
}

func (d *daemon) forget(tx *store.Tx, info session.Info) (err error) {
	for _, parts := range d.bots.Parts {
		if parts.Forget != nil {
			err = errors.Join(err, parts.Forget(tx, info.ID))
		}
	}
	return errors.Join(err, topic.Forget(tx, info.ID))
}
