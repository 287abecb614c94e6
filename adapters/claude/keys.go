package claude

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/jsonfile"
	"botmux/terminal"
)

// defaultKeys are the CLI's own bindings for what botmux does, by context. Ctrl+C, with which Clear empties the box, cannot be rebound.
var defaultKeys = map[string]adapters.Bindings{
	"Chat": {
		{Keys: "enter", Action: "chat:submit"}, {Keys: "ctrl+x enter", Action: "chat:queueSubmit"}, {Keys: "escape", Action: "chat:cancel"},
	},
	"Confirmation": {{Keys: "escape", Action: "confirm:no"}},
	"Select":       {{Keys: "escape", Action: "select:cancel"}},
}

func (c *conn) bindingsFile() string { return filepath.Join(c.files.config, "keybindings.json") }

// bindings reads the user's file anew, as the CLI does whenever it changes.
func (c *conn) bindings(context string) adapters.Bindings {
	bindings := slices.Clone(defaultKeys[context])
	file, _ := jsonfile.Read(c.bindingsFile())
	blocks, _ := file.Member("bindings")
	for _, block := range blocks.Children {
		var header struct{ Context string }
		if json.Unmarshal(block.Raw, &header) != nil || header.Context != context {
			continue
		}
		keys, _ := block.Member("bindings")
		for _, key := range keys.Children {
			binding := adapters.Binding{Keys: key.Key}
			_ = json.Unmarshal(key.Raw, &binding.Action) // null unbinds the key
			bindings = append(bindings, binding)
		}
	}
	return bindings
}

// Submit implements adapters.Conn.
func (c *conn) Submit(ctx context.Context, pane terminal.Pane, _ adapters.Submission) error {
	return adapters.PressBound(ctx, pane, c.bindings("Chat").For("chat:submit", "chat:queueSubmit"), texts.NoKeyFor.With(c.bindingsFile(), "chat:submit"))
}

// Interrupt implements adapters.Conn. It closes a dialog if one is up.
func (c *conn) Interrupt(ctx context.Context, pane terminal.Pane) error {
	screen, err := pane.Screen(ctx)
	if err != nil {
		return err
	}
	if !cut(screen).hasBox || c.status().Status == "waiting" {
		return pane.Press(ctx, c.dismissal()...)
	}
	keys := c.bindings("Chat").For("chat:cancel")
	if keys == nil {
		keys = []terminal.Key{terminal.CtrlC}
	}
	return pane.Press(ctx, keys...)
}

// dismissal is the keys that say no to a dialog. Most dialogs are both a list and a confirmation, and either's keys do.
func (c *conn) dismissal() []terminal.Key {
	keys := c.bindings("Select").For("select:cancel")
	if keys == nil {
		keys = c.bindings("Confirmation").For("confirm:no")
	}
	if keys == nil {
		keys = []terminal.Key{terminal.Escape}
	}
	return keys
}
