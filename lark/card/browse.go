package card

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"botmux/assets/texts"
)

const (
	argQuery   = "query"
	argPage    = "page"
	fieldQuery = "query"
	// MaxQuery is how much of a query counts.
	MaxQuery = 100
)

// Browsing is where a reader is in a list that is too long for one card. It travels in the card's actions.
type Browsing struct {
	Query string
	Page  int // from 0
}

// ReadBrowsing returns where a click leads. form is the callback's form_value.
func ReadBrowsing(action Action, form map[string][]string) Browsing {
	page, _ := strconv.Atoi(action.Args[argPage])
	return Browsing{Query: Line(action.Args[argQuery]+strings.Join(form[fieldQuery], " "), MaxQuery), Page: page}
}

// Keep returns an action that leads back here.
func (b Browsing) Keep(action Action) Action {
	return action.With(argQuery, b.Query).With(argPage, strconv.Itoa(b.Page))
}

// Matches reports whether every word of the query is somewhere in an item's fields.
func (b Browsing) Matches(fields ...string) bool {
	all := strings.ToLower(norm.NFKC.String(strings.Join(fields, " ")))
	for _, word := range Words(b.Query) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// Words are those of a query, in lower case and plain letters. Quotes and commas only part them.
func Words(query string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFKC.String(query)), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`“”‘’「」,、", r)
	})
}

// Window returns which of total items are on the page, or on the nearest page that exists.
func (b Browsing) Window(total, pageSize int) (from, until int) {
	from = max(0, min(b.Page, (total-1)/pageSize)) * pageSize
	return from, min(from+pageSize, total)
}

// SearchBox calls back with action and a new query.
func (b Browsing) SearchBox(action Action, placeholder string, lang texts.Lang) Element {
	return Form("search", []Element{Input(fieldQuery, placeholder, b.Query)}, Button{Label: texts.Search.In(lang), Action: action})
}

// Pager returns the buttons to the pages around this one, or nothing if there is only one.
func (b Browsing) Pager(action Action, total, pageSize int, lang texts.Lang) []Element {
	if total <= pageSize {
		return nil
	}
	from, until := b.Window(total, pageSize)
	turn := func(label texts.Text, by int, disabled bool) Button {
		return Button{Label: label.In(lang), Action: Browsing{b.Query, from/pageSize + by}.Keep(action), Disabled: disabled}
	}
	return []Element{
		Note(texts.PageRange.With(from+1, until, total).In(lang)),
		Buttons(turn(texts.PreviousPage, -1, from == 0), turn(texts.NextPage, 1, until == total)),
	}
}
