package scripted

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	banner       = " Scripted CLI: a stand-in that runs no real model"
	promptMark   = "❯ "
	answerMark   = "● "
	keptLines    = 200
	draftRows    = 12
	restingRows  = 5    // below the conversation, while the input box is empty
	scrolledRows = 2000 // of one message
)

// view is what the screen shows.
type view struct {
	lines     []string // the conversation, one entry per message
	streaming string
	draft     string
	dialog    *dialog
}

// dialog is a question with one chosen row, which Enter or a digit picks.
type dialog struct {
	rows   []string
	closed bool
	picked chan int // the choice, from 1; 0 for Esc
}

func (c *cli) open(rows ...string) <-chan int {
	c.dialog = &dialog{rows: rows, picked: make(chan int, 1)}
	c.draw()
	return c.dialog.picked
}

func (d *dialog) take(key string) {
	chosen := slices.IndexFunc(d.rows, func(row string) bool { return strings.HasPrefix(row, promptMark) })
	first := chosen
	for first > 0 && strings.HasPrefix(d.rows[first-1], "  ") {
		first--
	}
	move := func(to int) {
		if to >= first && to < len(d.rows) {
			d.rows[chosen] = "  " + strings.TrimPrefix(d.rows[chosen], promptMark)
			d.rows[to] = promptMark + strings.TrimPrefix(d.rows[to], "  ")
		}
	}
	pick := func(choice int) {
		d.closed = true
		d.picked <- choice
	}
	switch {
	case key == keyUp:
		move(chosen - 1)
	case key == keyDown:
		move(chosen + 1)
	case key == keyEnter:
		pick(chosen - first + 1)
	case key == keyEscape || key == keyCtrlC:
		pick(0)
	case len(key) == 1 && key[0] > '0' && int(key[0]-'0') <= len(d.rows)-first:
		pick(int(key[0] - '0'))
	}
}

// scrollOff moves the rows that text pushes off the screen into the terminal's scrollback, which draw never does.
func (c *cli) scrollOff(text string) {
	width, height, err := term.GetSize(1)
	if err != nil {
		return
	}
	room := max(0, height-restingRows)
	var rows []string
	for _, line := range slices.Backward(c.lines) {
		if len(rows) < room {
			rows = slices.Concat([]string{""}, wrap(line, width, height), rows)
		}
	}
	rows = slices.Concat(rows[max(0, len(rows)-room):], []string{""}, wrap(text, width, scrolledRows))
	var out strings.Builder
	for _, row := range rows[:max(0, len(rows)-room)] {
		fmt.Fprintf(&out, "\x1b[H\x1b[2K%s\x1b[%dH\n", row, height)
	}
	fmt.Print(out.String())
}

func (c *cli) print(text string) {
	c.scrollOff(text)
	c.lines = append(c.lines[max(0, len(c.lines)-keptLines):], text)
	c.draw()
}

func (c *cli) draw() {
	c.writeStatus()
	width, height, err := term.GetSize(1)
	if err != nil {
		return
	}
	rule := strings.Repeat("─", width)
	bottom := []string{"", rule}
	if c.retrying != "" {
		bottom = slices.Concat([]string{""}, wrap(c.retrying, width, height), bottom)
	}
	cursor := 0
	if c.dialog != nil {
		for _, row := range c.dialog.rows {
			bottom = append(bottom, wrap(" "+row, width, height)...)
		}
		bottom = append(bottom, " enter to confirm · esc to cancel")
	} else {
		box := wrap(promptMark+c.draft, width, draftRows)
		box[0] = promptMark + strings.TrimPrefix(strings.TrimPrefix(box[0], promptMark), "  ")
		bottom, cursor = append(append(bottom, box...), rule, c.footer()), 2
	}
	rows := bottom
	if c.streaming != "" {
		rows = slices.Concat([]string{""}, wrap(answerMark+c.streaming, width, height), rows)
	}
	for _, line := range slices.Backward(c.lines) {
		if len(rows) < height {
			rows = slices.Concat([]string{""}, wrap(line, width, height), rows)
		}
	}
	rows = rows[max(0, len(rows)-height):]
	last := len(rows) - cursor
	fmt.Printf("\x1b[H\x1b[2K%s\x1b[J\x1b[%d;%dH", strings.Join(rows, "\r\n\x1b[2K"), last, ansi.StringWidth(rows[last-1])+1)
}

func (c *cli) footer() string {
	if c.guise != nil {
		return c.guise.footer(c.cancel != nil)
	}
	footer := "  ⏸ manual mode on"
	if c.bypass {
		footer = "  ⏵⏵ bypass permissions on"
	}
	if c.cancel != nil {
		footer += " · esc to interrupt"
	}
	if c.goingOn != nil {
		footer = "  Continuing automatically · esc to cancel"
	}
	return footer
}

// wrap returns the last rows of text, all but its very first indented.
func wrap(text string, width, most int) []string {
	text = strings.ToValidUTF8(text[max(0, len(text)-most*width*4):], "")
	rows := strings.Split(ansi.Hardwrap(strings.ReplaceAll(text, "\t", "    "), max(width-4, 8), true), "\n")
	for i := 1; i < len(rows); i++ {
		rows[i] = "  " + rows[i]
	}
	return rows[max(0, len(rows)-most):]
}
