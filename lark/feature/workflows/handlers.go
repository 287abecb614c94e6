package workflows

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/workflow"
	"botmux/workflow/run"
)

const maxRunsListed = 200

func (w *workflows) routes() []api.Handler {
	archive := w.engine.Archive
	return []api.Handler{
		List.Handler(func(context.Context, api.None) ([]run.Entry, error) {
			return run.NewLibrary(".", w.Home).List(), nil
		}),
		StartRun.Handler(w.startRun),
		ListRuns.Handler(func(context.Context, api.None) ([]workflow.Summary, error) {
			return archive.List(run.Filter{All: true, Limit: maxRunsListed})
		}),
		GetRun.Handler(func(_ context.Context, ref RunRef) (workflow.Report, error) {
			return orNoRun(archive.Report(ref.ID))
		}),
		GetRunEvents.Handler(func(_ context.Context, ref RunRef) ([]workflow.Event, error) {
			log, err := orNoRun(archive.Load(ref.ID))
			if err != nil {
				return nil, err
			}
			return log.Events, nil
		}),
		GetRunTerminal.Handler(func(_ context.Context, ref AttemptRef) (TerminalLog, error) {
			text, err := archive.Terminal(ref.ID, ref.Attempt)
			if errors.Is(err, fs.ErrNotExist) {
				err = api.NotFound(workflowNoTerminal)
			}
			return orNoRun(TerminalLog{Text: text}, err)
		}),
		ResumeRun.Handler(func(ctx context.Context, ref RunRef) (workflow.Report, error) {
			return orNoRun(w.engine.Resume(ctx, ref.ID))
		}),
		CancelRun.Handler(func(ctx context.Context, c RunCancellation) (workflow.Report, error) {
			return orNoRun(w.engine.Cancel(ctx, c.ID, workflow.Person{Name: cmp.Or(c.By, workflow.ByDashboard)}, c.Reason))
		}),
		DecideGate.Handler(func(ctx context.Context, g GateDecision) (workflow.Report, error) {
			if g.Resolution != workflow.Approved && g.Resolution != workflow.Rejected {
				return workflow.Report{}, api.Fail(http.StatusBadRequest, "bad_request", errors.New(`"resolution" must be "approved" or "rejected"`))
			}
			verdict := workflow.Verdict{Gate: g.Gate, Approve: g.Resolution == workflow.Approved, By: workflow.Person{Name: workflow.ByDashboard}, Comment: g.Comment}
			return orNoRun(w.engine.Decide(ctx, g.ID, verdict))
		}),
	}
}

// orNoRun makes an unknown run a 404.
func orNoRun[T any](value T, err error) (T, error) {
	if errors.Is(err, texts.WorkflowNoRun) {
		err = api.NotFound(err)
	}
	return value, err
}

func (w *workflows) startRun(ctx context.Context, r RunRequest) (report workflow.Report, err error) {
	request := run.Request{Arguments: r.Params, ID: r.RunID, Dir: r.Dir, By: workflow.Person{Name: cmp.Or(r.By, workflow.ByDashboard)}}
	if request.Definition, err = run.NewLibrary(r.Dir, w.Home).Open(r.Workflow); err != nil {
		return report, err
	}
	switch info, outside := r.Find(w.Sessions); {
	case r.Chat != "" || r.Bot != "" || outside != nil && r.SessionID == "":
		request.Chat, err = w.chatOf(r)
		if bot, _ := w.Bots.Bot(request.Chat.App); bot.Host != "" {
			request.Dir = "" // the caller's is on this machine
		}
	case outside != nil:
		err = outside
	default:
		err = w.DB.View(func(tx *store.Tx) error { return inheritTopic(tx, info, &request) })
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
	request.Chat = workflow.Chat{App: info.Bot, ID: place.Chat, Root: place.Shown().Root}
	if asker := info.Asked.Sender; asker.ID != "" && !asker.Bot {
		request.By = workflow.Person{ID: asker.ID, Name: asker.Name}
	}
	return err
}

func (w *workflows) chatOf(r RunRequest) (workflow.Chat, error) {
	if r.Chat != "" && !strings.HasPrefix(r.Chat, "oc_") {
		return workflow.Chat{}, workflowBadChat.With(r.Chat)
	}
	bots := w.Bots.Current().Bots
	if r.Bot == "" && len(bots) > 0 {
		return workflow.Chat{App: bots[0].AppID, ID: r.Chat}, nil
	}
	bot, known := w.botCalled(r.Bot)
	if !known {
		return workflow.Chat{}, texts.WorkflowUnknownBot.With("--bot", r.Bot)
	}
	return workflow.Chat{App: bot.AppID, ID: r.Chat}, nil
}
