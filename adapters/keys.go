package adapters

import (
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/terminal"
)

// UnboundError means that the user's key bindings leave no key to press, so trying again would not help.
type UnboundError struct{ texts.Text }

// Unwrap gives the words for the chat.
func (e UnboundError) Unwrap() error { return e.Text }

// A Binding gives a key, or a chord of keys with spaces between them, an action in a CLI.
type Binding struct{ Keys, Action string }

// Bindings are a CLI's defaults followed by its user's own. A later one takes its keys from an earlier one.
type Bindings []Binding

// For returns keys for the first of the actions that has any which can be pressed, or nil.
func (b Bindings) For(actions ...string) []terminal.Key {
	for _, action := range actions {
		for i, binding := range b {
			keys := chord(binding.Keys)
			taken := func(later Binding) bool { return slices.Equal(chord(later.Keys), keys) }
			if binding.Action == action && keys != nil && !slices.ContainsFunc(b[i+1:], taken) {
				return keys
			}
		}
	}
	return nil
}

func chord(names string) (keys []terminal.Key) {
	for name := range strings.FieldsSeq(names) {
		key, ok := terminal.ParseKey(name)
		if !ok {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}
