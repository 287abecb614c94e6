package gemini

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// Nothing that can be set for one launch streams the model's text. But a key has Gemini draw that text as its Markdown source.
const (
	sourceCommand = "app.toggleMarkdown"
	sourceBullet  = "✦  "
	sourceIndent  = "   "
	// toggleWithin is how long Gemini gets to show that it has taken that key. A narrow status line never does.
	toggleWithin = 2 * time.Second
)

// source reads the model's Markdown off the screen.
type source struct {
	asked  bool // the key has been seen to once, so a person who turns the mode off has their way
	shown  bool // as the last screen said
	fenced bool // the last screen's text ended within a code block
}

// showsSource reads the status line above the input box.
func showsSource(above []string) bool {
	return adapters.Shows(above[max(0, len(above)-3):], "raw markdown mode (")
}

// showSource switches to raw Markdown mode, unless the terminal is a person's own.
func (c *conn) showSource(ctx context.Context, pane terminal.Pane) error {
	asked := c.source.asked
	if c.source.asked = true; asked || c.source.shown || c.instance.Adopted {
		return nil
	}
	keys := readBindings(c.instance.Env, sourceCommand, "alt+m").For(sourceCommand)
	if keys == nil {
		return nil
	}
	if err := pane.Press(ctx, keys...); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, toggleWithin)
	defer cancel()
	_ = adapters.AwaitScreen(ctx, pane, func(screen terminal.Screen) bool { // without it, the card has the screen's text
		box, found := inputBox(screen.Lines)
		return found && showsSource(screen.Lines[:box.top])
	})
	return nil
}

// read returns the Markdown in the rows since the last prompt, on a screen that is width wide.
func (s *source) read(rows []string, width int) string {
	spoken, cut := spokenRows(rows)
	fenced := cut && s.beginsInCode(spoken)
	var text strings.Builder
	if fenced {
		text.WriteString("```")
	}
	for i, row := range spoken {
		switch {
		case i == 0 || fenced || !wrapped(spoken[i-1], row, width-len(sourceIndent)):
			text.WriteByte('\n')
		case row[0] < utf8.RuneSelf && spoken[i-1][len(spoken[i-1])-1] < utf8.RuneSelf && strings.Contains(spoken[i-1], " "):
			text.WriteByte(' ')
		}
		text.WriteString(row)
		fenced = fenced != isFence(row)
	}
	s.fenced = fenced
	return strings.Trim(text.String(), "\n")
}

// spokenRows leaves out the margin, and all that is not the model's. cut means that the text's beginning is out of sight.
func spokenRows(rows []string) (spoken []string, cut bool) {
	cut, within := true, true
	for _, row := range rows {
		text, indented := strings.CutPrefix(row, sourceIndent)
		if first, begins := strings.CutPrefix(row+"  ", sourceBullet); begins {
			text, indented, within = strings.TrimRight(first, " "), true, true
			cut = cut && len(spoken) > 0
		}
		switch {
		case within && strings.HasPrefix(text, "... ") && strings.Contains(text, " hidden"): // of a block that is taller than the screen
			spoken, cut = nil, true
		case cut && bridge.HasToken(row): // the end of our prompt
			spoken, within = nil, false
		case !indented && row != "":
			within = false
		case within && (text != "" || len(spoken) > 0):
			spoken = append(spoken, text)
		}
	}
	return terminal.TrimBlank(spoken), cut
}

// beginsInCode guesses from the first fence: one that closes names no language, and no code follows it.
func (s *source) beginsInCode(rows []string) bool {
	i := slices.IndexFunc(rows, isFence)
	if i < 0 {
		return s.fenced && len(rows) > 0
	}
	return strings.Trim(rows[i], "` ") == "" && (i+1 == len(rows) || rows[i+1] == "")
}

func isFence(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), "```") }

// wrapped reports whether next goes on with the line that row began, because its first word did not fit there.
func wrapped(row, next string, width int) bool {
	word, _, _ := strings.Cut(next, " ")
	marks := strings.Trim(word, "-*+#>|.0123456789") == "" && strings.Trim(word, "0123456789") != "" // of a list, a heading or a table
	used := ansi.StringWidth(row)
	return row != "" && word != "" && !marks && !isFence(next) && used > width*3/4 && used+1+ansi.StringWidth(word) > width
}
