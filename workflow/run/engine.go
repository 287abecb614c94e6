// Package run carries workflows out. Each run has an event log on disk, which is
// its only state, and one goroutine that appends to it and does what
// [workflow.State.Next] asks for.
package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/workflow"
)

// Agents do the work of subagent nodes. An error is WorkerCrashed unless it holds a *workflow.Failure.
type Agents interface {
	// Resolve says what a bot's name means for node, or refuses with a texts.Text. dir, if set, replaces the bot's own.
	Resolve(name, dir string, node *workflow.Node) (workflow.Bot, error)
	// Start gives the job to a fresh agent, unless one has it already, and returns that agent's session.
	Start(job workflow.Job) (session string, err error)
	// Await returns the agent's answer, even one that came while nobody waited.
	Await(ctx context.Context, job workflow.Job) (string, error)
	// Stop ends the job's agent, if there is one, and returns what its terminal showed.
	Stop(ctx context.Context, job workflow.Job) (terminal string, err error)
	// Forget drops what is kept about the jobs of a finished run.
	Forget(run string) error
}

// Effects bring about what executors ask for, at most once for each Job.Key. An
// error leaves the outcome unknown unless it holds a *workflow.Failure.
type Effects interface {
	Send(ctx context.Context, job workflow.Job, message workflow.Message) (messageID string, err error)
	Schedule(job workflow.Job, task workflow.Task) (taskID string, err error)
}

// Config is what an Engine needs.
type Config struct {
	Archive Archive
	Agents  Agents
	Effects Effects
	// Show is told of changes once they are on disk, in a large run several at a time. before is
	// what it was last told, and is empty after a restart, so it must bear being told a thing twice.
	Show func(before, now workflow.Report) error
	Log  *slog.Logger
}

// Engine keeps every unfinished run going. Its methods wait until Run has been called.
type Engine struct {
	Config
	lookups chan lookup
	// creating keeps a run that is being created from being taken for what a crash has left of one.
	creating sync.Mutex
}

type lookup struct {
	id    string
	found chan *runner
}

// New returns an Engine.
func New(config Config) *Engine {
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Engine{Config: config, lookups: make(chan lookup)}
}

// Run resumes the unfinished runs and serves new ones. When ctx ends, agents are left working.
func (e *Engine) Run(ctx context.Context) error {
	e.creating.Lock()
	unfinished, err := e.Archive.sweep()
	e.creating.Unlock()
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	runners, exited := map[string]*runner{}, make(chan *runner)
	launch := func(id string) {
		r := &runner{Engine: e, id: id, commands: make(chan command), gone: make(chan struct{})}
		runners[id] = r
		running.Go(func() {
			r.keepGoing(ctx)
			select {
			case exited <- r:
			case <-ctx.Done():
			}
			close(r.gone)
		})
	}
	for _, id := range unfinished {
		launch(id)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case r := <-exited:
			delete(runners, r.id)
		case l := <-e.lookups:
			if runners[l.id] == nil {
				launch(l.id)
			}
			l.found <- runners[l.id]
		}
	}
}

// Request is what a run is started with.
type Request struct {
	Definition *workflow.Definition
	Arguments  []workflow.Argument
	ID         string // made up if empty
	Chat       workflow.Chat
	Dir        string // where the nodes of workflow.Self work; their bot's directory if empty
	By         workflow.Person
}

// NewID makes a run's id. The same arguments give the same id.
func NewID(def *workflow.Definition, at time.Time, seed string) string {
	sum := sha256.Sum256([]byte(seed))
	stamp := strings.ReplaceAll(at.UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-")
	return fmt.Sprintf("%s-%s-%x", strings.TrimPrefix(def.ID, "."), stamp, sum[:4])
}

// Start creates a run and returns its id. A refusal is a texts.Text, such as WorkflowRunExists.
func (e *Engine) Start(ctx context.Context, r Request) (string, error) {
	def, now := r.Definition, time.Now()
	id := cmp.Or(r.ID, NewID(def, now, rand.Text()))
	if !validRunID(id) {
		return "", texts.WorkflowBadRunID.With(id)
	}
	params, err := def.Bind(r.Arguments)
	if err != nil {
		return "", err
	}
	if err := def.CheckChat(r.Chat); err != nil {
		return "", err
	}
	bots, err := e.freezeBots(r)
	if err != nil {
		return "", err
	}
	origin := workflow.Payload{Workflow: def.ID, Revision: def.Revision, Input: params, Initiator: r.By, Chat: r.Chat, Bots: bots}
	first, err := workflow.NewState(def, id).Append(workflow.Event{Type: workflow.RunCreated, Payload: origin}, workflow.At(now))
	if err == nil {
		e.creating.Lock()
		err = e.Archive.create(def, first)
		e.creating.Unlock()
	}
	if err == nil {
		_, err = e.runner(ctx, id)
	}
	return id, err
}

// freezeBots returns the bot of each subagent node, or a texts.Text that names every mistake.
func (e *Engine) freezeBots(r Request) (map[string]workflow.Bot, error) {
	var mistakes []texts.Text
	bots := map[string]workflow.Bot{}
	for _, node := range r.Definition.Nodes {
		if node.Kind != workflow.Subagent {
			continue
		}
		name, dir := node.Bot, ""
		if name == workflow.Self {
			name, dir = r.Chat.App, r.Dir
		}
		bot, err := e.Agents.Resolve(name, dir, node)
		if bots[node.ID] = bot; err != nil {
			mistakes = append(mistakes, texts.Of(err))
		}
	}
	if len(mistakes) > 0 {
		return nil, texts.WorkflowLines(mistakes)
	}
	return bots, nil
}

// Resume sees that a run is going, as after its log has been mended. It approves nothing.
func (e *Engine) Resume(ctx context.Context, id string) (workflow.Report, error) {
	return e.do(ctx, id, func(*workflow.State) ([]workflow.Event, error) { return nil, nil })
}

// Cancel asks a run to stop. It is harmless on one that has ended.
func (e *Engine) Cancel(ctx context.Context, id string, by workflow.Person, reason string) (workflow.Report, error) {
	return e.do(ctx, id, func(s *workflow.State) ([]workflow.Event, error) { return s.Cancel(by, reason), nil })
}

// Decide records a person's answer to a gate, or refuses it with a texts.Text.
func (e *Engine) Decide(ctx context.Context, id string, verdict workflow.Verdict) (workflow.Report, error) {
	return e.do(ctx, id, func(s *workflow.State) ([]workflow.Event, error) {
		event, err := s.Decide(verdict, workflow.At(time.Now()))
		return []workflow.Event{event}, err
	})
}

// do returns once the events that change asks for are on disk.
func (e *Engine) do(ctx context.Context, id string, change func(*workflow.State) ([]workflow.Event, error)) (workflow.Report, error) {
	c := command{change: change, done: make(chan outcome, 1)}
	for {
		log, err := e.Archive.Load(id)
		if err != nil {
			return workflow.Report{}, err
		}
		if log.State.Finished() {
			_, err := change(log.State)
			return log.State.Report(), err
		}
		r, err := e.runner(ctx, id)
		if err != nil {
			return workflow.Report{}, err
		}
		select {
		case r.commands <- c:
			result := <-c.done
			return result.report, result.err
		case <-r.gone:
		case <-ctx.Done():
			return workflow.Report{}, ctx.Err()
		}
	}
}

func (e *Engine) runner(ctx context.Context, id string) (*runner, error) {
	l := lookup{id: id, found: make(chan *runner, 1)}
	select {
	case e.lookups <- l:
		return <-l.found, nil
	case <-ctx.Done():
		return nil, errors.Join(errors.New("workflows are not being run"), ctx.Err())
	}
}
