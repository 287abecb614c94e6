package card

import "strings"

// Diff shows the hunks of a unified diff with their line numbers, in a box that wraps on a phone.
func Diff(hunks string, colours bool) Element {
	rows := numbered(spelledOut(hunks))
	if colours {
		return coloured(rows)
	}
	return verbatim(rows)
}

// Elements counts the card's elements as Feishu does, which takes fewer than 200.
func (c Card) Elements() int { return strings.Count(c.JSON(), `{"tag":`) }
