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
	// It is nil while the node is being visited.
	before map[string]*big.Int
	// entries holds the same for the beginning of each loop's body.
	entries map[string]*big.Int
	edges   map[edge]bool
	trail   []string // the nodes being visited
	cyclic  bool
}

type edge struct{ node, dependsOn string }

func checkGraph(def *Definition, f *findings) {
	g := graph{findings: f, def: def, before: map[string]*big.Int{}, entries: map[string]*big.Int{}, edges: map[edge]bool{}}
	for i, node := range def.Nodes {
		node.index, node.final = i, true
	}
	for _, node := range def.Nodes {
		g.claimBody(node)
		for _, id := range node.Depends {
			g.edges[edge{node.ID, id}] = true
			if other := def.Node(id); other != nil {
				other.final = false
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

// link tells each node of a valid definition whom it holds up. A decision waits for the
// whole of its round, and what a body needs from outside has ended before its loop begins.
func (d *Definition) link() {
	for _, node := range d.Nodes {
		needs := node.Depends
		if node.Kind == Decision {
			needs = d.Node(node.InLoop).Body
		}
		for _, id := range needs {
			if other := d.Node(id); other != node && other.InLoop == node.InLoop {
				node.needs++
				other.dependants = append(other.dependants, node)
			}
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
			member.InLoop, member.final, loop.members = loop.ID, false, append(loop.members, member)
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
		case !g.edges[edge{node.InLoop, id}]:
			g.fail(path, "%q is outside the loop, so %q must depend on it too", id, node.InLoop)
		}
	}
}

// visit adds what is implied to node's dependencies: a loop ends after its body, which begins after the loop's dependencies.
func (g *graph) visit(node *Node) *big.Int {
	switch known, seen := g.before[node.ID]; {
	case known != nil:
		return known
	case seen:
		if !g.cyclic {
			cycle := g.trail[slices.Index(g.trail, node.ID):]
			g.fail(node.Path()+".depends", "forms a cycle: %s -> %s", strings.Join(cycle, " -> "), node.ID)
		}
		g.cyclic = true
		return new(big.Int)
	}
	g.trail, g.before[node.ID] = append(g.trail, node.ID), nil
	before := g.reach(node, slices.Concat(node.Depends, node.Body))
	if loop := g.def.Node(node.InLoop); node.InLoop != "" {
		if g.entries[loop.ID] == nil {
			g.entries[loop.ID] = g.reach(loop, loop.Depends)
		}
		before.Or(before, g.entries[loop.ID])
	}
	g.trail, g.before[node.ID] = g.trail[:len(g.trail)-1], before
	return before
}

// reach returns the nodes that node names, and all that those wait for.
func (g *graph) reach(node *Node, ids []string) *big.Int {
	reached := new(big.Int)
	for _, id := range ids {
		if other := g.def.Node(id); other != nil && other != node {
			reached.Or(reached, g.visit(other)).SetBit(reached, other.index, 1)
		}
	}
	return reached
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
		if _, declared := g.def.paramTypes[ref.path[0]]; !declared {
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
