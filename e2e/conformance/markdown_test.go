package conformance

import (
	"fmt"
	"strings"
	"testing"

	"botmux/session"
)

func TestTheCardStreamsMarkdown(t *testing.T) {
	onReal(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		text := "# Title\n\n" + strings.Repeat("Some **bold** and `code`. ", 12) + "End.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\n# first"
		var code string
		for i := range 80 { // more than a screen
			code += fmt.Sprint("\n# ", i)
		}
		script := "[[say " + text + "]][[wait short]][[say " + code + "]][[wait long]][[say \n```]]"
		ref := chat.Say(strings.ReplaceAll(script, "\n", `\n`))
		chat.Streamed(text)
		tr.model.Release("short")
		chat.Shown("the code's end, as code", func(v session.View) bool {
			return strings.HasSuffix(v.Text, "# 78\n# 79") && strings.Count(v.Text, "```") == 1 && !strings.Contains(v.Text, "hidden")
		})
		tr.model.Release("long")
		expect(t, chat, ref, text+code+"\n```")
	}, "gemini")
}
