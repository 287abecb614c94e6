// Package alerts opens topics for what no person said to the bot: a script's `botmux trigger`, a webhook's event, and
// an alert that is posted in a group. Each is a [Delivery]. One transaction decides what comes of it (admit.go),
// and a queue then opens its topic (open.go).
package alerts

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/route"
	"botmux/session"
	"botmux/session/supervise"
	"botmux/store"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{}, New: func(env command.Env) command.Parts { return newAlerts(env).parts() }}

type alerts struct {
	command.Env
	openings supervise.Queue[job]
	redraws  supervise.Queue[outbox.Place] // the storms whose cards are out of date
	intake   intake
	meters   meters
}

func newAlerts(env command.Env) *alerts {
	return &alerts{
		Env: env, intake: intake{turn: make(chan struct{}, 1)},
		openings: supervise.Queue[job]{DB: env.DB, Bucket: "alerts-openings", Log: env.Log},
		redraws:  supervise.Queue[outbox.Place]{DB: env.DB, Bucket: "alerts-redraws", Log: env.Log},
	}
}

func (a *alerts) parts() command.Parts {
	receive := http.HandlerFunc(a.receive)
	return command.Parts{
		Routes: []api.Handler{
			List.Handler(a.list), Add.Handler(a.add), Edit.Handler(a.edit), Remove.Handler(a.remove), Rotate.Handler(a.rotate),
			Test.Handler(a.test), Deliveries.Handler(a.deliveries), Trigger.Handler(a.trigger),
		},
		Webhooks: map[string]http.Handler{
			"/webhook/{id}": receive, "/webhook/{id}/{$}": receive, "/webhook/{id}/{token}": receive, "/webhook/{id}/{token}/{$}": receive,
		},
		Buttons:  []command.Button{{Name: actionInvestigate, Right: route.Operate, Repeatable: true, Run: a.investigate}},
		Overhear: a.overhear, Session: session.Hooks{Hear: a.hear},
		Work: map[string]supervise.Child{
			"alerts' topics":    func(ctx context.Context) error { return a.openings.Run(ctx, a.open) },
			"storm cards":       func(ctx context.Context) error { return a.redraws.Run(ctx, a.redraw) },
			"message listeners": a.keepListening,
		},
		Prune: a.prune,
	}
}

const (
	keepDeliveries = 14 * 24 * time.Hour
	maxDeliveries  = 10000 // of webhooks and listeners; a trigger's is kept for as long as its key
	keepKeys       = 7 * 24 * time.Hour
)

func (a *alerts) prune(now time.Time) error {
	var oldest string // the first id past maxDeliveries
	err := a.DB.View(func(tx *store.Tx) error {
		if ids := deliveries.Keys(tx, ""); len(ids) > maxDeliveries {
			oldest = ids[maxDeliveries]
		}
		return nil
	})
	files, _ := os.ReadDir(a.bodiesDir()) // there may be none
	for _, file := range files {
		if info, statErr := file.Info(); statErr == nil && now.Sub(info.ModTime()) > keepDeliveries {
			err = errors.Join(err, os.Remove(filepath.Join(a.bodiesDir(), file.Name())))
		}
	}
	return errors.Join(err,
		deliveries.Sweep(a.DB, func(_ *store.Tx, id string, d Delivery) bool {
			surplus := oldest != "" && id >= oldest && d.Source != triggerSource && d.State != Running
			return d.State != Accepted && (surplus || now.Sub(d.Received) > keepDeliveries)
		}),
		answers.Sweep(a.DB, func(tx *store.Tx, id, _ string) bool { return !deliveries.Has(tx, id) }),
		summed.Sweep(a.DB, func(_ *store.Tx, _ string, j job) bool { return now.Sub(j.Received) > incidentQuiet }),
		seenKeys.Sweep(a.DB, func(_ *store.Tx, _ string, s seen) bool { return now.After(s.Until) }),
		incidents.Sweep(a.DB, func(_ *store.Tx, _ string, i incident) bool { return !i.open(now) }),
		budgets.Sweep(a.DB, func(_ *store.Tx, _ string, b budget) bool { return len(b.recent(now)) == 0 }),
		storms.Sweep(a.DB, func(_ *store.Tx, _ string, s storm) bool { return now.Sub(s.Last) > incidentQuiet }),
	)
}
