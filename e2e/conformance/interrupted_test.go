package conformance

import (
	"strings"
	"testing"
)

// These CLIs declare no input box, so only what botmux remembers tells its own text on the screen.
func TestTypingThatOurRestartCutsOffIsNeitherDoubledNorGlued(t *testing.T) {
	for id, shown := range map[string]string{"cursor": "the row number", "coco": "<message_end"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			tr := subjects(t)[id].standIn(t)
			tr.Run()
			chat := tr.Open()
			ref := chat.Say("opening words\n" + strings.Repeat("the row number\n", 20) + "[[say apple]]")
			chat.Until("the typing to begin", func() bool { return strings.Contains(chat.Screen(), shown) })
			tr.Stop()
			tr.Run()
			if prompt := tr.request(t, chat, "apple").Prompt; strings.Count(prompt, "opening words") != 1 {
				t.Errorf("the model got %q", prompt)
			}
			expect(t, chat, ref, "apple")
			tr.exchange(t, chat, "banana")
			settledOnce(t, chat)
		})
	}
}
