package declared

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// How many of the last rows with text are searched. Above them, the agent may be quoting anything.
const (
	statusRows = 8
	dialogRows = 16
)

func lastRows(rows []string, n int) string {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return row == "" })
	return strings.Join(rows[max(0, len(rows)-n):], "\n")
}

func (c *conn) Look(screen terminal.Screen, now time.Time) adapters.Look {
	look := c.look(screen, now)
	if c.standIn.is(look.Draft) {
		look.Draft, look.Folded = c.standIn.text, false
	}
	if c.reader != nil && !screen.History {
		c.reader.see(look.State, now)
	}
	return look
}

// rows are a screen's, without what only decorates them.
func (c *conn) rows(screen terminal.Screen) []string {
	rows := slices.Clone(screen.Lines)
	if remove := c.Screen.Remove.Regexp; remove != nil {
		for i, row := range rows {
			rows[i] = strings.TrimRight(remove.ReplaceAllString(row, ""), " ")
		}
	}
	return terminal.TrimBlank(rows)
}

func (c *conn) look(screen terminal.Screen, now time.Time) adapters.Look {
	rows := c.rows(screen)
	top, draft, boxed := c.inputBox(rows)
	if screen.History {
		return adapters.Look{Output: c.output(rows[:top])}
	}
	if look, blocked := c.dialog(rows); blocked && !boxed {
		return look
	}
	if !c.Screen.declaresBox() {
		draft = cmp.Or(c.stillTyped(rows), beforeCursor(screen))
	} else if !boxed && !c.Screen.Busy.matches(lastRows(rows, statusRows)) {
		return adapters.Look{}
	}
	look := adapters.Look{Draft: draft, Folded: draft != "" && c.Screen.Folded.FindString(draft) == draft, Output: c.output(rows[:top])}
	status := lastRows(rows, statusRows)
	if counted := c.Screen.Background.Regexp; counted != nil {
		look.Tasks = adapters.PadTasks(nil, adapters.CountTasks(strings.Split(status, "\n"), counted), adapters.Task{})
		look.Jobs = len(look.Tasks) > 0
	}
	if c.Screen.Retry.matches(status) {
		words := c.Screen.Retry.FindString(status)
		look.Retry = adapters.Attempts(words)
		look.Retry.Cause = bridge.Shorten(strings.TrimSpace(words), 200)
	}
	ready := draft != "" || c.Screen.Ready.matches(status)
	switch {
	case c.Screen.Busy.matches(status):
		look.State = adapters.Working
	case c.Screen.Busy.Regexp == nil && c.typed == "" && !c.idle.Observe(rows[:top], now):
		if c.started || ready { // with no sign of work declared, any change is one
			look.State = adapters.Working
		}
	case ready:
		look.State, c.started = adapters.Ready, true
	}
	return look
}

func (c *conn) dialog(rows []string) (look adapters.Look, blocked bool) {
	bottom := lastRows(rows, dialogRows)
	look = adapters.Look{State: adapters.Blocked, Dialog: adapters.UnknownDialog(strings.Split(bottom, "\n"))}
	for _, known := range c.Screen.Startup {
		if known.Shows.matches(bottom) && !c.started {
			look.Auto = []terminal.Key{known.Press}
			return look, true
		}
	}
	if !c.Screen.Permission.Shows.matches(bottom) {
		return look, c.Screen.Dialog.matches(bottom)
	}
	asking := adapters.LastRow(rows, c.Screen.Permission.Shows.matches) + 1
	frame := adapters.LastRow(rows[:asking], func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), "╭") })
	if begins := c.Screen.Permission.Begins; begins.Regexp != nil {
		if frame = adapters.LastRow(rows[:asking], begins.matches); frame < 0 {
			return look, true // no button allows what cannot be shown from its start
		}
	} else if frame < 0 {
		frame = max(0, asking-dialogRows)
	}
	if detail := adapters.UnknownDialog(rows[frame:asking]).Detail; detail != "" {
		// The rows above are no part of its id: a CLI may draw them later, or keep a clock in them.
		look.Dialog = adapters.Dialog{ID: adapters.DialogID(detail), Kind: adapters.Permission, Tool: c.Name, Detail: detail}
		for _, offer := range c.Screen.Permission.Offers {
			taken := slices.ContainsFunc(look.Dialog.Offers, func(o adapters.Offer) bool { return o.Kind == offer.Kind })
			if !taken && slices.ContainsFunc(rows[asking:], offer.Shows.matches) {
				look.Dialog.Offers = append(look.Dialog.Offers, adapters.Offer{Kind: offer.Kind, Key: string(offer.Press)})
			}
		}
	}
	return look, true
}

// inputBox returns where the conversation ends and, if the box was declared and is there, its text.
func (c *conn) inputBox(rows []string) (top int, draft string, found bool) {
	if c.Screen.Box.Regexp != nil {
		return c.betweenRules(rows)
	}
	top = adapters.LastRow(rows, c.Screen.Prompt.matches)
	if top < 0 {
		return len(rows), "", false
	}
	end := len(rows)
	closes := func(row string) bool { // unlike a rule in the text, which is indented
		return isBorder(row) && (indent(row) <= indent(rows[top]) || strings.Contains(row, "╭"))
	}
	if border := slices.IndexFunc(rows[top:], closes); border >= 0 {
		end = top + border
	}
	if below := lastRows(rows[end:], len(rows)); strings.Count(below, "\n") >= statusRows || strings.HasPrefix(strings.TrimSpace(below), "╭") {
		return len(rows), "", false // the echo of a prompt, above more text or a dialog
	}
	for i, row := range rows[top:end] {
		if i == 0 {
			row = row[c.Screen.Prompt.FindStringIndex(row)[1]:]
		}
		draft += strings.Trim(terminal.Pasteable(row), " │") + "\n"
	}
	if draft = strings.TrimSpace(draft); c.Screen.Placeholder.matches(draft) {
		draft = ""
	}
	return top, draft, true
}

// betweenRules is inputBox for a box with no mark. A dialog may take its place, and is known by its last row.
func (c *conn) betweenRules(rows []string) (top int, draft string, found bool) {
	end := adapters.LastRow(rows, c.Screen.Box.matches)
	if end < 0 || strings.Count(lastRows(rows[end:], len(rows)), "\n") >= statusRows*2 {
		return len(rows), "", false
	}
	width := ansi.StringWidth(rows[end]) // which no rule in the text reaches
	top = adapters.LastRow(rows[:end], func(row string) bool { return c.Screen.Box.matches(row) && ansi.StringWidth(row) == width })
	if top < 0 || c.Screen.Dialog.matches(lastRows(rows[top+1:end], 1)) {
		return len(rows), "", false
	}
	if draft = strings.TrimSpace(terminal.Pasteable(strings.Join(rows[top+1:end], "\n"))); c.Screen.Placeholder.matches(draft) {
		draft = ""
	}
	return top, draft, true
}

func indent(row string) int { return len(row) - len(strings.TrimLeft(row, " ")) }

func isBorder(row string) bool {
	return strings.ContainsAny(row, "─▀━") && !strings.ContainsFunc(row, func(r rune) bool { return !terminal.IsDrawingOrSpace(r) })
}

// stillTyped stands in for an input box that was not declared. It is what we typed, once
// the screen shows its end, or its first line if the typing seems to have broken off.
func (c *conn) stillTyped(rows []string) string {
	const edge, telling = 24, 8
	plain := func(text string) string { return strings.Join(strings.FieldsFunc(text, terminal.IsDrawingOrSpace), "") }
	bottom := plain(lastRows(rows, dialogRows))
	showsEnd := func(text string) bool {
		text = plain(text)
		return strings.Contains(bottom, text[max(0, len(text)-edge):])
	}
	lines := strings.Split(c.typed, "\n")
	switch {
	case showsEnd(c.typed) || c.Screen.Folded.matches(lastRows(rows, statusRows)):
		return c.typed
	case slices.ContainsFunc(lines, func(line string) bool { return len(plain(line)) >= telling && showsEnd(line) }):
		return lines[0]
	}
	return ""
}

// beforeCursor finds a person's draft with no input box declared: the text between a prompt's mark and the cursor.
func beforeCursor(screen terminal.Screen) string {
	if screen.CursorY >= len(screen.Solid) {
		return ""
	}
	row := strings.TrimLeftFunc(ansi.Truncate(screen.Solid[screen.CursorY], screen.CursorX, ""), terminal.IsDrawingOrSpace)
	for _, mark := range []string{">", "❯", "›", "→"} {
		if draft, marked := strings.CutPrefix(row, mark); marked {
			return strings.TrimSpace(draft)
		}
	}
	return ""
}

// output is what follows the echo of the last message, without the rows that say ready or busy.
func (c *conn) output(rows []string) string {
	echo := adapters.LastRow(rows, func(row string) bool { return bridge.HasToken(row) || c.Screen.Folded.matches(row) })
	if c.typed != "" || echo >= 0 && bridge.HasToken(rows[echo]) && !strings.Contains(rows[echo], c.token) {
		return ""
	}
	rows = rows[echo+1:]
	status := max(0, len(rows)-statusRows)
	if end := slices.IndexFunc(rows[status:], func(row string) bool {
		return c.Screen.Ready.matches(row) || c.Screen.Busy.matches(row)
	}); end >= 0 {
		rows = rows[:status+end]
	}
	return terminal.Markdown(terminal.Filter(rows))
}
