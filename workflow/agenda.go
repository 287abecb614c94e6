package workflow

import (
	"cmp"
	"slices"
)

// agenda files each unfinished node under what it waits for. Next looks only at
// those that can move, so a step costs the same however long or wide the workflow is.
// A node that waits for another node, or for a person with no deadline, is in no list.
type agenda struct {
	active list           // at work, or with something to record
	timed  list           // waiting for a gate's deadline or a retry
	queued map[lane]*list // waiting for room
	slots  map[*Node]slot
}

// A lane is the nodes that compete for one bot, or all the executors.
type lane struct {
	kind Kind
	bot  string
}

// A list is ordered by time, where it has times, and then by the file.
type list []slot

type slot struct {
	in   *list
	at   Millis
	node *Node
}

func (l list) find(s slot) int {
	i, _ := slices.BinarySearchFunc(l, s, func(a, b slot) int {
		return cmp.Or(cmp.Compare(a.at, b.at), a.node.index-b.node.index)
	})
	return i
}

// move takes node off its list, and puts it on another unless that is nil.
func (a *agenda) move(node *Node, to *list, at Millis) {
	if old, listed := a.slots[node]; listed {
		i := old.in.find(old)
		*old.in = slices.Delete(*old.in, i, i+1)
		delete(a.slots, node)
	}
	if to != nil {
		s := slot{to, at, node}
		*to, a.slots[node] = slices.Insert(*to, to.find(s), s), s
	}
}

// tally counts the ends of the nodes that a step waits for.
type tally struct{ succeeded, failed int }

// readiness looks at what node waits for. A round in which one node has failed starts nothing more.
func (s *State) readiness(node *Node) (ready, hopeless bool) {
	t := s.tallies[s.step(node).stepKey]
	loop := s.steps[stepKey{node: node.InLoop}]
	return t.succeeded == node.needs, t.failed > 0 || loop != nil && loop.firstFailed != nil
}

// follow brings the agenda up to date with an event that has been applied.
func (s *State) follow(e Event) {
	switch node := s.def.Node(e.Payload.Node); {
	case e.Type == RunCreated || e.Type == CancelRequested:
		s.refile(s.def.Nodes...)
	case node == nil:
	case e.Type == RoundStarted:
		s.step(node).open = len(node.members)
		s.refile(node)
		s.refile(node.members...)
	case s.step(node).status != "":
		s.release(node)
	default:
		s.refile(node)
	}
	for timed := &s.agenda.timed; len(*timed) > 0 && (*timed)[0].at <= s.updated; {
		s.refile((*timed)[0].node)
	}
}

// release tells those that wait for node that it has ended.
func (s *State) release(node *Node) {
	st := s.step(node)
	for _, dependant := range node.dependants {
		key := stepKey{dependant.ID, st.round}
		t := s.tallies[key]
		if st.status == Succeeded {
			t.succeeded++
		} else {
			t.failed++
		}
		s.tallies[key] = t
	}
	s.refile(node)
	s.refile(node.dependants...)
	if node.InLoop == "" {
		s.open--
		return
	}
	loop := s.def.Node(node.InLoop)
	rounds := s.step(loop)
	if rounds.open--; st.status == Failed && rounds.firstFailed == nil {
		rounds.firstFailed = st
		s.refile(loop.members...)
	}
	s.refile(loop)
}

func (s *State) refile(nodes ...*Node) {
	for _, node := range nodes {
		to, at := s.listFor(node)
		s.agenda.move(node, to, at)
	}
}

func (s *State) listFor(node *Node) (*list, Millis) {
	st, active := s.step(node), &s.agenda.active
	switch ready, hopeless := s.readiness(node); {
	case st.status != "" || st.open > 0 || node.InLoop != "" && st.round == 0:
		return nil, 0
	case s.cancel != nil:
		return active, 0
	case st.retryAt > s.updated:
		return &s.agenda.timed, st.retryAt
	case st.retryAt != 0:
		return s.queue(node), 0
	case st.attempt != nil || hopeless:
		return active, 0
	case !ready || st.waiting() && st.gate.Deadline == 0:
		return nil, 0
	case st.waiting() && st.gate.Deadline > s.updated:
		return &s.agenda.timed, st.gate.Deadline
	case node.Kind == Loop || node.Kind == Decision || !st.cleared(node):
		return active, 0
	}
	return s.queue(node), 0
}

func (s *State) queue(node *Node) *list {
	key := lane{node.Kind, s.origin.Bots[node.ID].App}
	if s.agenda.queued[key] == nil {
		s.agenda.queued[key] = new(list)
	}
	return s.agenda.queued[key]
}

// candidates returns, in file order, the nodes that may have something to do now.
func (p *planner) candidates() []slot {
	slots := slices.Clone(p.agenda.active)
	for _, s := range p.agenda.timed {
		if !p.due(s.at) {
			break
		}
		slots = append(slots, s)
	}
	for lane, queue := range p.agenda.queued {
		room := max(p.def.MaxConcurrency-p.busy, 0)
		if lane.kind == Subagent {
			room = min(room, 1)
		}
		slots = append(slots, (*queue)[:min(room, len(*queue))]...)
	}
	slices.SortFunc(slots, func(a, b slot) int { return a.node.index - b.node.index })
	return slots
}
