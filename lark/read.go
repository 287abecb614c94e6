package lark

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"botmux/assets/texts"
)

// The limits on a merged forward.
const (
	maxForwarded    = 1000
	maxForwardDepth = 8
)

// Read flattens a message, first fetching what an event or a list leaves out:
// the messages in a merged forward, the whole of a card. The Body is usable even
// with an error, since whatever could not be read is a placeholder in it.
// The error is a [texts.Text] if a forward is past its limits.
func (c *Client) Read(ctx context.Context, m Message, lang texts.Lang) (Body, error) {
	if m.Deleted || m.Type != "merge_forward" && m.Type != "interactive" && m.Type != "nonsupport" {
		return m.Body(lang), nil
	}
	family, err := c.withForwarded(ctx, m.ID, true)
	if err != nil && m.Type == "merge_forward" { // asking for the original cards can fail on a forward
		family, err = c.withForwarded(ctx, m.ID, false)
	}
	if err != nil {
		return m.Body(lang), err
	}
	if family[0].Type != "merge_forward" {
		return family[0].Body(lang), nil
	}
	children := map[string][]Message{}
	for _, child := range family[1:] {
		upper := cmp.Or(child.Upper, m.ID)
		children[upper] = append(children[upper], child)
	}
	f := &flattener{lang: lang}
	if len(family)-1 > maxForwarded || !f.forward(m.ID, children, 1) {
		return m.Body(lang), texts.ForwardTooLarge.With(maxForwarded, maxForwardDepth)
	}
	return f.body(), nil
}

// forward reports false if the forward is nested too deep.
func (f *flattener) forward(id string, children map[string][]Message, depth int) bool {
	if depth > maxForwardDepth {
		return false
	}
	held := children[id]
	delete(children, id) // each is written once, whatever the links say
	f.note(texts.BodyForwardBegins.With(len(held)))
	for _, m := range held {
		f.endLine()
		f.write(cmp.Or(m.Sender.Name, m.Sender.ID) + ": ")
		f.holder = m.ID
		if m.Type != "merge_forward" {
			f.message(m)
		} else if !f.forward(m.ID, children, depth+1) {
			return false
		}
	}
	f.endLine()
	f.note(texts.BodyForwardEnds)
	return true
}

// ButtonValue reads the value of a form's button from the card that shows it, since some
// clients call back with only the button's name. It is nil if the card no longer has that button.
func (c *Client) ButtonValue(ctx context.Context, card, name string) (json.RawMessage, error) {
	var family []Message
	err := Persist(ctx, func() (err error) {
		family, err = c.withForwarded(ctx, card, true)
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
