package lark

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
)

// ButtonValue reads the value of a form's button from the card that shows it, since some
// clients call back with only the button's name. It is nil if the card no longer has that button.
func (c *Client) ButtonValue(ctx context.Context, card, name string) (json.RawMessage, error) {
	var family []Message
	err := Persist(ctx, func() (err error) {
		family, err = c.family(ctx, card, true)
		return err
	})
	if err != nil {
		return nil, err
	}
	var root any
	if err := json.Unmarshal([]byte(family[0].Content), &root); err != nil {
		return nil, err
	}
	for nodes := []any{root}; len(nodes) > 0; nodes = nodes[1:] {
		switch node := nodes[0].(type) {
		case []any:
			nodes = append(nodes, node...)
		case map[string]any:
			if node["tag"] == "button" && node["name"] == name {
				return json.Marshal(node["value"])
			}
			nodes = slices.AppendSeq(nodes, maps.Values(node))
		}
	}
	return nil, nil
}
