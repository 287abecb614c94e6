package card

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// Action is the value of a button or a select, which a click brings back.
// Whoever sees the card can read it, so it holds no secret and grants nothing.
type Action struct {
	Name    string            `json:"action"`
	Session string            `json:"session_id,omitempty"`
	Args    map[string]string `json:"args,omitempty"`
}

// With returns the action with one more argument.
func (a Action) With(key, value string) Action {
	args := map[string]string{}
	maps.Copy(args, a.Args)
	args[key] = value
	a.Args = args
	return a
}

// The actions on a session's cards. Each carries the Session.
const (
	ActionStop       = "stop" // with ArgTurn
	ActionRestart    = "restart"
	ActionClose      = "close"
	ActionResume     = "resume"
	ActionWriteLink  = "get_write_link"
	ActionDisconnect = "disconnect"
	ActionTakeOver   = "takeover"
	ActionKey        = "key"    // with ArgTurn, ArgDialog and ArgKey
	ActionDecide     = "decide" // with ArgRequest, ArgDialog and ArgAllow
	ActionAnswer     = "answer" // with ArgRequest and ArgDialog; see ReadAnswers
)

// The arguments of those actions.
const (
	ArgTurn    = "turn"
	ArgRequest = "request"
	ArgDialog  = "dialog"
	ArgKey     = "key"
	ArgAllow   = "allow" // "true" or "false"
	ArgOption  = "option"
)

// Button calls back with its Action, or else opens its URL.
type Button struct {
	Label    string
	Style    Style
	Action   Action
	URL      string
	Disabled bool
}

// Style is how a Button looks. The zero value is the ordinary look.
type Style string

// The styles that stand out.
const (
	Primary Style = "primary"
	Danger  Style = "danger"
)

type behavior struct {
	Type       string `json:"type"`
	Value      Action `json:"value,omitzero"`
	DefaultURL string `json:"default_url,omitempty"`
}

func callback(action Action) []behavior {
	if action.Name == "" {
		return nil
	}
	return []behavior{{Type: "callback", Value: action}}
}

const maxLabel = 100

func (b Button) element() Element {
	button := Element{
		Tag: "button", Text: plain(Line(b.Label, maxLabel-1)), Type: b.Style,
		Disabled: b.Disabled, Behaviors: callback(b.Action),
	}
	if b.Style == "" {
		button.Type = "default"
	}
	if b.URL != "" {
		button.Behaviors = []behavior{{Type: "open_url", DefaultURL: b.URL}}
	}
	return button
}

// Buttons is a row of buttons, which wraps on a phone.
func Buttons(buttons ...Button) Element {
	if len(buttons) == 0 {
		return Element{}
	}
	row := Element{Tag: "column_set", FlexMode: "flow"}
	for _, button := range buttons {
		row.Columns = append(row.Columns, Element{Tag: "column", Width: "auto", Elements: []Element{button.element()}})
	}
	return row
}

// Option is one entry of a Select. Values must differ.
type Option struct{ Label, Value string }

type wireOption struct {
	Text  plainText `json:"text"`
	Value string    `json:"value"`
}

// Select is a drop-down list. Inside a Form it needs a Name; outside, it calls
// back with its Action as soon as an option is chosen.
type Select struct {
	Name        string
	Placeholder string
	Options     []Option
	Chosen      string // the Value shown at first
	Multiple    bool   // only inside a Form
	Action      Action
}

// Element returns the list as part of a card.
func (s Select) Element() Element {
	list := Element{
		Tag: "select_static", Name: s.Name, Width: "fill", Placeholder: plain(s.Placeholder),
		InitialOption: s.Chosen, Behaviors: callback(s.Action),
	}
	if s.Multiple {
		list.Tag = "multi_select_static"
	}
	for _, option := range s.Options {
		list.Options = append(list.Options, wireOption{Text: plain(Line(option.Label, maxLabel-1)), Value: option.Value})
	}
	return list
}

// Input is a text box inside a Form. It takes up to 1,000 characters. value is what it holds at first.
func Input(name, placeholder, value string) Element {
	return Element{Tag: "input", Name: name, Width: "fill", Placeholder: plain(placeholder), DefaultValue: Printable(value)}
}

// Form holds fields and the buttons that submit them: a click brings back the
// button's Action and each field's value under its name. Names must differ
// throughout the card, and a Form goes only at the top level.
//
// A client may take Enter in a one-line box for a click on the form's first button.
// So only a lone box with a lone button has one line, as Enter then sends nothing but
// what was typed; and of several buttons, the Primary one, which agrees, is never first.
func Form(name string, fields []Element, submit ...Button) Element {
	fields, submit = present(fields), slices.Clone(submit)
	for i := range fields {
		if fields[i].Tag == "input" && (len(fields) > 1 || len(submit) > 1) {
			fields[i].InputType, fields[i].Rows = "multiline_text", 2
		}
	}
	if len(submit) > 1 && submit[0].Style == Primary {
		submit[0], submit[1] = submit[1], submit[0]
	}
	row := Buttons(submit...)
	for i, column := range row.Columns {
		button := &column.Elements[0]
		// Some clients want a top-level value too, and some call back with nothing but the name. The action is
		// then read from the card, so the name changes with it: a stale click must not find a newer action.
		sum := sha256.Sum256([]byte(encode(submit[i].Action)))
		button.Name = fmt.Sprintf("%s_%d_%x", name, i, sum[:4])
		button.FormActionType, button.Value = "submit", submit[i].Action
	}
	return Element{Tag: "form", Name: name, Elements: append(fields, row)}
}
