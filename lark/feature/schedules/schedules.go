// Package schedules is what people see of scheduled tasks: /schedule, the API's routes, and the way from a due task to its topic.
package schedules

import (
	"context"
	"errors"
	"time"

	"botmux/lark/api"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/workflow/schedule"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{New: newParts}

func newParts(env command.Env) command.Parts {
	r := &runner{Env: env, openings: supervise.Queue[opening]{DB: env.DB, Bucket: openings, Log: env.Log}}
	return command.Parts{
		Commands: []command.Command{{Name: "/schedule", Usage: taskUsage, Help: taskHelp, Right: route.Operate, Multiline: true, Run: r.command}},
		Routes: []api.Handler{
			List.Handler(r.list), Add.Handler(r.add), Edit.Handler(r.edit), Remove.Handler(r.byID(env.Tasks.Remove)),
			Pause.Handler(r.byID(env.Tasks.Pause)), Resume.Handler(r.byID(env.Tasks.Resume)), RunNow.Handler(r.byID(r.runNow)),
		},
		FromHosts: []string{string(List), string(Add), string(Edit), string(Remove), string(Pause), string(Resume), string(RunNow)},
		Work: map[string]supervise.Child{
			"schedules":          func(ctx context.Context) error { return env.Tasks.Run(ctx, r) },
			"scheduled sessions": func(ctx context.Context) error { return r.openings.Run(ctx, r.open) },
			"lost firings":       func(ctx context.Context) error { return env.Outbox.Lost.Run(ctx, r.noteLost) },
		},
		Prune: env.InTransaction(func(tx *store.Tx, now time.Time) error { return errors.Join(schedule.Prune(tx, now), pruneOpened(tx)) }),
	}
}

func (r *runner) runNow(tx *store.Tx, id string) (schedule.Task, error) {
	return r.Tasks.RunNow(tx, id, r)
}
