package workflow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

// Status is how far a run, or one of its nodes, has come.
type Status string

// A run is never Pending, Retrying or Skipped.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Waiting   Status = "waiting" // for a person
	Retrying  Status = "retrying"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Skipped   Status = "skipped"
)

// Finished reports whether nothing more will happen.
func (s Status) Finished() bool {
	return s == Succeeded || s == Failed || s == Cancelled || s == Skipped
}

// State is a run as its log describes it. Only Apply changes it.
type State struct {
	def     *Definition
	id      string
	seq     int
	origin  Payload // of RunCreated
	created Millis
	updated Millis
	started bool
	cancel  *Payload
	status  Status  // empty until the run ends
	ending  Payload // of the event that ended it

	params   any // origin.Input, decoded
	open     int // the nodes outside any loop body that have not ended
	agenda   agenda
	tallies  map[stepKey]tally
	steps    map[stepKey]*step
	gates    []*Gate // oldest first
	failures []*step // oldest first
}

// stepKey names one execution of a node. round is 0 outside a loop's body.
type stepKey struct {
	node  string
	round int
}

type step struct {
	stepKey
	status  Status // empty until the node ends
	began   Millis
	ended   Millis
	output  json.RawMessage
	failure *Failure
	gate    *Gate
	attempt *attempt // the latest
	retryAt Millis

	// Of an effect. doubt is the first attempt that sent it with no known outcome.
	// Every attempt shares one key, so that such a sending cannot be doubled.
	key   string
	doubt *attempt

	// Of a loop.
	rounds      int
	inRound     bool
	open        int   // the nodes of this round that have not ended
	firstFailed *step // of its body
}

type attempt struct {
	id        string
	number    int
	began     Millis
	input     json.RawMessage
	session   string
	sent      Millis // when EffectAttempted was recorded
	inputHash string
	resumed   bool   // the daemon restarted while it was open
	status    Status // empty while open
	output    json.RawMessage
	failure   *Failure
}

// A Gate is one question to a person. It counts for one node in one round.
type Gate struct {
	ID         string     `json:"id"` // unique even if the run's id is used again
	Node       string     `json:"nodeId"`
	Round      int        `json:"round,omitempty"`
	Prompt     string     `json:"prompt"`
	Approvers  []string   `json:"approvers,omitempty"`
	Opened     Millis     `json:"openedAt"`
	Deadline   Millis     `json:"deadlineAt,omitempty"`
	Resolution Resolution `json:"resolution,omitempty"` // empty while it is open
	By         Person     `json:"by,omitzero"`
	Comment    string     `json:"comment,omitempty"`
}

// NewState is the state of a run with an empty log.
func NewState(def *Definition, id string) *State {
	s := &State{
		def: def, id: id, steps: map[stepKey]*step{}, tallies: map[stepKey]tally{},
		agenda: agenda{queued: map[lane]*list{}, slots: map[*Node]slot{}},
	}
	for _, node := range def.Nodes {
		if node.InLoop == "" {
			s.open++
		}
	}
	return s
}

// Finished reports whether the run has ended.
func (s *State) Finished() bool { return s.status != "" }

// Append stamps e as the run's next event and applies it.
func (s *State) Append(e Event, now Millis) (Event, error) {
	e.ID, e.Run, e.Time, e.SchemaVersion, e.Actor = s.nextEventID(), s.id, now, SchemaVersion, e.Type.actor()
	return e, s.Apply(e)
}

func (s *State) nextEventID() string { return s.id + "-" + strconv.Itoa(s.seq+1) }

// Apply replays one event. It refuses one that cannot follow those before it.
func (s *State) Apply(e Event) error {
	var err error
	switch {
	case e.ID != s.nextEventID():
		err = fmt.Errorf("its id is %q", e.ID)
	case s.Finished():
		err = errors.New("the run had ended")
	case (e.Type == RunCreated) != (s.seq == 0):
		err = fmt.Errorf("a log has one %s, at its start", RunCreated)
	case e.Payload.Node == "":
		err = s.applyToRun(e)
	default:
		err = s.applyToStep(e)
	}
	if err != nil {
		return fmt.Errorf("event %d (%s) does not fit: %w", s.seq+1, e.Type, err)
	}
	s.seq++
	s.updated = e.Time
	s.follow(e)
	return nil
}

var errUnexpected = errors.New("it was not expected")

func (s *State) applyToRun(e Event) error {
	switch e.Type {
	case RunCreated:
		if e.Payload.Revision != s.def.Revision {
			return errors.New("the run's copy of the workflow has been changed")
		}
		s.origin, s.params, s.created = e.Payload, decode(e.Payload.Input), e.Time
	case RunStarted:
		s.started = true
	case ResumeStarted:
		for _, st := range s.steps {
			if st.working() {
				st.attempt.resumed = true
			}
		}
	case CancelRequested:
		s.cancel = &e.Payload
	case RunSucceeded:
		s.status, s.ending = Succeeded, e.Payload
	case RunFailed:
		s.status, s.ending = Failed, e.Payload
	case RunCanceled:
		s.status = Cancelled
	default:
		return errUnexpected
	}
	return nil
}

func (s *State) applyToStep(e Event) error {
	p := e.Payload
	node, key := s.def.Node(p.Node), stepKey{p.Node, p.Round}
	if node == nil {
		return fmt.Errorf("there is no node %q", p.Node)
	}
	st := s.steps[key]
	if st == nil {
		st = &step{stepKey: key, began: e.Time}
		s.steps[key] = st
	}
	switch {
	case st.status != "" || key != s.step(node).stepKey:
		return errors.New("its node, or its round, had ended")
	case e.Type == NodeSucceeded:
		st.end(Succeeded, e)
	case e.Type == NodeFailed && p.Error != nil:
		st.end(Failed, e)
		s.failures = append(s.failures, st)
	case e.Type == NodeSkipped:
		st.end(Skipped, e)
	case e.Type == NodeCanceled:
		st.end(Cancelled, e)
	case node.Kind == Loop:
		return st.applyToLoop(e)
	case e.Type == WaitCreated && st.gate == nil:
		st.gate = &Gate{
			ID:   fmt.Sprintf("%d-%d", s.seq+1, e.Time),
			Node: p.Node, Round: p.Round, Prompt: p.Prompt, Approvers: p.Approvers, Opened: e.Time, Deadline: p.Deadline,
		}
		s.gates = append(s.gates, st.gate)
	case e.Type == WaitResolved && st.waiting() && (p.Resolution == Approved || p.Resolution == Rejected):
		st.gate.Resolution, st.gate.By, st.gate.Comment = p.Resolution, p.By, p.Comment
	case e.Type == WaitExpired && st.waiting():
		st.gate.Resolution = Expired
	default:
		return st.applyToAttempt(e)
	}
	return nil
}

func (st *step) applyToLoop(e Event) error {
	switch {
	case e.Type == LoopStarted:
	case e.Type == RoundStarted && !st.inRound && e.Payload.Iteration == st.rounds+1:
		st.rounds, st.inRound = e.Payload.Iteration, true
	case e.Type == RoundFinished && st.inRound:
		st.inRound = false
	default:
		return errUnexpected
	}
	return nil
}

func (st *step) applyToAttempt(e Event) error {
	p, a := e.Payload, st.attempt
	switch {
	case e.Type == AttemptCreated && !st.working():
		st.attempt, st.retryAt = &attempt{id: p.Attempt, number: p.AttemptNumber, began: e.Time, input: p.Input}, 0
	case e.Type == BackoffScheduled && a != nil && a.status == Failed:
		st.retryAt = p.NextAttemptAt
	case !st.working() || a.id != p.Attempt:
		return errUnexpected
	case e.Type == ActivityRunning:
		a.session = p.Session
	case e.Type == EffectAttempted:
		a.sent, a.inputHash, a.resumed, st.key = e.Time, p.InputHash, false, p.Key
		st.doubt = cmp.Or(st.doubt, a)
	case e.Type == ActivitySucceeded:
		a.status, a.output, st.doubt = Succeeded, p.Output, nil
	case e.Type == ActivityFailed && p.Error != nil:
		a.status, a.failure = Failed, p.Error
		if st.doubt == a && !a.resumed && p.Error.Code != NetworkError {
			st.doubt = nil // the only sending in doubt got a clear answer
		}
	case e.Type == ActivityCanceled:
		a.status = Cancelled
	default:
		return errUnexpected
	}
	return nil
}

func (st *step) end(status Status, e Event) {
	if st.waiting() {
		st.gate.Resolution = Withdrawn
	}
	st.status, st.ended, st.output, st.failure = status, e.Time, e.Payload.Output, e.Payload.Error
}

func (st *step) waiting() bool { return st.gate != nil && st.gate.Resolution == "" }

// cleared reports whether no gate stands before node's work.
func (st *step) cleared(node *Node) bool {
	return node.Gate == nil || st.gate != nil && (st.gate.Resolution == Approved || st.gate.Resolution == Expired && node.Gate.PassOnTimeout)
}

func (st *step) working() bool { return st.attempt != nil && st.attempt.status == "" }

// step returns node's step in the current round, which is blank if nothing has happened to it.
func (s *State) step(node *Node) *step {
	key := stepKey{node: node.ID}
	if loop := s.steps[stepKey{node: node.InLoop}]; loop != nil {
		key.round = loop.rounds
	}
	if st := s.steps[key]; st != nil {
		return st
	}
	return &step{stepKey: key}
}

// event makes an Event about this step.
func (st *step) event(t EventType, p Payload) Event {
	p.Node, p.Round = st.node, st.round
	return Event{Type: t, Payload: p}
}
