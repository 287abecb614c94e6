package command

import (
	"errors"
	"fmt"
	"slices"

	"botmux/lark/route"
	"botmux/store/config"
)

// Table holds the commands and buttons of all features.
type Table struct {
	Commands []Command
	Buttons  []Button
	// These two are nil unless a feature has one.
	AskOwner    AskOwner
	Transcriber Transcriber
	rules       map[string]route.Rule
}

// NewTable fails if a command or a button has no Right, or a name that is taken, even by a passthrough command.
func NewTable(all []Parts) (t *Table, err error) {
	t = &Table{rules: map[string]route.Rule{}}
	open, reserved := route.Passthrough(config.Bot{})
	others := slices.Concat(open, reserved, []string{"/t", "/topic"})
	add := func(name string, rule route.Rule) {
		if _, taken := t.rules[name]; taken || slices.Contains(others, name) || rule.Right == "" {
			err = errors.Join(err, fmt.Errorf("%s is listed twice or has no right", name))
		}
		t.rules[name] = rule
	}
	for _, parts := range all {
		for _, c := range parts.Commands {
			for _, name := range append([]string{c.Name}, c.Aliases...) {
				add(name, route.Rule{Name: c.Name, Right: c.Right, Multiline: c.Multiline, Mentioned: c.Mentioned, Quiet: c.Quiet, Halts: c.Halts})
			}
		}
		for _, b := range parts.Buttons {
			add(b.Name, route.Rule{Name: b.Name, Right: b.Right})
		}
		t.Commands, t.Buttons = append(t.Commands, parts.Commands...), append(t.Buttons, parts.Buttons...)
		if parts.AskOwner != nil {
			t.AskOwner = parts.AskOwner
		}
		if parts.Transcriber != nil {
			t.Transcriber = parts.Transcriber
		}
	}
	return t, err
}

// Rules is the table as package route reads it.
func (t *Table) Rules() map[string]route.Rule { return t.rules }

// Command finds a command by its Name.
func (t *Table) Command(name string) (Command, bool) {
	for _, c := range t.Commands {
		if c.Name == name {
			return c, true
		}
	}
	return Command{}, false
}

// Button finds a button by its Name.
func (t *Table) Button(name string) (Button, bool) {
	for _, b := range t.Buttons {
		if b.Name == name {
			return b, true
		}
	}
	return Button{}, false
}
