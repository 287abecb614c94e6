package daemon

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/feature/workflows"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow"
	"botmux/workflow/agents"
	"botmux/workflow/run"
)

const maxRunsListed = 200

func (d *daemon) wireWorkflows() {
	board := workflows.Board{DB: d.db, Outbox: d.outbox, Lang: func(app string) texts.Lang {
		bot, _ := d.config.Bot(app)
		return bot.Lang
	}}
	engine := run.New(run.Config{
		Archive: d.runs(),
		Agents: agents.New(agents.Config{
			DB: d.db, Sessions: d.sessions, Home: d.Home, Bot: d.botCalled,
			Adapter: func(cli string) (adapters.Adapter, error) { return d.clis().Find(cli) },
			Ask: func(tx *store.Tx, chat workflow.Chat, info session.Info, request session.Request) error {
				return d.topics.Request(tx, info, workflows.PlaceOf(chat), request)
			},
		}),
		Effects: workflows.Effects{DB: d.db, Tasks: d.schedules, Bot: d.botCalled, Client: d.bots.Client},
		Show: func(before, now workflow.Report) error {
			d.events.Publish(control.RunChanged, now.ID)
			return board.Show(before, now)
		},
		Log: d.log,
	})
	d.keep("workflows", engine.Run)
	d.table.Add(workflows.Commands{Engine: engine, Library: run.NewLibrary(".", d.Home), Dir: d.workingDirAt}.Rows())
	workflowAPI{d, engine}.serve()
}

func (d *daemon) runs() run.Archive { return run.Archive(d.Home.WorkflowRunsDir()) }

// botCalled finds a bot by what bots.json calls it, or else by its name in Feishu.
func (d *daemon) botCalled(name string) (bot config.Bot, found bool) {
	current := d.config.Current()
	if bot, found = current.Find(name); found || name == "" {
		return bot, found
	}
	matches := 0
	_ = d.db.View(func(tx *store.Tx) error {
		for _, candidate := range current.Bots {
			if self, _ := contacts.Self(tx, candidate.AppID); self.Name == name {
				bot, matches = candidate, matches+1
			}
		}
		return nil
	})
	return bot, matches == 1
}

func (d *daemon) workingDirAt(call *command.Call) (string, error) {
	if call.Session.ID != "" {
		return call.Session.Dir, nil
	}
	return d.projects.StartDir(call.Bot, call.Place)
}

type workflowAPI struct {
	*daemon
	engine *run.Engine
}

func (w workflowAPI) serve() {
	archive := w.engine.Archive
	control.ListWorkflows.Serve(w.api, func(context.Context, control.None) ([]run.Entry, error) {
		return run.NewLibrary(".", w.Home).List(), nil
	})
	control.StartRun.Serve(w.api, w.start)
	control.ListRuns.Serve(w.api, func(context.Context, control.None) ([]workflow.Summary, error) {
		return archive.List(run.Filter{All: true, Limit: maxRunsListed})
	})
	control.GetRun.Serve(w.api, func(_ context.Context, ref control.RunRef) (workflow.Report, error) {
		return orNoRun(archive.Report(ref.ID))
	})
	control.GetRunEvents.Serve(w.api, func(_ context.Context, ref control.RunRef) ([]workflow.Event, error) {
		log, err := orNoRun(archive.Load(ref.ID))
		if err != nil {
			return nil, err
		}
		return log.Events, nil
	})
	control.GetRunTerminal.Serve(w.api, func(_ context.Context, ref control.AttemptRef) (control.TerminalLog, error) {
		text, err := archive.Terminal(ref.ID, ref.Attempt)
		if errors.Is(err, fs.ErrNotExist) {
			err = control.NotFound(texts.WorkflowNoTerminal)
		}
		return orNoRun(control.TerminalLog{Text: text}, err)
	})
	control.ResumeRun.Serve(w.api, func(ctx context.Context, ref control.RunRef) (workflow.Report, error) {
		return orNoRun(w.engine.Resume(ctx, ref.ID))
	})
	control.CancelRun.Serve(w.api, func(ctx context.Context, c control.RunCancellation) (workflow.Report, error) {
		return orNoRun(w.engine.Cancel(ctx, c.ID, workflow.Person{Name: cmp.Or(c.By, workflow.ByDashboard)}, c.Reason))
	})
	control.DecideGate.Serve(w.api, func(ctx context.Context, g control.GateDecision) (workflow.Report, error) {
		if g.Resolution != workflow.Approved && g.Resolution != workflow.Rejected {
			return workflow.Report{}, control.Fail(http.StatusBadRequest, "bad_request", errors.New(`"resolution" must be "approved" or "rejected"`))
		}
		verdict := workflow.Verdict{Gate: g.Gate, Approve: g.Resolution == workflow.Approved, By: workflow.Person{Name: workflow.ByDashboard}, Comment: g.Comment}
		return orNoRun(w.engine.Decide(ctx, g.ID, verdict))
	})
}

// orNoRun makes an unknown run a 404.
func orNoRun[T any](value T, err error) (T, error) {
	if errors.Is(err, texts.WorkflowNoRun) {
		err = control.NotFound(err)
	}
	return value, err
}

func (w workflowAPI) start(ctx context.Context, r control.RunRequest) (report workflow.Report, err error) {
	request := run.Request{Arguments: r.Params, ID: r.RunID, Dir: r.Dir, By: workflow.Person{Name: cmp.Or(r.By, workflow.ByDashboard)}}
	if request.Definition, err = run.NewLibrary(r.Dir, w.Home).Open(r.Workflow); err != nil {
		return report, err
	}
	switch info, outside := r.Find(w.sessions); {
	case r.Chat != "" || r.Bot != "" || outside != nil && r.SessionID == "":
		request.Chat, err = w.chatOf(r)
	case outside != nil:
		err = outside
	default:
		err = w.db.View(func(tx *store.Tx) error { return inheritTopic(tx, info, &request) })
	}
	if err != nil {
		return report, err
	}
	id, err := w.engine.Start(ctx, request)
	if err != nil {
		return report, err
	}
	return w.engine.Archive.Report(id)
}

// inheritTopic makes a run that an agent starts belong to its topic, and to whoever asked it to.
func inheritTopic(tx *store.Tx, info session.Info, request *run.Request) error {
	place, _, err := topic.PlaceOf(tx, info.ID)
	request.Chat = workflow.Chat{App: info.Bot, ID: place.Chat, Root: place.Root}
	if asker := info.Asked.Sender; asker.ID != "" && !asker.Bot {
		request.By = workflow.Person{ID: asker.ID, Name: asker.Name}
	}
	return err
}

func (w workflowAPI) chatOf(r control.RunRequest) (workflow.Chat, error) {
	if r.Chat != "" && !strings.HasPrefix(r.Chat, "oc_") {
		return workflow.Chat{}, texts.WorkflowBadChat.With(r.Chat)
	}
	bots := w.config.Current().Bots
	if r.Bot == "" && len(bots) > 0 {
		return workflow.Chat{App: bots[0].AppID, ID: r.Chat}, nil
	}
	bot, known := w.botCalled(r.Bot)
	if !known {
		return workflow.Chat{}, texts.WorkflowUnknownBot.With("--bot", r.Bot)
	}
	return workflow.Chat{App: bot.AppID, ID: r.Chat}, nil
}
