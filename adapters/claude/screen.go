package claude

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"botmux/adapters"
	"botmux/terminal"
)

const promptMark = "❯"

// layout is a screen cut at the two rules around the input box. Only the CLI's
// own chrome starts in the first column, so no text of a model's can imitate it.
type layout struct {
	above, footer []string
	draft         string
	hasBox        bool
	hinting       bool // the box has text from the cursor on, where only its style tells a suggestion from a draft
}

// isRule allows for a label, such as "↑ 12 more" above a long draft.
func isRule(line string) bool {
	return strings.HasPrefix(line, "──") && strings.Contains(line, "──────────")
}

func inFirstColumn(line string) bool { return line != "" && line[0] != ' ' }

func cut(screen terminal.Screen) layout {
	lines := screen.Lines
	bottom := adapters.LastRow(lines, isRule)
	if bottom < 1 {
		return layout{above: lines}
	}
	top := adapters.LastRow(lines[:bottom], isRule)
	inside := lines[top+1 : bottom]
	if len(inside) == 0 {
		return layout{above: lines}
	}
	marked := strings.HasPrefix(inside[0], promptMark) || strings.HasPrefix(inside[0], "!")
	flush := func(line string) bool { return line != "" && !strings.HasPrefix(line, "  ") }
	// A draft that is taller than the screen has pushed its mark out of sight, but the cursor is still in it.
	tall := !flush(inside[0]) && screen.CursorY > top && screen.CursorY < bottom && len(inside) > 3
	if !marked && !tall || marked && top < 0 && len(inside) < len(lines)/2 || slices.ContainsFunc(inside[1:], flush) {
		return layout{above: lines}
	}
	hinting := screen.CursorY != bottom-1 || ansi.StringWidth(lines[bottom-1]) > screen.CursorX
	if !hinting {
		screen.Solid = lines
	}
	return layout{above: lines[:max(top, 0)], draft: typed(screen, top, bottom), footer: lines[bottom+1:], hasBox: true, hinting: hinting}
}

// typed returns the text in the box's rows, without the CLI's own suggestions.
func typed(screen terminal.Screen, top, bottom int) string {
	const margin = 2 // the mark and a space
	first, shown := []rune(screen.Solid[top+1]), []rune(screen.Lines[top+1])
	if bottom == top+2 && screen.CursorY == top+1 {
		switch {
		case screen.CursorX == margin && len(first) == margin+1 && len(shown) > len(first):
			return "" // the cursor is drawn solid on a placeholder's first letter
		case len(first) > screen.CursorX && screen.CursorX > margin && first[margin] == '/':
			return strings.TrimSpace(string(first[margin:screen.CursorX])) // a hint at its arguments follows a command
		}
	}
	text := strings.TrimSpace(strings.TrimPrefix(strings.Join(screen.Solid[top+1:bottom], "\n"), promptMark))
	if text == "Press up to edit queued messages" {
		return "" // in a theme without faint text
	}
	return text
}

// dialog returns the rows of whatever has replaced, or sits on top of, the input box.
func (l layout) dialog() []string {
	edge := func(line string) bool { return isRule(line) || strings.HasPrefix(line, "▔▔▔▔") }
	return terminal.TrimBlank(l.above[adapters.LastRow(l.above, edge)+1:])
}

// awaitsAgents reports background work, for which the CLI calls itself busy though no turn runs.
func (l layout) awaitsAgents() bool {
	last := adapters.LastRow(l.above, inFirstColumn)
	return has(l.footer, "● main") || last >= 0 && strings.HasPrefix(l.above[last], "✻ Waiting for ")
}

func has(lines []string, phrases ...string) bool {
	text := strings.ToLower(strings.Join(lines, "\n"))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// Look implements adapters.Conn.
func (c *conn) Look(screen terminal.Screen, now time.Time) adapters.Look {
	parts, state := cut(screen), c.status().Status
	look := adapters.Look{Draft: parts.draft, Plain: !parts.hinting, Background: state == "busy", Jobs: state == "shell" || c.hooks.Timers}
	look.Announces = c.noteLook(state)
	rows := parts.dialog()
	look.Retry, look.Continues = parts.retry(), parts.continues()
	switch {
	case state == "waiting",
		parts.hasBox && has(rows[max(0, len(rows)-1):], "send or clear your message to answer"),
		!parts.hasBox && has(rows, "esc to cancel", "enter to confirm", "enter to continue", "enter to select", "esc to close"):
		look.State = adapters.Blocked
		look.Dialog, look.Auto = c.recognize(rows)
		c.drafting = parts.draft != ""
		return look
	case !parts.hasBox || len(terminal.TrimBlank(parts.footer)) == 0:
		return look
	// A draft or vim's insert mode takes the hint's place in the footer, and a narrow pane cuts it off.
	case has(parts.footer, "esc to i"), look.Background && !parts.awaitsAgents():
		look.State = adapters.Working
	default:
		look.State = adapters.Ready
	}
	look.Tasks = background(c.hooks.Tasks, parts, state)
	if c.instance.RunDir == "" {
		c.footer = slices.Clone(parts.footer)
	}
	c.dropRequests(now)
	if c.hooks.Path == "" || screen.History {
		look.Output = output(parts.above)
	}
	return look
}

// output is what stands between the last prompt that has an answer under it and the input box.
func output(above []string) string {
	answer := adapters.LastRow(above, adapters.Starting("●", "⏺"))
	prompt := adapters.LastRow(above, adapters.Starting(promptMark))
	if answer < prompt {
		return ""
	}
	rest := above[prompt+1:]
	if prompt >= 0 {
		// The rest of the prompt is indented, and the answer begins in the first column.
		rest = rest[slices.IndexFunc(rest, inFirstColumn):]
	}
	return terminal.Markdown(terminal.Filter(rest))
}
