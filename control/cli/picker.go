package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"botmux/control"
	"botmux/lark/card"
	"botmux/terminal"
)

const (
	pickerHelp = "↑/↓ or j/k move · enter attaches (ctrl+b d leaves) · d closes · q quits"
	// pickerChrome is the rows around the list: its heading, a gap and the help.
	pickerChrome = 3
	// The columns that give way on a narrow terminal, and how far.
	titleColumn, dirColumn = 2, 3
	narrowestColumn        = 10
)

func shortID(s control.Session) string { return s.ID[:min(8, len(s.ID))] }

func sessionName(s control.Session) string {
	return shortID(s) + " (" + terminal.Typeable(s.Title) + ")"
}

// sessionTable returns a heading and a line for each session, within width unless
// that is 0. text/tabwriter would misalign Chinese, which is two cells wide.
func sessionTable(sessions []control.Session, width int) []string {
	rows := [][]string{{"ID", "BOT", "TITLE", "DIRECTORY", "PID", "UPTIME", "APPROVALS", "STATUS"}}
	for _, s := range sessions {
		pid, uptime, status := "-", "-", string(s.Status)
		if s.PID != 0 {
			pid, uptime = strconv.Itoa(s.PID), card.Duration(time.Since(s.Launched))
		}
		if s.Foreign != nil && s.Foreign.Adopted {
			status += " (adopted)"
		}
		if s.Sandboxed {
			status += " (sandboxed)"
		}
		if len(s.Background) > 0 {
			status += " (" + strconv.Itoa(len(s.Background)) + " in background)"
		}
		approvals := cmp.Or(string(s.Approvals), "-")
		rows = append(rows, []string{shortID(s), s.BotName, terminal.Typeable(s.Title), terminal.Typeable(s.Dir), pid, uptime, approvals, status})
	}
	widths, total := make([]int, len(rows[0])), 0
	for column := range widths {
		for _, row := range rows {
			widths[column] = max(widths[column], ansi.StringWidth(row[column]))
		}
		total += widths[column] + 2
	}
	for ; width > 0 && total > width && max(widths[titleColumn], widths[dirColumn]) > narrowestColumn; total-- {
		if widths[dirColumn] > widths[titleColumn] {
			widths[dirColumn]--
		} else {
			widths[titleColumn]--
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		if extra := ansi.StringWidth(row[dirColumn]) - widths[dirColumn]; extra > 0 {
			row[dirColumn] = ansi.TruncateLeft(row[dirColumn], extra+1, "…") // a path's end says most
		}
		for column, cell := range row {
			cell = ansi.Truncate(cell, widths[column], "…")
			row[column] = cell + strings.Repeat(" ", widths[column]-ansi.StringWidth(cell))
		}
		lines[i] = strings.TrimRight(strings.Join(row, "  "), " ")
	}
	return lines
}

// picker lets a person choose a session to attach to, and close others on the way.
type picker struct {
	sessions      []control.Session
	close         func(control.Session) error
	cursor        int
	width, height int
	confirming    bool
	message       string
	chosen        bool
}

// closeResult is the message that ends a close.
type closeResult struct {
	session control.Session
	err     error
}

func (app *App) pickAndAttach(ctx context.Context, sessions []control.Session) error {
	p := &picker{sessions: sessions, close: func(s control.Session) error { return app.closeSession(ctx, s) }}
	program := tea.NewProgram(p, tea.WithContext(ctx), tea.WithInput(app.Stdin), tea.WithOutput(app.Stdout))
	if _, err := program.Run(); err != nil || !p.chosen {
		return err
	}
	return app.attach(ctx, p.sessions[p.cursor])
}

func (p *picker) Init() tea.Cmd { return nil }

func (p *picker) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = message.Width, message.Height
	case tea.KeyPressMsg:
		if !p.chosen {
			return p, p.press(message.String())
		}
	case closeResult:
		if !p.chosen {
			return p, p.closed(message)
		}
	}
	return p, nil
}

func (p *picker) closed(result closeResult) tea.Cmd {
	p.confirming = false // the cursor may be about to move to another session
	if result.err != nil {
		p.message = result.err.Error()
		return nil
	}
	p.sessions = slices.DeleteFunc(p.sessions, func(s control.Session) bool { return s.ID == result.session.ID })
	p.cursor, p.message = min(p.cursor, len(p.sessions)-1), "Closed "+sessionName(result.session)
	if len(p.sessions) == 0 {
		return tea.Quit
	}
	return nil
}

func (p *picker) press(key string) tea.Cmd {
	confirming := p.confirming
	p.confirming, p.message = false, ""
	switch {
	case len(p.sessions) == 0 || key == "ctrl+c":
		return tea.Quit
	case confirming && key == "y":
		target := p.sessions[p.cursor]
		return func() tea.Msg { return closeResult{target, p.close(target)} }
	case confirming:
	case key == "up" || key == "k":
		p.cursor = max(p.cursor-1, 0)
	case key == "down" || key == "j":
		p.cursor = min(p.cursor+1, len(p.sessions)-1)
	case key == "d":
		p.confirming, p.message = true, "Close "+sessionName(p.sessions[p.cursor])+"? y/n"
	case key == "enter" || key == "q" || key == "esc":
		p.chosen = key == "enter"
		return tea.Quit
	}
	return nil
}

func (p *picker) View() tea.View {
	table := sessionTable(p.sessions, p.width)
	lines := []string{"  " + ansi.Style{}.Bold().Styled(table[0])}
	visible := max(p.height-pickerChrome, 1)
	first := max(0, p.cursor-visible+1)
	for i := first; i < min(first+visible, len(p.sessions)); i++ {
		if i == p.cursor {
			lines = append(lines, ansi.Style{}.Reverse(true).Styled("❯ "+table[i+1]))
		} else {
			lines = append(lines, "  "+table[i+1])
		}
	}
	footer := p.message
	if footer == "" {
		footer = ansi.Style{}.Faint().Styled(pickerHelp)
	}
	view := tea.NewView(strings.Join(append(lines, "", footer), "\n"))
	view.AltScreen = true
	return view
}
