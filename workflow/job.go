package workflow

import (
	"encoding/json"
	"fmt"
	"slices"

	"botmux/assets/texts"
)

// A Job is an open attempt: a prompt for an agent, or an effect to bring about.
// Doing it a second time, as after a restart, must join or repeat the first.
type Job struct {
	ID       string // the attempt's
	Run      string
	Workflow string
	Node     *Node
	Round    int
	Chat     Chat
	Owner    Person
	Deadline Millis
	Resumed  bool // it was open when the daemon stopped
	Cancel   bool // the run is being cancelled

	Bot     Bot
	Prompt  string
	Session string // empty until ActivityRunning

	Effect    Effect
	Key       string
	KeyExpiry Millis // after this the effect must not be sent again; 0 is never
}

func (p *planner) work(node *Node, st *step) {
	a := st.attempt
	job := Job{
		ID: a.id, Run: p.id, Workflow: p.def.ID, Node: node, Round: st.round, Chat: p.origin.Chat, Owner: p.origin.Initiator,
		Deadline: a.began.add(node.Timeout), Resumed: a.resumed, Cancel: p.cancel != nil,
	}
	if node.Kind == Subagent {
		job.Bot, job.Session = p.origin.Bots[node.ID], a.session
		job.Prompt, _ = decode(a.input).(string)
		p.Jobs = append(p.Jobs, job)
		return
	}
	if life := node.Executor.keyLife(); life > 0 && st.doubt != nil {
		job.KeyExpiry = st.doubt.sent.add(life)
	}
	effect, err := node.Executor.read(a.input)
	switch {
	case a.sent == 0 && job.Cancel:
		p.Record = append(p.Record, job.Cancelled())
	case a.sent != 0 && a.input != nil && hash(Encode(decode(a.input))) != a.inputHash:
		p.Record = append(p.Record, job.Failed(IdempotencyInputMismatch.For(texts.StepInputChanged)))
	case err != nil:
		p.Record = append(p.Record, job.Failed(InputUnrecoverable.For(texts.StepInputLost)))
	case a.sent == 0:
		key := st.key
		if key == "" {
			key = effectKey(p.def.ID, p.def.Revision, p.id, node.ID, a.id, fmt.Sprint(p.created))
		}
		p.record(st, EffectAttempted, Payload{Attempt: a.id, Provider: node.Executor, Key: key, InputHash: hash(Encode(decode(a.input)))})
	default:
		job.Effect, job.Key = effect, st.key
		p.Jobs = append(p.Jobs, job)
	}
}

func (j Job) event(t EventType, p Payload) Event {
	p.Node, p.Round, p.Attempt = j.Node.ID, j.Round, j.ID
	return Event{Type: t, Payload: p}
}

// Running is the event of an agent that has been given the job.
func (j Job) Running(session string) Event {
	return j.event(ActivityRunning, Payload{Session: session})
}

// Done is the event of a job that produced output, which may yet break its node's limits.
func (j Job) Done(output json.RawMessage) Event {
	if failure := j.Node.checkOutput(output); failure != nil {
		return j.Failed(failure)
	}
	return j.event(ActivitySucceeded, Payload{Output: output})
}

// Failed is the event of a job that failed.
func (j Job) Failed(failure *Failure) Event { return j.event(ActivityFailed, Payload{Error: failure}) }

// Cancelled is the event of a job that was given up.
func (j Job) Cancelled() Event { return j.event(ActivityCanceled, Payload{}) }

// Interrupted reports whether an attempt is open, which at start means that it was cut short.
func (s *State) Interrupted() bool {
	return slices.ContainsFunc(s.def.Nodes, func(node *Node) bool { return s.step(node).working() })
}

// A Verdict is a person's answer to a Gate.
type Verdict struct {
	Gate    string
	Approve bool
	By      Person
	Comment string
}

// Decide returns the event that records v, or a texts.Text that says why it does not count.
func (s *State) Decide(v Verdict, now Millis) (Event, error) {
	i := slices.IndexFunc(s.gates, func(g *Gate) bool { return g.ID == v.Gate })
	if i < 0 {
		return Event{}, texts.WorkflowGateClosed
	}
	switch gate := s.gates[i]; {
	case gate.Resolution == Approved || gate.Resolution == Rejected:
		return Event{}, texts.WorkflowGateDecided
	case gate.Resolution == Expired || gate.Deadline != 0 && gate.Deadline <= now:
		return Event{}, texts.WorkflowGateTooLate
	case gate.Resolution != "" || s.cancel != nil:
		return Event{}, texts.WorkflowGateClosed
	case len(gate.Approvers) > 0 && !slices.Contains(gate.Approvers, v.By.ID):
		return Event{}, texts.WorkflowNotApprover
	default:
		p := Payload{Node: gate.Node, Round: gate.Round, Resolution: Rejected, By: v.By, Comment: v.Comment}
		if v.Approve {
			p.Resolution = Approved
		}
		return Event{Type: WaitResolved, Payload: p}, nil
	}
}

// Cancel returns the event that asks the run to stop, or none if it has ended or is stopping.
func (s *State) Cancel(by Person, reason string) []Event {
	if s.Finished() || s.cancel != nil {
		return nil
	}
	return []Event{{Type: CancelRequested, Payload: Payload{By: by, Reason: reason}}}
}
