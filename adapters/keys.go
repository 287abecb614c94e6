package adapters

import (
	"context"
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

// Live returns the bindings of an action whose keys can be pressed, and are still its own.
func (b Bindings) Live(action string) (live Bindings) {
	for i, binding := range b {
		keys := chord(binding.Keys)
		taken := func(later Binding) bool { return slices.Equal(chord(later.Keys), keys) }
		if binding.Action == action && keys != nil && !slices.ContainsFunc(b[i+1:], taken) {
			live = append(live, binding)
		}
	}
	return live
}

// For returns keys for the first of the actions that has any, or nil.
func (b Bindings) For(actions ...string) []terminal.Key {
	for _, action := range actions {
		if live := b.Live(action); len(live) > 0 {
			return chord(live[0].Keys)
		}
	}
	return nil
}

// PressBound presses keys. If there are none, it returns an UnboundError with the words of unbound.
func PressBound(ctx context.Context, pane terminal.Pane, keys []terminal.Key, unbound texts.Text) error {
	if keys == nil {
		return UnboundError{unbound}
	}
	return pane.Press(ctx, keys...)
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
