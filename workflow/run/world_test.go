package run

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"botmux/assets/texts"
	"botmux/workflow"
)

// A world is what lies outside the Engine, and outlives it. Its tests run in a
// synctest bubble, where time passes only when all is at rest.
type world struct {
	t       *testing.T
	archive Archive
	engine  *Engine
	halt    func()

	// answer plays an agent, and trouble may fail a sending before or after it has had its effect.
	answer  func(ctx context.Context, job workflow.Job) (string, error)
	trouble func() (happens bool, err error)

	mu        sync.Mutex
	agents    map[string]bool   // by attempt: whether it still runs
	started   []string          // attempts
	effects   map[string]string // by key: what was sent or scheduled
	calls     int
	shown     workflow.Report
	showings  int
	showError error
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, archive: Archive(t.TempDir()), agents: map[string]bool{}, effects: map[string]string{}, halt: func() {}}
		w.answer = func(_ context.Context, job workflow.Job) (string, error) {
			return block(fmt.Sprintf(`{"text":"%s %d"}`, job.Node.ID, job.Round)), nil
		}
		defer func() { w.halt() }()
		test(w)
	})
}

func block(value string) string { return workflow.OutputOpen + value + workflow.OutputClose }

func hang(ctx context.Context, _ workflow.Job) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

// boot starts an Engine, in place of any that runs, and lets it come to rest.
func (w *world) boot() {
	w.halt()
	w.engine = New(Config{Archive: w.archive, Agents: w, Effects: w, Show: w.show, Log: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { w.check(w.engine.Run(ctx)) })
	w.halt = func() { cancel(); running.Wait() }
	synctest.Wait()
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) parse(nodes string) *workflow.Definition {
	w.t.Helper()
	def, err := workflow.Parse([]byte(`{"workflowId":"w","version":1,"nodes":{` + nodes + `}}`))
	w.check(err)
	return def
}

func (w *world) start(id, nodes string) {
	w.t.Helper()
	if w.engine == nil {
		w.boot()
	}
	_, err := w.engine.Start(w.t.Context(), Request{Definition: w.parse(nodes), ID: id})
	w.check(err)
	synctest.Wait()
}

func (w *world) report(id string) workflow.Report {
	w.t.Helper()
	synctest.Wait()
	log, err := w.archive.Load(id)
	w.check(err)
	return log.State.Report()
}

// want checks a run's status, followed by its error's code if it has one.
func (w *world) want(id, want string) {
	w.t.Helper()
	r := w.report(id)
	got := string(r.Status)
	if r.Error != nil {
		got += " " + string(r.Error.Code)
	}
	if got != want {
		w.t.Fatalf("%s is %s (%v), want %s", id, got, r.Error, want)
	}
}

func (w *world) decide(id string, gate workflow.Gate, approve bool) error {
	_, err := w.engine.Decide(w.t.Context(), id, workflow.Verdict{Gate: gate.ID, Approve: approve, By: workflow.Person{ID: "ou_a"}})
	return err
}

// works reports whether an attempt's agent is running.
func (w *world) works(attempt string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.agents[attempt]
}

func (w *world) show(_, now workflow.Report) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.showError == nil {
		w.shown = now
		w.showings++
	}
	return w.showError
}

func (w *world) Resolve(name, _ string, node *workflow.Node) (workflow.Bot, error) {
	if strings.HasPrefix(name, "unknown") {
		return workflow.Bot{}, texts.WorkflowUnknownBot.With(node.Path(), name)
	}
	return workflow.Bot{App: name}, nil
}

func (w *world) Start(job workflow.Job) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.agents[job.ID]; !known {
		w.agents[job.ID], w.started = true, append(w.started, job.ID)
	}
	return "session of " + job.ID, nil
}

func (w *world) Await(ctx context.Context, job workflow.Job) (string, error) {
	return w.answer(ctx, job)
}

func (w *world) Stop(_ context.Context, job workflow.Job) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.agents[job.ID] = false
	return "screen of " + job.Node.ID, nil
}

func (w *world) Forget(string) error { return nil }

func (w *world) Send(_ context.Context, job workflow.Job, m workflow.Message) (string, error) {
	return w.bringAbout(job.Key, m.Content)
}

func (w *world) Schedule(job workflow.Job, task workflow.Task) (string, error) {
	return w.bringAbout(job.Key, task.Name)
}

func (w *world) bringAbout(key, what string) (id string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls++
	happens := true
	if w.trouble != nil {
		happens, err = w.trouble()
	}
	if happens {
		w.effects[key] = what
	}
	return "id of " + what, err
}
