package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"time"

	"botmux/assets/texts"
)

// Actions are what a run needs now. Record the events and ask again; once there
// are none, see that each Job is in hand, and ask again at Wake or after any new event.
type Actions struct {
	Record []Event
	Jobs   []Job
	Wake   Millis // 0 if no clock is running
}

// Next is the orchestrator. It depends only on the log and the time, so a run
// goes on in the same way from whichever event its log ends with.
func (s *State) Next(now Millis) Actions {
	switch {
	case s.Finished():
		return Actions{}
	case !s.started:
		return Actions{Record: []Event{{Type: RunStarted}}}
	case s.open == 0:
		return Actions{Record: []Event{s.conclusion()}}
	}
	p := planner{State: s, now: now, busyBots: map[string]bool{}}
	for _, active := range s.agenda.active {
		if s.step(active.node).working() {
			p.occupy(active.node)
		}
	}
	for _, candidate := range p.candidates() {
		p.advance(candidate.node, s.step(candidate.node))
	}
	return p.Actions
}

type planner struct {
	*State
	Actions
	now      Millis
	busy     int
	busyBots map[string]bool
}

func (p *planner) record(st *step, t EventType, payload Payload) {
	p.Record = append(p.Record, st.event(t, payload))
}

func (p *planner) fail(st *step, failure *Failure) { p.record(st, NodeFailed, Payload{Error: failure}) }

// due reports whether at has come, and otherwise asks to be woken then.
func (p *planner) due(at Millis) bool {
	if at > p.now && (p.Wake == 0 || at < p.Wake) {
		p.Wake = at
	}
	return at <= p.now
}

func (p *planner) occupy(node *Node) {
	p.busy++
	if node.Kind == Subagent {
		p.busyBots[p.origin.Bots[node.ID].App] = true
	}
}

func (p *planner) hasRoom(node *Node) bool {
	return p.busy < p.def.MaxConcurrency && (node.Kind != Subagent || !p.busyBots[p.origin.Bots[node.ID].App])
}

func (p *planner) advance(node *Node, st *step) {
	switch {
	case st.working():
		p.work(node, st)
	case st.attempt != nil:
		p.settle(node, st)
	case node.Kind == Loop && st.rounds > 0:
		p.loop(node, st)
	case p.cancel != nil:
		p.record(st, NodeCanceled, Payload{})
	default:
		p.begin(node, st)
	}
}

func (p *planner) begin(node *Node, st *step) {
	switch _, hopeless := p.readiness(node); {
	case hopeless:
		p.record(st, NodeSkipped, Payload{})
	case node.Kind == Loop && st.began == 0:
		p.record(st, LoopStarted, Payload{})
	case node.Kind == Loop:
		p.record(st, RoundStarted, Payload{Iteration: 1})
	case node.Kind != Decision && st.cleared(node):
		p.attempt(node, st)
	default:
		p.tendGate(node, st)
	}
}

// tendGate moves a gate on that is a decision, or has not cleared its node.
func (p *planner) tendGate(node *Node, st *step) {
	switch gate := st.gate; {
	case gate == nil:
		p.openGate(node, st)
	case st.waiting():
		if gate.Deadline != 0 && p.due(gate.Deadline) {
			p.record(st, WaitExpired, Payload{})
		}
	case gate.Resolution == Expired:
		p.fail(st, WaitDeadlineExceeded.For(texts.StepUndecided.With(node.Gate.Deadline)))
	case node.Kind == Decision:
		verdict := map[string]any{"resolution": gate.Resolution, "by": cmp.Or(gate.By.ID, gate.By.Name), "comment": gate.Comment}
		p.record(st, NodeSucceeded, Payload{Output: Encode(verdict)})
	case gate.Comment == "":
		p.fail(st, InputValidationFailed.For(texts.StepRejected.With(gate.By.Text())))
	default:
		p.fail(st, InputValidationFailed.For(texts.StepRejectedWith.With(gate.By.Text(), gate.Comment)))
	}
}

func (p *planner) openGate(node *Node, st *step) {
	prompt, failure := p.bindPrompt(st, node.Path()+".humanGate.prompt", node.Gate.Prompt)
	if failure != nil {
		p.fail(st, failure)
		return
	}
	wait := Payload{Prompt: prompt, Approvers: node.Gate.Approvers}
	if node.Gate.Deadline > 0 {
		wait.Deadline = p.now.add(node.Gate.Deadline)
	}
	p.record(st, WaitCreated, wait)
}

func (p *planner) attempt(node *Node, st *step) {
	if !p.hasRoom(node) {
		return
	}
	input, failure := p.input(node, st)
	if failure != nil {
		p.fail(st, failure)
		return
	}
	number := 1
	if st.attempt != nil {
		number = st.attempt.number + 1
	}
	scope := p.id
	if node.InLoop != "" {
		scope += fmt.Sprintf("::loop::%s.%d", node.InLoop, st.round)
	}
	p.occupy(node)
	p.record(st, AttemptCreated, Payload{Attempt: fmt.Sprintf("%s::work::%s::att-%d", scope, node.ID, number), AttemptNumber: number, Input: input})
}

// settle decides what follows an attempt that has ended.
func (p *planner) settle(node *Node, st *step) {
	switch a := st.attempt; {
	case a.status == Succeeded:
		p.record(st, NodeSucceeded, Payload{Output: a.output})
	case p.cancel != nil && st.doubt != nil:
		p.fail(st, UnknownProviderError.For(texts.StepMayHaveRun.With(node.ID)))
	case p.cancel != nil || a.status == Cancelled:
		p.record(st, NodeCanceled, Payload{})
	case a.failure.Class != Retryable || a.number >= node.Retry.MaxAttempts:
		p.fail(st, a.failure)
	case st.retryAt == 0:
		p.record(st, BackoffScheduled, Payload{NextAttemptAt: p.now.add(node.Retry.delay(a))})
	case p.due(st.retryAt):
		p.attempt(node, st)
	}
}

// delay takes its jitter, up to half either way, from the attempt's id, so that Next stays pure.
func (r RetryPolicy) delay(failed *attempt) time.Duration {
	growth := min(math.Pow(r.Factor, float64(failed.number-1)), maxInteger)
	ms := float64(r.Base.Milliseconds()) * growth
	if r.Jitter {
		h := fnv.New32a()
		_, _ = h.Write([]byte(failed.id))
		ms *= 0.5 + float64(h.Sum32()%1000)/1000
	}
	return time.Duration(min(ms, maxInteger)) * time.Millisecond
}

func (p *planner) loop(node *Node, st *step) {
	decision, failed := p.step(p.def.Node(node.Terminator)), st.firstFailed
	switch {
	case st.inRound:
		p.record(st, RoundFinished, Payload{Iteration: st.rounds})
	case failed == decision && failed.failure.Code == WaitDeadlineExceeded:
		p.fail(st, failed.failure)
	case failed != nil:
		p.fail(st, LoopBodyFailed.For(texts.StepInLoop.With(failed.node, failed.round, failed.failure.Text())))
	case decision.gate != nil && decision.gate.Resolution == Approved:
		var output json.RawMessage
		if node.OutputFrom != "" {
			output = p.step(p.def.Node(node.OutputFrom)).output
		}
		p.record(st, NodeSucceeded, Payload{Output: output})
	case p.cancel != nil:
		p.record(st, NodeCanceled, Payload{})
	case st.rounds >= node.MaxRounds:
		p.fail(st, LoopMaxIterationsExceeded.For(texts.StepLastRound.With(st.rounds)))
	default:
		p.record(st, RoundStarted, Payload{Iteration: st.rounds + 1})
	}
}

// conclusion ends a run whose nodes have all ended. A cancel that left an effect in doubt is not a clean one.
func (s *State) conclusion() Event {
	inDoubt := slices.IndexFunc(s.failures, func(st *step) bool { return st.doubt != nil })
	switch {
	case s.cancel != nil && inDoubt >= 0:
		st := s.failures[inDoubt]
		return Event{Type: RunFailed, Payload: Payload{FailedNode: st.node, Error: st.failure}}
	case s.cancel != nil:
		return Event{Type: RunCanceled}
	case len(s.failures) > 0:
		i := slices.IndexFunc(s.failures, func(st *step) bool { return st.round == 0 })
		st := s.failures[max(i, 0)]
		return Event{Type: RunFailed, Payload: Payload{FailedNode: st.node, Error: st.failure}}
	}
	sinks := slices.DeleteFunc(slices.Clone(s.def.Nodes), func(n *Node) bool { return !n.final })
	if len(sinks) == 1 {
		return Event{Type: RunSucceeded, Payload: Payload{Output: s.step(sinks[0]).output}}
	}
	outputs := map[string]json.RawMessage{}
	for _, node := range sinks {
		outputs[node.ID] = s.step(node).output
	}
	return Event{Type: RunSucceeded, Payload: Payload{Output: Encode(outputs)}}
}
