package workflow

import (
	"encoding/json"
	"slices"

	"botmux/assets/texts"
)

// Outline is a Definition as people and pages see it.
type Outline struct {
	ID      string        `json:"workflowId"`
	Version int           `json:"version"`
	Params  []Param       `json:"params,omitempty"`
	Nodes   []NodeOutline `json:"nodes"`
	About
}

// NodeOutline is a Node's place in the graph.
type NodeOutline struct {
	ID            string   `json:"id"`
	Kind          Kind     `json:"type"`
	Description   string   `json:"description,omitempty"`
	DescriptionZh string   `json:"descriptionZh,omitempty"`
	Depends       []string `json:"depends,omitempty"`
	InLoop        string   `json:"loop,omitempty"`
	MaxRounds     int      `json:"maxIterations,omitempty"`
	Bot           string   `json:"bot,omitempty"`
	Executor      Executor `json:"executor,omitempty"`
	Gated         bool     `json:"gated,omitempty"`
	Final         bool     `json:"final,omitempty"` // its output is the run's
}

// Described returns the description for readers of either language.
func (n NodeOutline) Described() texts.Text { return inBoth(n.Description, n.DescriptionZh) }

// Outline describes d.
func (d *Definition) Outline() Outline {
	outline := Outline{ID: d.ID, Version: d.Version, About: d.About, Params: d.Params}
	for _, node := range d.Nodes {
		outline.Nodes = append(outline.Nodes, node.outline())
	}
	return outline
}

func (n *Node) outline() NodeOutline {
	return NodeOutline{
		ID: n.ID, Kind: n.Kind, Description: n.Description, DescriptionZh: n.DescriptionZh, Depends: n.Depends, InLoop: n.InLoop,
		MaxRounds: n.MaxRounds, Bot: n.Bot, Executor: n.Executor, Gated: n.Gate != nil, Final: n.final,
	}
}

// Summary is a run in one line.
type Summary struct {
	ID         string   `json:"runId"`
	Workflow   string   `json:"workflowId"`
	Status     Status   `json:"status"`
	Initiator  Person   `json:"initiator,omitzero"`
	Chat       Chat     `json:"chat,omitzero"`
	Created    Millis   `json:"createdAt"`
	Updated    Millis   `json:"updatedAt"`
	Events     int      `json:"lastSeq"`
	Done       int      `json:"nodesSucceeded"`
	Total      int      `json:"nodesTotal"`
	FailedNode string   `json:"failedNodeId,omitempty"`
	Error      *Failure `json:"error,omitempty"`
}

// Report is a copy of all that is known about a run.
type Report struct {
	Summary
	Revision     string          `json:"revisionId"`
	Params       json.RawMessage `json:"params,omitempty"`
	Output       json.RawMessage `json:"output,omitempty"`
	CancelledBy  Person          `json:"cancelledBy,omitzero"`
	CancelReason string          `json:"cancelReason,omitempty"`
	Nodes        []NodeReport    `json:"nodes"`
	Gates        []Gate          `json:"gates,omitempty"` // open and closed, oldest first
}

// NodeReport is a node in its latest round.
type NodeReport struct {
	NodeOutline
	Status   Status          `json:"status"`
	Round    int             `json:"round,omitempty"`
	Attempts int             `json:"attempts,omitempty"`
	Attempt  string          `json:"attemptId,omitempty"` // the latest
	Session  string          `json:"sessionId,omitempty"` // of that attempt's agent
	Began    Millis          `json:"startedAt,omitempty"`
	Ended    Millis          `json:"finishedAt,omitempty"`
	Output   json.RawMessage `json:"output,omitempty"`
	Error    *Failure        `json:"error,omitempty"`
}

// Report describes the run.
func (s *State) Report() Report {
	r := Report{
		Summary: Summary{
			ID: s.id, Workflow: s.def.ID, Status: s.status, Initiator: s.origin.Initiator, Chat: s.origin.Chat,
			Created: s.created, Updated: s.updated, Events: s.seq, Total: len(s.def.Nodes),
			FailedNode: s.ending.FailedNode, Error: s.ending.Error,
		},
		Revision: s.def.Revision, Params: s.origin.Input, Output: s.ending.Output,
	}
	if s.cancel != nil {
		r.CancelledBy, r.CancelReason = s.cancel.By, s.cancel.Reason
	}
	for _, node := range s.def.Nodes {
		r.Nodes = append(r.Nodes, s.nodeReport(node))
		if s.step(node).status == Succeeded {
			r.Done++
		}
	}
	for _, gate := range s.gates {
		r.Gates = append(r.Gates, *gate)
	}
	if r.Status == "" {
		r.Status = Running
		waits := slices.ContainsFunc(r.Nodes, func(n NodeReport) bool { return n.Status == Waiting })
		works := slices.ContainsFunc(r.Nodes, func(n NodeReport) bool { return n.Kind != Loop && (n.Status == Running || n.Status == Retrying) })
		if waits && !works {
			r.Status = Waiting
		}
	}
	return r
}

func (s *State) nodeReport(node *Node) NodeReport {
	st := s.step(node)
	r := NodeReport{
		NodeOutline: node.outline(), Status: st.status, Round: max(st.round, st.rounds),
		Began: st.began, Ended: st.ended, Output: st.output, Error: st.failure,
	}
	if a := st.attempt; a != nil {
		r.Attempts, r.Attempt, r.Session = a.number, a.id, a.session
		if st.status == "" {
			r.Error = a.failure
		}
	}
	switch {
	case st.status != "":
	case node.InLoop != "" && s.step(s.def.Node(node.InLoop)).status != "":
		r.Status = Skipped
	case st.waiting():
		r.Status = Waiting
	case r.Error != nil:
		r.Status = Retrying
	case st.attempt != nil || st.rounds > 0:
		r.Status = Running
	default:
		r.Status = Pending
	}
	return r
}
