package gemini

import (
	"strings"
	"testing"
	"time"

	"botmux/adapters/adaptertest"
	"botmux/terminal"
)

func TestRawModeGivesTheModelsMarkdownUnwrapped(t *testing.T) {
	conn, _ := read(t, "")
	screen := adaptertest.Screen(adaptertest.File(t, "screen-raw-markdown.txt"))
	screen.Width = terminal.Cols
	got := conn.Look(screen, time.Now()).Output
	for _, part := range []string{
		"Some **bold** and `code` and [link](http://x.y) here.", "word16 word17", "word38 word39 word40\n\n", "中文句子14，中文句子15",
		"\n\n- one\n  - two\n\n```go\nfunc a() {\n    b()\n}\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n",
	} {
		if !strings.HasPrefix(got, "# Title\n\n") || !strings.Contains(got, part) || strings.Contains(got, "echo hi") {
			t.Fatalf("want %q in\n%s", part, got)
		}
	}
}

func TestCodeStaysCodeOnceItsFenceIsOutOfSight(t *testing.T) {
	var s source
	for _, step := range [][2]string{
		{"   <message_end id=\"bmx-abcdefghij\" />\n\n✦  ```sh\n   # one", "```sh\n# one"},
		{"✦  ... first 9 lines hidden (Ctrl+O to show) ...\n   # ten", "```\n# ten"},
		{"   # twenty\n   ```\n\n   # Title", "```\n# twenty\n```\n\n# Title"},
		{"   # Title\n\n   ```\n   code", "# Title\n\n```\ncode"},
		{" > next\n   prompt\n\n✦  # Title", "# Title"},
	} {
		if got := s.read(strings.Split(step[0], "\n"), terminal.Cols); got != step[1] {
			t.Errorf("%q gives %q, want %q", step[0], got, step[1])
		}
	}
}
