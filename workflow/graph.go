package workflow

import (
	"math/big"
	"slices"
	"strings"
)

// graph checks how the nodes of a definition name each other.
type graph struct {
	*findings
	def *Definition
	// before holds, for each visited node, one bit for every node that it waits for.
	before map[string]*big.Int
	trail  []string // the nodes being visited
	cyclic bool
}

func checkGraph(def *Definition, f *findings) {
	g := graph{findings: f, def: def, before: map[string]*big.Int{}}
	for i, node := range def.Nodes {
		node.index, node.final = i, true
	}
	for _, node := range def.Nodes {
		g.claimBody(node)
		for _, id := range slices.Concat(node.Depends, node.Body) {
			if other := def.Node(id); other != nil {
				other.final, other.dependants = false, append(other.dependants, node)
			}
		}
	}
	for _, node := range def.Nodes {
		g.checkDepends(node)
		g.visit(node)
	}
	if !slices.ContainsFunc(def.Nodes, func(n *Node) bool { return n.InLoop == "" && len(n.Depends) == 0 }) {
		g.fail("$.nodes", "has nowhere to start: one node outside any loop body must have no dependencies")
	}
	for _, node := range def.Nodes {
		switch {
		case node.Kind == Loop:
			g.checkLoop(node)
		case node.Kind == Decision && node.InLoop == "":
			g.fail(node.Path(), `is a decision outside any loop: put it in a loop's body, or give the next node a "humanGate"`)
		}
		for _, ref := range node.refs {
			g.checkReference(node, ref)
		}
	}
}

// Path is the node's JSON path in its file.
func (n *Node) Path() string { return memberPath("$.nodes", n.ID) }

func (g *graph) claimBody(loop *Node) {
	for i, id := range loop.Body {
		path := itemPath(loop.Path()+".body", i)
		switch member := g.def.Node(id); {
		case member == nil:
			g.fail(path, "there is no node %q", id)
		case member.Kind == Loop:
			g.fail(path, "%q is a loop, and loops do not nest", id)
		case member.InLoop != "":
			g.fail(path, "%q is already in the body of %q", id, member.InLoop)
		default:
			member.InLoop = loop.ID
		}
	}
}

func (g *graph) checkDepends(node *Node) {
	for i, id := range node.Depends {
		path := itemPath(node.Path()+".depends", i)
		switch other := g.def.Node(id); {
		case other == nil:
			g.fail(path, "there is no node %q", id)
		case other == node:
			g.fail(path, "a node cannot depend on itself")
		case other.InLoop == node.InLoop:
		case other.InLoop != "":
			g.fail(path, "%q is in the body of %q: depend on that loop from outside, never on its body", id, other.InLoop)
		case !slices.Contains(g.def.Node(node.InLoop).Depends, id):
			g.fail(path, "%q is outside the loop, so %q must depend on it too", id, node.InLoop)
		}
	}
}

// waitsFor adds what is implied to node's dependencies: a loop ends after its body, which begins after the loop's dependencies.
func (g *graph) waitsFor(node *Node) []string {
	if node.InLoop != "" {
		return slices.Concat(node.Depends, g.def.Node(node.InLoop).Depends)
	}
	return slices.Concat(node.Depends, node.Body)
}

func (g *graph) visit(node *Node) *big.Int {
	if known := g.before[node.ID]; known != nil {
		return known
	}
	before := new(big.Int)
	if start := slices.Index(g.trail, node.ID); start >= 0 {
		if !g.cyclic {
			g.fail(node.Path()+".depends", "forms a cycle: %s -> %s", strings.Join(g.trail[start:], " -> "), node.ID)
		}
		g.cyclic = true
		return before
	}
	g.trail = append(g.trail, node.ID)
	for _, id := range g.waitsFor(node) {
		if other := g.def.Node(id); other != nil && other != node {
			before.Or(before, g.visit(other)).SetBit(before, other.index, 1)
		}
	}
	g.trail = g.trail[:len(g.trail)-1]
	g.before[node.ID] = before
	return before
}

func (g *graph) follows(node *Node, earlier string) bool {
	return g.before[node.ID].Bit(g.def.Node(earlier).index) == 1
}

func (g *graph) checkLoop(loop *Node) {
	var decisions []string
	for _, id := range loop.Body {
		if member := g.def.Node(id); member != nil && member.Kind == Decision {
			decisions = append(decisions, id)
		}
	}
	if len(decisions) != 1 {
		g.fail(loop.Path()+".body", "has %d decisions, but must have exactly one", len(decisions))
		return
	}
	decision := decisions[0]
	if loop.Terminator != decision && loop.Terminator != "" {
		g.fail(loop.Path()+".terminate.node", "must be %q, the decision in the body", decision)
	}
	for _, id := range loop.Body {
		if member := g.def.Node(id); member != nil && !g.cyclic && g.follows(member, decision) {
			g.fail(member.Path()+".depends", "would never run, since a round ends at %q: take it out of the body and depend on %q", decision, loop.ID)
		}
	}
	switch from := loop.OutputFrom; {
	case from == "" && loop.final:
		g.fail(loop.Path()+".output", "is required, since nothing depends on this loop and its output is the run's")
	case from != "" && (from == decision || !slices.Contains(loop.Body, from)):
		g.fail(loop.Path()+".output.from", "must be a node of the body other than its decision")
	}
}

func (g *graph) checkReference(node *Node, ref reference) {
	switch other := g.def.Node(ref.node); {
	case ref.source == fromRun:
	case ref.source == fromParams:
		if g.def.param(ref.path[0]) == nil {
			g.fail(ref.at, "refers to the parameter %q, which is not declared", ref.path[0])
		}
	case other == nil:
		g.fail(ref.at, "refers to the node %q, which does not exist", ref.node)
	case ref.source == fromPrevious:
		if node.InLoop == "" || other.InLoop != node.InLoop {
			g.fail(ref.at, "refers to the round before, which needs %q and %q in the body of one loop", node.ID, ref.node)
		}
	case other == node:
		g.fail(ref.at, "refers to the node's own output, which does not exist yet")
	case other.Kind == Loop && other.OutputFrom == "":
		g.fail(ref.at, `refers to the loop %q, which declares no "output"`, ref.node)
	case node.Kind == Decision && other.InLoop == node.InLoop:
	case !g.cyclic && !g.follows(node, ref.node):
		g.warn(ref.at, `refers to %q, which may not have run yet: add it to "depends"`, ref.node)
	}
}
