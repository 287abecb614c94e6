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
	//go:embed sandbox.zh.md
	sandboxZh string
	//go:embed sandbox.en.md
	sandboxEn string
)

// Confined turns instructions into those for a sandbox, where some commands are missing. Any that Instructions did not write stay as they are.
func Confined(instructions string) string {
	for prompt, sandbox := range map[string]string{zh: sandboxZh, en: sandboxEn} {
		for line := range strings.Lines(prompt) {
			if strings.HasPrefix(line, "- `botmux schedule") {
				instructions = strings.Replace(instructions, line, "\n"+sandbox, 1)
			}
		}
	}
	return instructions
}

// Instructions returns the prompt for the bot of that name.
func Instructions(lang texts.Lang, botName string) string {
	return strings.TrimSpace(strings.Replace(texts.Text{Zh: zh, En: en}.In(lang), "{name}", botName, 1))
}
