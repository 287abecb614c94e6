package sim

import (
	"encoding/json"
	"maps"
	"slices"
)

// shapeSubmit makes the action of a form's submit button what live clients
// send. They want a value at the button's top level, beside its behaviors.
func (s *Server) shapeSubmit(m *Message, action object) error {
	var card any
	_ = json.Unmarshal([]byte(m.Content), &card) // it was checked when it was sent
	if button := named(card, field[string](action, "name")); button != nil && button["value"] == nil {
		return refuse(200340, "the submit button has no value")
	}
	if s.rules.SubmitsNameOnly {
		delete(action, "value")
	}
	return nil
}

// named returns the element of a card that has this name, or nil.
func named(node any, name string) object {
	if field[string](node, "name") == name {
		return field[object](node)
	}
	for _, child := range slices.AppendSeq(slices.Clone(field[[]any](node)), maps.Values(field[object](node))) {
		if found := named(child, name); found != nil {
			return found
		}
	}
	return nil
}

// reverts reports whether the answer to a click is still on its way to m, and will undo an update.
func (s *Server) reverts(m *Message) bool {
	return s.now().Sub(s.clicked[m.ID]) < s.rules.ClickSettles
}
