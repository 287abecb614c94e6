package card

import (
	"slices"
	"strconv"
	"strings"
)

const (
	maxQuote = 500
	maxBrand = 1 << 10
)

// Reply is Markdown of any size, on its way to becoming messages.
type Reply struct {
	Title    string // on the first card; optional
	Color    Color
	Quote    string // text that it answers, shown shortened above it
	Markdown string
	Verbatim bool // show Markdown as plain text, wrapped
	// Embeds that Markdown does not place follow it: images at its end, people in the footer.
	Embeds  Embeds
	Brand   string // Markdown for the footer
	Figures string // plain text for the footer
}

// Page is one card of a Reply.
type Page struct {
	Card     Card
	Text     string   // the same as plain text, should the card be refused
	Mentions []Person // those whom Card mentions
}

// Pages returns the reply as cards that each fit, cut between blocks where possible.
func (r Reply) Pages() []Page {
	quote, footer := r.quote(), r.footer(r.Embeds.People)
	// No character takes more bytes in a request than a line separator.
	frame := Card{Title: r.Title, Summary: strings.Repeat("\u2028", maxSummary), Body: []Element{trusted(quote), footer}}
	parts := r.parts(max(MaxSize-frame.Size()-partNumberSize, MaxSize/4))
	if len(parts) == 0 {
		parts = []part{{}}
	}

	pages := make([]Page, len(parts))
	unplaced := slices.Clone(r.Embeds.People)
	for i, p := range parts {
		page := &pages[i]
		page.Text, page.Card.Summary = p.source, summary(p.source)
		if i == 0 {
			page.Card.Title, page.Card.Color = r.Title, r.Color
			page.Card.Add(trusted(quote))
			page.Text = strings.TrimSpace(strings.TrimSpace(r.Title+"\n"+Line(r.Quote, maxQuote)) + "\n\n" + p.source)
		}
		if r.Verbatim {
			page.Card.Add(verbatim(p.source))
		} else {
			page.Card.Add(trusted(p.safe))
		}
		page.Mentions = r.Embeds.mentionedIn(p.safe)
		unplaced = slices.DeleteFunc(unplaced, func(person Person) bool { return slices.Contains(page.Mentions, person) })
		if len(parts) > 1 {
			page.Card.Add(Note(strconv.Itoa(i+1) + "/" + strconv.Itoa(len(parts))))
		}
	}
	last := &pages[len(pages)-1]
	last.Card.Add(r.footer(unplaced))
	last.Mentions = append(last.Mentions, unplaced...)
	return pages
}

// partNumberSize leaves room for the note that numbers a page, and for the element around its Markdown.
const partNumberSize = 512

func (r Reply) parts(size int) []part {
	if r.Verbatim {
		return splitVerbatim(Printable(r.Markdown), size)
	}
	return r.Embeds.split(r.withImages(), size)
}

func (r Reply) quote() string {
	if strings.TrimSpace(r.Quote) == "" {
		return ""
	}
	return "> " + Escape(Line(r.Quote, maxQuote))
}

func (r Reply) footer(people []Person) Element {
	var mentions []string
	for _, person := range people {
		mentions = append(mentions, at(person.OpenID))
	}
	parts := []string{grey(Safe(Head(r.Brand, maxBrand))), grey(Escape(r.Figures)), strings.Join(mentions, " ")}
	return small(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · "))
}

func (r Reply) withImages() string {
	blocks := []string{r.Markdown}
	for i, key := range r.Embeds.Images {
		if key != "" && !strings.Contains(r.Markdown, imageTarget(i)) {
			blocks = append(blocks, "!["+imageTarget(i))
		}
	}
	return strings.Join(blocks, "\n\n")
}
