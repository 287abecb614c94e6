package workflow

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

// Rehearse runs d with nothing real: each agent answers with a sample value, each
// gate is approved and no effect happens. It shows what prompts and inputs come out.
func (d *Definition) Rehearse(params json.RawMessage, now Millis) ([]Event, error) {
	const fake = "rehearsal"
	s := NewState(d, d.ID+"-"+fake)
	origin := Payload{Workflow: d.ID, Revision: d.Revision, Input: params, Chat: Chat{App: "cli_" + fake, ID: "oc_" + fake, Root: "om_" + fake}}
	var log []Event
	r := rehearsal{State: s, asked: d.askedOfOutputs()}
	for next := []Event{{Type: RunCreated, Payload: origin}}; len(next) > 0; next = r.pretend(now) {
		for _, e := range next {
			stamped, err := s.Append(e, now)
			if err != nil {
				return log, err
			}
			log = append(log, stamped)
		}
	}
	return log, nil
}

type rehearsal struct {
	*State
	asked     map[string][][]string
	gatesSeen int
}

func (r *rehearsal) pretend(now Millis) []Event {
	actions := r.Next(now)
	if len(actions.Record) > 0 {
		return actions.Record
	}
	var events []Event
	for _, job := range actions.Jobs {
		events = append(events, job.event(ActivitySucceeded, Payload{Output: Encode(sample(job.Node, r.asked[job.Node.ID]))}))
	}
	for _, gate := range r.gates[r.gatesSeen:] {
		if gate.Resolution == "" {
			approval := Payload{Node: gate.Node, Round: gate.Round, Resolution: Approved, By: Person{Name: "rehearsal"}}
			events = append(events, Event{Type: WaitResolved, Payload: approval})
		}
	}
	r.gatesSeen = len(r.gates)
	return events
}

// askedOfOutputs returns, by node, the paths that references follow into its output.
func (d *Definition) askedOfOutputs() map[string][][]string {
	asked := map[string][][]string{}
	for _, node := range d.Nodes {
		for _, ref := range node.refs {
			if named := d.Node(ref.node); named != nil {
				id := cmp.Or(named.OutputFrom, named.ID)
				asked[id] = append(asked[id], ref.path)
			}
		}
	}
	return asked
}

// sample makes up an output for node: from its schema, or else from what other nodes ask of it.
func sample(node *Node, asked [][]string) any {
	switch {
	case node.Executor == Schedule:
		return map[string]any{"taskId": "<" + node.ID + ".taskId>"}
	case node.Kind == HostExecutor:
		return map[string]any{"messageId": "<" + node.ID + ".messageId>"}
	}
	var value any = map[string]any{}
	if node.Schema != nil {
		value = sampleOf(node.Schema.Schema(), node.ID)
	}
	for _, path := range asked {
		value = withPath(value, path, node.ID)
	}
	return value
}

func sampleOf(schema *jsonschema.Schema, label string) any {
	switch {
	case schema == nil:
		return nil
	case schema.Const != nil:
		return *schema.Const
	case len(schema.Examples) > 0:
		return schema.Examples[0]
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type == "number" || schema.Type == "integer":
		return 1
	case schema.Type == "boolean":
		return true
	case schema.Type == "array":
		return []any{sampleOf(schema.Items, label+".0")}
	case schema.Type == "object" || schema.Properties != nil:
		members := map[string]any{}
		for name, property := range schema.Properties {
			members[name] = sampleOf(property, label+"."+name)
		}
		return members
	}
	return "<" + label + ">"
}

// withPath makes sure that path leads somewhere in value. An object stands in for an array that is too short.
func withPath(value any, path []string, label string) any {
	if len(path) == 0 {
		if value == nil {
			return "<" + label + ">"
		}
		return value
	}
	if items, ok := value.([]any); ok {
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(items) {
			items[i] = withPath(items[i], path[1:], label+"."+path[0])
			return items
		}
	}
	members, ok := value.(map[string]any)
	if !ok {
		members = map[string]any{}
	}
	members[path[0]] = withPath(members[path[0]], path[1:], label+"."+path[0])
	return members
}
