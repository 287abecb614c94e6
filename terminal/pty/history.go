package pty

import (
	"bytes"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"botmux/terminal"
)

const (
	// historyRows are kept as strings. As the library's cells they would take a hundred times the memory.
	historyRows = 2000
	// sweepEvery is how many bytes of output the alternate screen takes between two sweeps.
	sweepEvery = 16 << 10
)

// takeHistory moves the rows that have scrolled off the main screen out of the library.
func (e *emulator) takeHistory() {
	for _, line := range e.vt.Scrollback().Lines() {
		e.history = append(e.history, line.Render())
	}
	e.vt.ClearScrollback()
	if extra := len(e.history) - historyRows; extra > 0 {
		clear(e.history[:extra])
		e.history = e.history[extra:]
	}
}

// eraseHistory obeys ESC [ 3 J, with which a CLI prepares to print its whole conversation again.
func (e *emulator) eraseHistory(params ansi.Params) (handled bool) {
	if part, _, _ := params.Param(0, 0); part != 3 || e.vt.IsAltScreen() {
		return false
	}
	e.history = nil
	e.vt.ClearScrollback()
	return true
}

// sweepWithin writes output as far as a place between two sequences, if a sweep is due there, and returns the rest.
func (e *emulator) sweepWithin(output []byte) (rest []byte) {
	if e.vt.IsAltScreen() {
		e.unswept += len(output)
	}
	if e.unswept < sweepEvery {
		return output
	}
	at := bytes.LastIndexAny(output, "\x1b\n")
	if at < 0 {
		return output
	}
	_, _ = e.vt.Write(output[:at])
	if e.vt.IsAltScreen() {
		e.sweep()
	}
	return output[at:]
}

// sweep drops what has scrolled off the alternate screen. The library keeps up to
// 180 MB of that, out of reach of all but a sequence that also blanks the screen.
func (e *emulator) sweep() {
	cells := make([]uv.Cell, terminal.Cols*terminal.Rows)
	for i := range cells {
		cells[i] = *e.vt.CellAt(i%terminal.Cols, i/terminal.Cols)
	}
	_, _ = e.vt.WriteString(ansi.EraseEntireDisplay)
	for i := range cells {
		if cells[i].Width > 0 && cells[i] != uv.EmptyCell { // a wide character sets its second cell itself
			e.vt.SetCell(i%terminal.Cols, i/terminal.Cols, &cells[i])
		}
	}
	e.unswept = 0
}

func (e *emulator) scrollback(n int) []string {
	return slices.Concat(e.history[max(0, len(e.history)-n):], e.picture().Rows)
}

// joinWrapped takes a row that is full to have wrapped, since the library does not tell.
func joinWrapped(rows []string) []string {
	var lines []string
	var line strings.Builder
	for i, row := range rows {
		line.WriteString(row)
		if ansi.StringWidth(row) < terminal.Cols || i == len(rows)-1 {
			lines = append(lines, line.String())
			line.Reset()
		}
	}
	return lines
}
