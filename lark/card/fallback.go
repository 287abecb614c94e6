package card

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	mentionTag     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<at id=[\w-]+></at>`) })
	contactDetails = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[\w.%+-]|&#95;)+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}` +
			`|\+\d{1,3}(?:[ -]?\d){7,12}\b|\b1[3-9]\d[ -]?\d{4}[ -]?\d{4}\b|\b0\d{2,3}-\d{7,8}\b|\b\d{3}-\d{3}-\d{4}\b`)
	})
)

// Mask returns text with its e-mail addresses and phone numbers left out.
func Mask(text string) string { return contactDetails().ReplaceAllLiteralString(text, "•••") }

// Masked returns the card with its e-mail addresses and phone numbers left out.
func (c Card) Masked() Card {
	c.Title, c.Subtitle, c.Summary = Mask(c.Title), Mask(c.Subtitle), Mask(c.Summary)
	c.Body = rewrite(c.Body, func(e Element) Element {
		e.Content, e.Text.Content, e.Header.Title.Content = Mask(e.Content), Mask(e.Text.Content), Mask(e.Header.Title.Content)
		e.Options = slices.Clone(e.Options)
		for i := range e.Options {
			e.Options[i].Text.Content = Mask(e.Options[i].Text.Content)
		}
		return e
	})
	return c
}

// WithoutMentions returns the card with nobody mentioned.
func (c Card) WithoutMentions() Card {
	c.Body = rewrite(c.Body, func(e Element) Element {
		if e.Tag != "markdown" {
			return e
		}
		if e.Content = mentionTag().ReplaceAllLiteralString(e.Content, ""); strings.TrimSpace(e.Content) == "" {
			return Element{}
		}
		return e
	})
	return c
}

// Unformatted returns the card with its Markdown and its shaded boxes turned into plain text.
func (c Card) Unformatted() Card {
	c.Body = rewrite(c.Body, func(e Element) Element {
		switch {
		case e.Tag == "markdown":
			return Text(unformat(e.Content))
		case e.BackgroundStyle != "":
			return Text(Card{Body: e.Columns}.Plain())
		}
		return e
	})
	return c
}

// Bare returns only the card's title and controls, with a note in place of all
// the rest. Primary buttons are disabled: nobody should agree to what they cannot read.
func (c Card) Bare(note string) Card {
	bare := Card{Title: Mask(c.Title), Color: c.Color, Body: []Element{Text(note)}}
	bare.Add(rewrite(c.Masked().Body, func(e Element) Element {
		if e.Tag == "markdown" || e.Tag == "div" || e.BackgroundStyle != "" || e.Tag == "collapsible_panel" && !isInteractive(e.Elements) {
			return Element{}
		}
		e.Disabled = e.Disabled || e.Type == Primary
		return e
	})...)
	return bare
}

// Interactive reports whether the card has anything to click.
func (c Card) Interactive() bool { return isInteractive(c.Body) }

func isInteractive(elements []Element) bool {
	found := false
	rewrite(elements, func(e Element) Element {
		found = found || len(e.Behaviors) > 0
		return e
	})
	return found
}

// Plain returns the card's words, for a text message.
func (c Card) Plain() string {
	lines := []string{c.Title, c.Subtitle}
	rewrite(c.Body, func(e Element) Element {
		if e.Tag != "button" {
			lines = append(lines, e.Header.Title.Content, e.Text.Content, unformat(e.Content))
		}
		return e
	})
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func unformat(markdown string) string {
	markdown = mentionTag().ReplaceAllLiteralString(markdown, "")
	markdown = strings.NewReplacer("<font color='grey'>", "", "</font>", "").Replace(markdown)
	return strings.TrimSpace(html.UnescapeString(markdown))
}

// rewrite returns a copy of the tree with change applied to each element, parents first.
func rewrite(elements []Element, change func(Element) Element) []Element {
	var changed []Element
	for _, e := range elements {
		e = change(e)
		e.Elements, e.Columns = rewrite(e.Elements, change), rewrite(e.Columns, change)
		if e.Tag != "" {
			changed = append(changed, e)
		}
	}
	return changed
}
