package sim

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxElements    = 199
	maxTables      = 3
	maxNesting     = 5
	maxElementID   = 20
	maxButtonLabel = 100
	maxInputRunes  = 1000
)

// Card is what can be done with a card. Its words are in [Body.Text], its JSON in [Body.Content].
type Card struct {
	Title    string
	Template string // the header's colour
	Controls []Control
}

// Control is a button, an input, a select or a checker.
type Control struct {
	Tag      string
	Name     string
	Label    string         // a button's text, or another control's placeholder
	Value    map[string]any // what it calls back with
	URL      string         // what a link button opens
	Options  []Option
	Form     string // the name of the form that holds it
	Submit   bool
	Required bool
	Disabled bool

	maxRunes int
}

// Option is one choice of a select.
type Option struct{ Label, Value string }

// Button returns the button with that label, or else the first whose label holds it.
func (c *Card) Button(label string) (Control, bool) {
	if c == nil {
		return Control{}, false
	}
	for _, matches := range []func(string, string) bool{strings.EqualFold, strings.Contains} {
		for _, control := range c.Controls {
			if control.Tag == "button" && matches(control.Label, label) {
				return control, true
			}
		}
	}
	return Control{}, false
}

// cardReader checks a card of schema 2.0 and keeps the first fault that it finds.
type cardReader struct {
	server           *Server
	app              *App
	body             *Body
	lines            []string
	elements, tables int
	ids, names       []string
	err              *Error
}

func (s *Server) readCard(app *App, card object, body *Body) *Error {
	if card["schema"] != "2.0" {
		return s.mistake("card schema %v", card["schema"])
	}
	if field[any](card, "config", "update_multi") == false {
		return refuseCard(300302, "update_multi is false")
	}
	r := cardReader{server: s, app: app, body: body}
	body.Card = &Card{Template: field[string](card, "header", "template")}
	body.Card.Title = r.text(field[any](card, "header", "title"))
	r.text(field[any](card, "header", "subtitle"))
	for _, tag := range field[[]any](card, "header", "text_tag_list") {
		r.text(field[any](tag, "text"))
	}
	r.children(field[[]any](card, "body", "elements"), 0, "")
	switch {
	case r.elements == 0:
		r.fail(200621, "card has no content")
	case r.elements > maxElements:
		r.fail(11310, "element exceeds the limit")
	case r.tables > maxTables:
		r.fail(11310, "card table number over limit; ErrorValue: table")
	}
	body.Text = strings.Join(r.lines, "\n")
	return r.err
}

func (r *cardReader) fail(cause int, format string, args ...any) {
	r.err = cmp.Or(r.err, refuseCard(cause, format, args...))
}

func (r *cardReader) children(elements []any, depth int, form string) {
	if depth > maxNesting {
		r.fail(11310, "containers are nested more than %d deep", maxNesting)
		return
	}
	for _, e := range elements {
		r.element(field[object](e), depth, form)
	}
}

func (r *cardReader) element(e object, depth int, form string) {
	r.elements++
	if id, ok := e["element_id"].(string); ok {
		r.elementID(id)
	}
	tag := field[string](e, "tag")
	if (tag == "form" || tag == "table") && depth > 0 {
		r.fail(200621, "%s is only allowed at the top level", tag)
	}
	switch tag {
	case "hr":
	case "markdown":
		r.markdown(e)
	case "div":
		r.text(e["text"])
	case "img":
		r.image(field[string](e, "img_key"))
	case "table":
		r.tables++
	case "column_set":
		for _, column := range field[[]any](e, "columns") {
			if r.elements++; field[string](column, "tag") != "column" {
				r.fail(200621, "column_set holds only columns")
			}
			r.children(field[[]any](column, "elements"), depth+1, form)
		}
	case "collapsible_panel":
		r.text(field[any](e, "header", "title"))
		r.children(field[[]any](e, "elements"), depth+1, form)
	case "form":
		r.form(e)
	case "button", "input", "select_static", "multi_select_static", "checker":
		r.control(e, form)
	case "action", "note":
		r.fail(200861, "cards of schema V2 no longer support this capability; ErrorValue: unsupported tag %s", tag)
	default:
		r.err = cmp.Or(r.err, r.server.mistake("card tag %q", tag))
	}
}

func (r *cardReader) elementID(id string) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if id == "" || len(id) > maxElementID || !strings.Contains(letters, id[:1]) || strings.Trim(id, letters+"0123456789_") != "" {
		r.fail(200621, "invalid element_id %q", id)
	}
	if slices.Contains(r.ids, id) {
		r.fail(300301, "duplicate element_id %q", id)
	}
	r.ids = append(r.ids, id)
}

// text reads a text node, if there is one, and returns its content.
func (r *cardReader) text(node any) string {
	if node == nil {
		return ""
	}
	r.elements++
	content := field[string](node, "content")
	switch field[string](node, "tag") {
	case "plain_text":
		r.lines = append(r.lines, content)
	case "markdown", "lark_md":
		r.markdown(field[object](node))
	default:
		r.fail(200621, "invalid text node %s", encode(node))
	}
	return content
}

func (r *cardReader) markdown(e object) {
	content, ok := e["content"].(string)
	if !ok {
		r.fail(200621, "markdown needs content")
	}
	facts := scanMarkdown(content)
	r.tables += facts.tables
	for _, key := range facts.images {
		r.image(key)
	}
	for _, id := range facts.mentions {
		if _, _, err := r.server.mentionByID(r.app, id, r.body); err != nil {
			r.fail(100290, "there is an invalid user resource (at/person) in your card; ErrorValue: %s", id)
		}
	}
	r.lines = append(r.lines, html.UnescapeString(content))
}

func (r *cardReader) image(key string) {
	if !r.server.attach(r.app, key, true, r.body) {
		r.fail(200570, "card contains invalid image keys; ErrorValue: image key %s", key)
	}
}

func (r *cardReader) form(e object) {
	name := field[string](e, "name")
	r.name(name, "form")
	r.children(field[[]any](e, "elements"), 1, name)
	if !slices.ContainsFunc(r.body.Card.Controls, func(c Control) bool { return c.Form == name && c.Submit }) {
		r.fail(200621, "there is no submit button in the form container")
	}
}

func (r *cardReader) name(name, tag string) {
	if name == "" || slices.Contains(r.names, name) {
		r.fail(200621, "%s needs a name that is unique in the card, not %q", tag, name)
	}
	r.names = append(r.names, name)
}

func (r *cardReader) control(e object, form string) {
	c := Control{
		Tag: field[string](e, "tag"), Name: field[string](e, "name"), Form: form,
		Submit:   e["form_action_type"] == "submit",
		Required: field[bool](e, "required"), Disabled: field[bool](e, "disabled"),
		maxRunes: cmp.Or(int(field[float64](e, "max_length")), maxInputRunes),
	}
	r.text(e["label"])
	c.Label = cmp.Or(r.text(e["text"]), r.text(e["placeholder"]))
	if form != "" || c.Name != "" {
		r.name(c.Name, c.Tag)
	}
	switch {
	case c.Tag == "button" && utf8.RuneCountInString(c.Label) > maxButtonLabel:
		r.fail(200621, "button text is longer than %d characters", maxButtonLabel)
	case c.maxRunes > maxInputRunes:
		r.fail(200621, "max_length is above %d", maxInputRunes)
	case c.Submit && form == "":
		r.fail(200621, "a submit button is outside any form")
	}
	for _, option := range field[[]any](e, "options") {
		value := field[string](option, "value")
		if value == "" || slices.ContainsFunc(c.Options, func(o Option) bool { return o.Value == value }) {
			r.fail(200621, "options need unique string values, not %q", value)
		}
		c.Options = append(c.Options, Option{Label: r.text(field[any](option, "text")), Value: value})
	}
	for _, behavior := range field[[]any](e, "behaviors") {
		r.behavior(field[object](behavior), &c)
	}
	r.body.Card.Controls = append(r.body.Card.Controls, c)
}

func (r *cardReader) behavior(b object, c *Control) {
	switch b["type"] {
	case "callback":
		if c.Value = field[object](b, "value"); c.Value == nil {
			r.fail(200621, "a callback's value must be an object")
		}
	case "open_url":
		if c.URL = field[string](b, "default_url"); !isWebLink(c.URL) {
			r.fail(200621, "invalid url %q", c.URL)
		}
	default:
		r.err = cmp.Or(r.err, r.server.mistake("behavior %v", b["type"]))
	}
}
