package card

import (
	"slices"
	"strings"
)

// Element is one part of a card's body, in Feishu's JSON form. Build it with
// the functions of this package. The zero Element is left out of a card, and is
// what they return when given nothing to show.
type Element struct {
	Tag      string    `json:"tag"`
	Content  string    `json:"content,omitempty"`
	Text     plainText `json:"text,omitzero"`
	TextSize string    `json:"text_size,omitempty"`

	Elements []Element   `json:"elements,omitempty"`
	Columns  []Element   `json:"columns,omitempty"`
	FlexMode string      `json:"flex_mode,omitempty"`
	Width    string      `json:"width,omitempty"`
	Header   panelHeader `json:"header,omitzero"`

	Weight          int    `json:"weight,omitempty"`
	Padding         string `json:"padding,omitempty"`
	VerticalSpacing string `json:"vertical_spacing,omitempty"`
	BackgroundStyle Color  `json:"background_style,omitempty"`

	Name           string       `json:"name,omitempty"`
	Type           Style        `json:"type,omitempty"`
	Disabled       bool         `json:"disabled,omitempty"`
	Behaviors      []behavior   `json:"behaviors,omitempty"`
	Value          Action       `json:"value,omitzero"`
	FormActionType string       `json:"form_action_type,omitempty"`
	Placeholder    plainText    `json:"placeholder,omitzero"`
	Options        []wireOption `json:"options,omitempty"`
	InitialOption  string       `json:"initial_option,omitempty"`
	DefaultValue   string       `json:"default_value,omitempty"`
	InputType      string       `json:"input_type,omitempty"`
	Rows           int          `json:"rows,omitempty"`
}

type plainText struct {
	Tag     string `json:"tag"`
	Content string `json:"content"`
	Color   Color  `json:"text_color,omitempty"`
}

type panelHeader struct {
	Title plainText `json:"title"`
	Icon  struct {
		Tag   string `json:"tag"`
		Token string `json:"token"`
	} `json:"icon"`
}

func plain(text string) plainText {
	if text = Disarm(text); text == "" {
		return plainText{}
	}
	return plainText{Tag: "plain_text", Content: text}
}

func present(elements []Element) []Element {
	return slices.DeleteFunc(append([]Element{}, elements...), func(e Element) bool { return e.Tag == "" })
}

// trusted shows Markdown that this package has written or made safe.
func trusted(markdown string) Element {
	if strings.TrimSpace(markdown) == "" {
		return Element{}
	}
	return Element{Tag: "markdown", Content: markdown}
}

// Markdown shows anybody's Markdown. Put text into Markdown of your own with [Escape].
func Markdown(markdown string) Element { return trusted(Safe(markdown)) }

// Text shows text as it is.
func Text(text string) Element {
	if node := plain(text); node.Content != "" {
		return Element{Tag: "div", Text: node}
	}
	return Element{}
}

// Code shows text in a code block. language may be empty.
func Code(language, text string) Element {
	if strings.TrimSpace(text) == "" {
		return Element{}
	}
	return trusted(Fence(language, text))
}

// Note shows small grey text, as in a footer.
func Note(text string) Element { return small(grey(Escape(text))) }

func small(markdown string) Element {
	note := trusted(markdown)
	note.TextSize = "notation"
	return note
}

func grey(markdown string) string {
	if markdown == "" {
		return ""
	}
	return "<font color='grey'>" + markdown + "</font>"
}

// Mention shows text with each {@} replaced by a mention of the next person in
// openIDs; those left over come first. It notifies only in a new message, and
// Feishu refuses an id that another app issued.
func Mention(text string, openIDs ...string) Element {
	pieces := strings.SplitN(text, "{@}", len(openIDs)+1)
	leading := len(openIDs) - (len(pieces) - 1)
	var out strings.Builder
	for _, id := range openIDs[:leading] {
		out.WriteString(at(id) + " ")
	}
	out.WriteString(Escape(pieces[0]))
	for i, id := range openIDs[leading:] {
		out.WriteString(at(id) + Escape(pieces[i+1]))
	}
	return trusted(strings.TrimSpace(out.String()))
}

// at mentions one person or bot, and never everyone.
func at(openID string) string {
	if !IsOpenID(openID) {
		return Escape(openID)
	}
	return "<at id=" + openID + "></at>"
}

// IsOpenID reports whether id has the form of an open_id.
func IsOpenID(id string) bool {
	rest, found := strings.CutPrefix(id, "ou_")
	return found && isWord(rest)
}

func isWord(s string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// Rule is a horizontal line.
func Rule() Element { return Element{Tag: "hr"} }

// Panel folds elements away under a title. It cannot hold a Form.
func Panel(title string, elements ...Element) Element {
	panel := Element{Tag: "collapsible_panel", Elements: present(elements)}
	if len(panel.Elements) == 0 {
		return Element{}
	}
	panel.Header.Title = plain(title)
	panel.Header.Icon.Tag, panel.Header.Icon.Token = "standard_icon", "down-small-ccm_outlined"
	return panel
}
