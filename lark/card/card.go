// Package card builds Feishu cards (schema 2.0) and makes Markdown safe for
// them. It does no I/O. Every string that it takes is shown as text unless its
// parameter is called markdown, and even that cannot mention anyone or embed anything.
package card

import (
	"encoding/json"
	"strings"
)

// MaxSize is the largest [Card.Size] that we send. Feishu allows 30 KB
// after it has expanded the styling.
const MaxSize = 24 << 10

// Card is a whole card. Its JSON form is Feishu's, and survives a round trip.
type Card struct {
	Title    string // without one, the card has no header
	Subtitle string
	Color    Color
	Summary  string // for the chat list and the notification
	Body     []Element
}

// Color is the colour of a card's header.
type Color string

// The colours that botmux uses.
const (
	Blue   Color = "blue"
	Green  Color = "green"
	Yellow Color = "yellow"
	Orange Color = "orange"
	Red    Color = "red"
	Grey   Color = "grey"
)

// Add appends elements to the body.
func (c *Card) Add(elements ...Element) { c.Body = append(c.Body, elements...) }

type wireCard struct {
	Schema string `json:"schema"`
	Config struct {
		UpdateMulti bool   `json:"update_multi"`
		WidthMode   string `json:"width_mode"`
		Summary     struct {
			Content string `json:"content"`
		} `json:"summary,omitzero"`
	} `json:"config"`
	Header wireHeader `json:"header,omitzero"`
	Body   struct {
		Elements []Element `json:"elements"`
	} `json:"body"`
}

type wireHeader struct {
	Template Color     `json:"template,omitempty"`
	Title    plainText `json:"title"`
	Subtitle plainText `json:"subtitle,omitzero"`
}

// JSON returns the card as a message's content.
func (c Card) JSON() string {
	wire := wireCard{Schema: "2.0"}
	wire.Config.UpdateMulti, wire.Config.WidthMode = true, "fill"
	wire.Config.Summary.Content = Disarm(c.Summary)
	if c.Title != "" {
		wire.Header = wireHeader{Template: c.Color, Title: plain(c.Title), Subtitle: plain(c.Subtitle)}
	}
	wire.Body.Elements = present(c.Body)
	return encode(wire)
}

// MarshalJSON implements [json.Marshaler].
func (c Card) MarshalJSON() ([]byte, error) { return []byte(c.JSON()), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Card) UnmarshalJSON(data []byte) error {
	var wire wireCard
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*c = Card{
		Title: wire.Header.Title.Content, Subtitle: wire.Header.Subtitle.Content, Color: wire.Header.Template,
		Summary: wire.Config.Summary.Content, Body: wire.Body.Elements,
	}
	return nil
}

// Size is what the card weighs in a request, where its JSON is encoded once more, as a string.
func (c Card) Size() int { return len(encode(c.JSON())) }

// weigh returns what text adds to a card's Size.
func weigh(text string) int { return len(encode(encode(text))) }

// encode leaves <, > and & as they are, as the client does.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a card holds only plain values
	return strings.TrimSuffix(out.String(), "\n")
}
