package run

import (
	"context"
	"time"

	"botmux/assets/texts"
	"botmux/session/backoff"
	"botmux/store/config"
	"botmux/workflow"
)

const (
	// catchUp lets a session read an answer that came in time, but while the daemon was down.
	catchUp = 15 * time.Second
	// longestCall bounds one sending of an effect, well within the margin on its key's life.
	longestCall = 2 * time.Minute
)

// A worker does one Job.
type worker struct {
	Config
	job    workflow.Job
	wanted context.Context // ends when the run is cancelled, too
	report func(workflow.Event)
}

// work returns the event that ends the attempt. Once ctx has ended, that is not recorded.
func (w worker) work(ctx context.Context) workflow.Event {
	if w.job.Effect != nil {
		return w.bringAbout(ctx)
	}
	result := w.job.Cancelled()
	if !w.job.Cancel {
		result = w.ask()
	}
	// The agent goes before the attempt ends, so that a retry never works beside it.
	if ctx.Err() == nil {
		w.dismiss(ctx)
	}
	return result
}

func (w worker) ask() workflow.Event {
	job := w.job
	session, err := w.Agents.Start(job)
	if err != nil {
		return job.Failed(workflow.FailureOf(err, workflow.WorkerCrashed))
	}
	if session != job.Session {
		w.report(job.Running(session))
	}
	allowed := time.Until(job.Deadline.Time())
	if job.Resumed {
		allowed = max(allowed, catchUp)
	}
	ctx, cancel := context.WithTimeout(w.wanted, allowed)
	defer cancel()
	answer, err := w.Agents.Await(ctx, job)
	switch {
	case w.wanted.Err() != nil:
		return job.Cancelled()
	case err != nil && ctx.Err() != nil:
		return job.Failed(workflow.LeaseExpired.For(texts.StepTimedOut.With(job.Node.Timeout)))
	case err != nil:
		return job.Failed(workflow.FailureOf(err, workflow.WorkerCrashed))
	}
	output, err := workflow.Output(answer, job.Prompt)
	if err != nil {
		return job.Failed(workflow.FailureOf(err, workflow.OutputSchemaViolation))
	}
	return job.Done(output)
}

func (w worker) dismiss(ctx context.Context) {
	terminal, err := w.Agents.Stop(ctx, w.job)
	if err == nil && terminal != "" {
		err = config.WriteFile(w.Archive.terminalFile(w.job.Run, w.job.ID), []byte(terminal), 0o600)
	}
	if err != nil && ctx.Err() == nil {
		w.Log.Warn("ending a workflow's agent", "attempt", w.job.ID, "err", err)
	}
}

// bringAbout is not interrupted by a cancel, which must learn the outcome first.
// An effect that a restart left open is repeated until there is a clear answer.
func (w worker) bringAbout(ctx context.Context) workflow.Event {
	job := w.job
	pauses := backoff.Pauses{First: time.Second, Longest: time.Minute}
	for {
		if job.KeyExpiry != 0 && workflow.At(time.Now()) >= job.KeyExpiry {
			return job.Failed(workflow.TTLExpired.For(texts.StepTooLate))
		}
		output, err := w.submit(ctx)
		if err == nil {
			return job.Done(workflow.Encode(output))
		}
		failure := workflow.FailureOf(err, workflow.NetworkError)
		if !job.Resumed || failure.Class != workflow.Retryable || !backoff.Sleep(w.wanted, pauses.Next()) {
			return job.Failed(failure)
		}
	}
}

func (w worker) submit(ctx context.Context) (map[string]string, error) {
	if task, ok := w.job.Effect.(workflow.Task); ok {
		id, err := w.Effects.Schedule(w.job, task)
		return map[string]string{"taskId": id}, err
	}
	ctx, cancel := context.WithTimeout(ctx, min(w.job.Node.Timeout, longestCall))
	defer cancel()
	message, _ := w.job.Effect.(workflow.Message)
	id, err := w.Effects.Send(ctx, w.job, message)
	return map[string]string{"messageId": id}, err
}
