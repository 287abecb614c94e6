package run

import (
	"context"
	"errors"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/session/supervise"
	"botmux/workflow"
)

const (
	// troublePause is the wait before a run that could not write its log is replayed again.
	troublePause = 10 * time.Second
	// longestNap makes a deadline follow the wall clock: timers stand still while the machine sleeps.
	longestNap = time.Minute
	// A report costs as much as its run has nodes, so a large run waits showPause after one for each showNodes of them.
	showPause = 100 * time.Millisecond
	showNodes = 100
)

// A runner is the one writer of a run's log.
type runner struct {
	*Engine
	id       string
	commands chan command // unbuffered: a command that is taken is always answered
	gone     chan struct{}
}

type command struct {
	change func(*workflow.State) ([]workflow.Event, error)
	done   chan outcome
}

type outcome struct {
	report workflow.Report
	err    error
}

func (r *runner) keepGoing(ctx context.Context) {
	for {
		log, err := r.Archive.Load(r.id)
		if err != nil {
			r.Log.Error("skipping a workflow run", "run", r.id, "err", err)
			return
		}
		if err = supervise.Guard(func() error { return r.drive(ctx, log) }); err == nil {
			return
		}
		r.Log.Error("a workflow run is held up, and will go on from its log", "run", r.id, "err", err)
		select {
		case <-ctx.Done():
			return
		case c := <-r.commands:
			c.done <- outcome{err: err}
		case <-time.After(troublePause):
		}
	}
}

// A pass is one stretch of a run in memory, from a replay until the run ends, the daemon stops or a write fails.
type pass struct {
	*runner
	state   *workflow.State
	unsaved []workflow.Event
	shown   workflow.Report
	current bool              // shown is up to date
	showAt  workflow.Millis   // not before
	workers map[string]func() // by attempt: asks the worker to give up
	results chan workflow.Event
	working sync.WaitGroup
}

func (r *runner) drive(ctx context.Context, log *Log) (err error) {
	p := &pass{runner: r, state: log.State, workers: map[string]func(){}, results: make(chan workflow.Event)}
	ctx, stop := context.WithCancel(ctx)
	defer func() {
		stop()
		p.working.Wait()
	}()
	if err := errors.Join(r.Archive.markUnfinished(r.id), log.mendTail(r.Archive.path(r.id))); err != nil {
		return err
	}
	if p.state.Interrupted() {
		err = p.record(workflow.Event{Type: workflow.ResumeStarted})
	}
	for err == nil && ctx.Err() == nil {
		var wake <-chan time.Time
		if wake, err = p.advance(ctx); err == nil && p.state.Finished() {
			return p.finish()
		} else if err == nil {
			err = p.await(ctx, wake)
		}
	}
	return err
}

// advance records what follows from the state, and starts work only once that is on disk.
func (p *pass) advance(ctx context.Context) (wake <-chan time.Time, err error) {
	actions := p.state.Next(workflow.At(time.Now()))
	for ; len(actions.Record) > 0; actions = p.state.Next(workflow.At(time.Now())) {
		if err := p.record(actions.Record...); err != nil {
			return nil, err
		}
	}
	if err := p.save(); err != nil {
		return nil, err
	}
	for _, job := range actions.Jobs {
		p.keepInHand(ctx, job)
	}
	if err := p.show(); err != nil {
		return nil, err
	}
	if !p.current && (actions.Wake == 0 || p.showAt < actions.Wake) {
		actions.Wake = p.showAt
	}
	if actions.Wake != 0 {
		wake = time.After(min(time.Until(actions.Wake.Time()), longestNap))
	}
	return wake, nil
}

func (p *pass) show() error {
	now := time.Now()
	if p.current || workflow.At(now) < p.showAt && !p.state.Finished() {
		return nil
	}
	report := p.state.Report()
	if err := p.Show(p.shown, report); err != nil {
		return err
	}
	p.shown, p.current = report, true
	if report.Total >= showNodes {
		p.showAt = workflow.At(now.Add(time.Duration(report.Total/showNodes) * showPause))
	}
	return nil
}

func (p *pass) await(ctx context.Context, wake <-chan time.Time) error {
	select {
	case <-ctx.Done():
	case <-wake:
	case event := <-p.results:
		if event.Type != workflow.ActivityRunning {
			delete(p.workers, event.Payload.Attempt)
		}
		return p.record(event)
	case c := <-p.commands:
		return p.obey(c)
	}
	return nil
}

func (p *pass) obey(c command) (err error) {
	result := outcome{err: errors.New("the run broke off")}
	defer func() { c.done <- result }()
	events, refusal := c.change(p.state)
	if refusal == nil {
		if err = p.record(events...); err == nil {
			err = p.save()
		}
	}
	result = outcome{p.state.Report(), errors.Join(refusal, err)}
	return err
}

func (p *pass) record(events ...workflow.Event) error {
	for _, event := range events {
		stamped, err := p.state.Append(event, workflow.At(time.Now()))
		if err != nil {
			return err
		}
		p.unsaved, p.current = append(p.unsaved, stamped), false
	}
	return nil
}

func (p *pass) save() error {
	if len(p.unsaved) == 0 {
		return nil
	}
	events := p.unsaved
	p.unsaved = nil
	return appendEvents(p.Archive.path(p.id), events)
}

func (p *pass) finish() error {
	p.Log.Info("workflow run ended", "run", p.id, "status", p.shown.Status)
	if err := p.Agents.Forget(p.id); err != nil {
		return err
	}
	return p.Archive.markFinished(p.id)
}

func (p *pass) keepInHand(ctx context.Context, job workflow.Job) {
	if p.workers[job.ID] == nil {
		wanted, giveUp := context.WithCancel(ctx)
		p.workers[job.ID] = giveUp
		w := worker{Config: p.Config, job: job, wanted: wanted, report: func(event workflow.Event) {
			if ctx.Err() != nil {
				return // whatever a worker makes of being stopped, the attempt stays open
			}
			select {
			case p.results <- event:
			case <-ctx.Done():
			}
		}}
		p.working.Go(func() {
			defer giveUp()
			if err := supervise.Guard(func() error { w.report(w.work(ctx)); return nil }); err != nil {
				w.report(job.Failed(workflow.UnknownProviderError.For(texts.StepBroke.With(err))))
			}
		})
	}
	if job.Cancel {
		p.workers[job.ID]()
	}
}
