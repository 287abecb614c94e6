package daemon

import (
	"context"
	"errors"
	"time"

	"botmux/lark/bot"
	"botmux/lark/feature/access"
	"botmux/lark/feature/relay"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/terminal/web"
	"botmux/workflow/schedule"
)

const (
	firstPrune = 10 * time.Minute // well clear of the start
	pruneEvery = 6 * time.Hour
)

func (d *daemon) keepPruning(ctx context.Context) error {
	for wait := firstPrune; ; wait = pruneEvery {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		if err := d.prune(time.Now()); err != nil {
			d.log.Warn("cannot prune old records", "error", err)
		}
	}
}

// prune applies every feature's rule for what has grown old.
func (d *daemon) prune(now time.Time) error {
	err := errors.Join(
		d.sessions.Prune(now, func(tx *store.Tx, info session.Info) error { return topic.Forget(tx, info.ID) }),
		d.runs().Prune(now.Add(-session.KeepClosed)),
		bot.PruneAttachments(d.Home.AttachmentsDir(), now),
		bot.Prune(d.db, now),
		outbox.PruneUnused(d.db, now, topic.Find),
	)
	for _, rule := range []func(*store.Tx, time.Time) error{
		access.Prune, schedule.Prune, relay.Prune, d.projects.Prune, web.Prune, d.agent.Prune, store.PruneAside,
	} {
		err = errors.Join(err, d.db.Update(func(tx *store.Tx) error { return rule(tx, now) }))
	}
	return err
}
