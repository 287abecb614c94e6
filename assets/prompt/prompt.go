// Package prompt holds what every agent is told about where it is. It is kept
// short, since it is paid for in every turn; the skills have the details.
package prompt

import (
	_ "embed"
	"strings"

	"botmux/assets/texts"
)

var (
	//go:embed zh.md
	zh string
	//go:embed en.md
	en string
)

// Instructions returns the prompt for the bot of that name.
func Instructions(lang texts.Lang, botName string) string {
	return strings.TrimSpace(strings.Replace(texts.Text{Zh: zh, En: en}.In(lang), "{name}", botName, 1))
}
