package opencode

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"botmux/adapters"
	"botmux/terminal"
)

const (
	bar    = "┃" // the left edge of the input box, of a prompt's echo and of a request
	corner = "╹" // under the input box's bar
)

// view is what a screen shows.
type view struct {
	adapters.Look
	home    bool   // no conversation
	request bool   // Blocked by a permission or a question
	offered string // the slash command that Enter would run
	above   []string
}

func read(screen []string) view {
	bottom := adapters.LastRow(screen, func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), corner+"▀") })
	if bottom < 0 {
		return readRequest(screen)
	}
	left := strings.Index(screen[bottom], corner)
	width := ansi.StringWidth(strings.Fields(screen[bottom])[0])
	rows := make([]string, bottom) // without the margin and the sidebar
	for i := range rows {
		rows[i] = strings.TrimRight(ansi.Cut(screen[i], left, left+width), " ")
	}
	top := 1 + adapters.LastRow(rows, func(row string) bool { return row != bar && !strings.HasPrefix(row, bar+"  ") })
	switch {
	case slices.ContainsFunc(screen[:bottom], isOverlayTitle):
		return view{Look: adapters.Look{State: adapters.Blocked, Dialog: adapters.UnknownDialog(screen)}}
	case bottom-top < 2 || adapters.Shows(screen[bottom:], "exit shell mode"):
		return view{}
	}
	v := view{above: rows[:top], home: adapters.Shows(screen[:top], "█▀▀█ █▀▀█ █▀▀█ █▀▀▄"), offered: offered(rows[:top])}
	v.State, v.Output = adapters.Ready, output(rows[:top])
	if adapters.Shows(screen[bottom:], "esc interrupt") || adapters.Shows(screen[bottom:], "again to interrupt") {
		v.State, v.Retry = adapters.Working, retryIn(screen[bottom:])
	}
	draft := strings.TrimSpace(strings.ReplaceAll("\n"+strings.Join(rows[top:bottom-1], "\n"), "\n"+bar, "\n"))
	if !v.home || !strings.HasPrefix(draft, "Ask anything") {
		v.Draft, v.Folded = draft, adapters.IsFold(draft, "[Pasted ~")
	}
	return v
}

// isOverlayTitle matches the first row of a picker, which leaves the input box in sight but takes its keys.
func isOverlayTitle(row string) bool {
	return strings.Contains(row+"   ", "          esc   ")
}

func readRequest(screen []string) view {
	barred := func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), bar) }
	end := 1 + adapters.LastRow(screen, barred)
	rows := screen[1+adapters.LastRow(screen[:end], func(row string) bool { return !barred(row) }) : end]
	if !adapters.Shows(rows, "enter confirm") && !adapters.Shows(rows, "esc dismiss") && !adapters.Shows(rows, "esc cancel") {
		return view{}
	}
	dialog := adapters.UnknownDialog(rows)
	return view{Look: adapters.Look{State: adapters.Blocked, Dialog: dialog}, request: true}
}

// offered is the first entry of the list that opens above the input box.
func offered(rows []string) string {
	first := 1 + adapters.LastRow(rows, func(row string) bool { return !strings.HasPrefix(row, bar+" /") })
	if first == len(rows) {
		return ""
	}
	return strings.Fields(rows[first])[1]
}

// output is what stands below the last prompt or tool block, without the line that names the model.
func output(rows []string) string {
	var said []string
	for _, row := range rows[1+adapters.LastRow(rows, adapters.Starting(bar)):] {
		if text := strings.TrimPrefix(row, "   "); !strings.HasPrefix(text, "▣") {
			said = append(said, text)
		}
	}
	return terminal.Markdown(terminal.Filter(said))
}
