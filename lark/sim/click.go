package sim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
)

const cardLifetime = 14 * 24 * time.Hour

// Action is a person's use of a control.
type Action struct {
	By        *Account
	MessageID string
	Control   Control
	Input     string         // the value chosen in a select, or typed into an input, outside a form
	Form      map[string]any // for a submit button: strings, or lists of them, by control name
	// Stale lets the control be gone from the card, as on a client that lags behind.
	Stale bool
}

// Toast is what a click shows to the one who clicked. It may be empty.
type Toast struct {
	Type    string `json:"type"`
	Content string `json:"content"`
}

// Act delivers an action to the card's app, once, and waits for the answer. The
// card is locked meanwhile. The error is what the person would be shown.
func (s *Server) Act(ctx context.Context, a Action) (Toast, error) {
	p, err := s.beginAction(a)
	if err != nil {
		return Toast{}, err
	}
	var answer *ack
	select {
	case answer = <-p.answer:
	case <-ctx.Done():
	}
	defer s.edit()()
	s.clicked[a.MessageID] = s.now()
	if s.clicking[a.MessageID]--; s.clicking[a.MessageID] == 0 {
		delete(s.clicking, a.MessageID)
	}
	return s.finishAction(p.app, s.byID[a.MessageID], answer)
}

func (s *Server) beginAction(a Action) (*push, error) {
	defer s.edit()()
	m := s.byID[a.MessageID]
	if err := s.checkAction(m, a); err != nil {
		return nil, err
	}
	app := s.apps[m.Sender.AppID]
	action := object{"tag": a.Control.Tag, "value": a.Control.Value}
	setIf(action, "name", a.Control.Name)
	switch {
	case a.Control.Submit:
		action["form_value"] = a.Form
		if err := s.shapeSubmit(m, action); err != nil {
			return nil, err
		}
	case a.Control.Tag == "input":
		action["input_value"] = a.Input
	default:
		setIf(action, "option", a.Input)
	}
	p := s.newPush(app, "card.action.trigger", s.now().UnixMicro(), object{
		"operator": a.By.ids(app), "token": newID("c-"), "host": "im_message", "action": action,
		"context": object{"open_message_id": m.ID, "open_chat_id": m.Chat.ID},
	})
	p.answer = make(chan *ack, 1)
	s.clicking[m.ID]++
	s.attempt(p)
	return p, nil
}

func (s *Server) checkAction(m *Message, a Action) error {
	if m == nil || m.Card == nil || m.Recalled {
		return errors.New("there is no such card")
	}
	c := a.Control
	current := slices.ContainsFunc(m.Card.Controls, func(other Control) bool { return reflect.DeepEqual(other, c) })
	switch {
	case !m.Chat.has(a.By):
		return fmt.Errorf("%s cannot see that card", a.By.Name)
	case s.now().Sub(m.Created) > cardLifetime:
		return errors.New("the card is older than 14 days")
	case !current && !a.Stale:
		return fmt.Errorf("%q is no longer on the card", c.Label)
	case c.Disabled || c.Value == nil || c.Form != "" && !c.Submit:
		return fmt.Errorf("%q does not call back", c.Label)
	case c.Submit && current:
		return checkForm(m.Card, c.Form, a.Form)
	default:
		return c.check(a.Input)
	}
}

func checkForm(card *Card, form string, values map[string]any) error {
	for name := range values {
		if !slices.ContainsFunc(card.Controls, func(c Control) bool { return c.Form == form && c.Name == name }) {
			return fmt.Errorf("the form has no control named %q", name)
		}
	}
	for _, c := range card.Controls {
		if c.Form != form {
			continue
		}
		value := values[c.Name]
		if c.Required && (value == nil || value == "") {
			return fmt.Errorf("%q is required", c.Name)
		}
		if err := c.check(field[string](value)); err != nil {
			return err
		}
	}
	return nil
}

func (c Control) check(input string) error {
	switch {
	case c.Tag == "input" && utf8.RuneCountInString(input) > c.maxRunes:
		return fmt.Errorf("%q takes at most %d characters", c.Name, c.maxRunes)
	case input != "" && c.Options != nil && !slices.ContainsFunc(c.Options, func(o Option) bool { return o.Value == input }):
		return fmt.Errorf("%q is not among the options", input)
	}
	return nil
}

func (s *Server) finishAction(app *App, m *Message, answer *ack) (Toast, error) {
	if answer == nil {
		return Toast{}, refuse(200341, "the app did not answer in time")
	}
	if answer.Code != 200 {
		return Toast{}, refuse(200671, "the app answered with status %d", answer.Code)
	}
	var response *struct {
		Toast *Toast `json:"toast"`
		Card  *struct {
			Type string `json:"type"`
			Data object `json:"data"`
		} `json:"card"`
	}
	if json.Unmarshal(answer.Data, &response) != nil || response == nil {
		return Toast{}, refuse(200672, "the app's answer is not an object of toast and card: %q", answer.Data)
	}
	var toast Toast
	if response.Toast != nil {
		toast = *response.Toast
		if !slices.Contains([]string{"info", "success", "warning", "error"}, toast.Type) {
			return Toast{}, refuse(200672, "invalid toast type %q", toast.Type)
		}
	}
	if response.Card != nil {
		body, err := s.readBody(app, "interactive", encode(response.Card.Data))
		if err != nil || response.Card.Type != "raw" {
			return Toast{}, refuse(200673, "the app answered with an invalid card: %v", err)
		}
		s.rewrite(m, body)
	}
	return toast, nil
}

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
