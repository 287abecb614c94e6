package workflow

import "slices"

// frontier lists, in file order, the unfinished nodes that may have something to
// do. Next looks at no others, so a step costs the same however long the workflow is.
type frontier []*Node

func (f frontier) find(node *Node) (int, bool) {
	return slices.BinarySearchFunc(f, node, func(a, b *Node) int { return a.index - b.index })
}

// moveFrontier follows an event that has been applied.
func (s *State) moveFrontier(e Event) {
	switch node := s.def.Node(e.Payload.Node); {
	case e.Type == RunCreated:
		for _, node := range s.def.Nodes {
			if len(node.Depends) == 0 && node.InLoop == "" {
				s.wake(node)
			}
		}
	case e.Type == CancelRequested:
		s.wake(s.def.Nodes...)
	case node == nil:
	case e.Type == RoundStarted:
		for _, id := range node.Body {
			s.wake(s.def.Node(id))
		}
	case s.step(node).status != "":
		if i, listed := s.frontier.find(node); listed {
			s.frontier = slices.Delete(s.frontier, i, i+1)
		}
		s.wake(node.dependants...)
	}
}

func (s *State) wake(nodes ...*Node) {
	for _, node := range nodes {
		if i, listed := s.frontier.find(node); !listed && s.step(node).status == "" {
			s.frontier = slices.Insert(s.frontier, i, node)
		}
	}
}
