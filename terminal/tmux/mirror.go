package tmux

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"botmux/terminal"
)

// A mirror slows from one pace to the other while the screen stays the same.
const (
	busyMirror = 50 * time.Millisecond
	idleMirror = 800 * time.Millisecond
)

// keysPerCommand keeps one send-keys within what tmux's parser takes.
const keysPerCommand = 512

// A mirror shows a foreign pane by capturing it again and again, since attaching
// would resize the user's window and show its other panes.
type mirror struct {
	pane  *foreignPane
	typed chan struct{}
	last  terminal.Frame
}

func (p *foreignPane) Attach(context.Context) (terminal.View, error) {
	return &mirror{pane: p, typed: make(chan struct{}, 1)}, nil
}

func (m *mirror) Next(ctx context.Context) (terminal.Frame, error) {
	for pause := busyMirror; ; pause = min(2*pause, idleMirror) {
		select {
		case <-ctx.Done():
			return terminal.Frame{}, ctx.Err()
		case <-m.typed:
			pause = busyMirror / 4
		case <-time.After(pause):
		}
		frame, err := m.capture(ctx)
		if err != nil || frame.Cols != m.last.Cols || !bytes.Equal(frame.Data, m.last.Data) {
			m.last = frame
			return frame, err
		}
	}
}

func (m *mirror) capture(ctx context.Context) (terminal.Frame, error) {
	f, rows, err := m.pane.capture(ctx, []string{
		"#{pane_width}", "#{cursor_x}", "#{cursor_y}", "#{cursor_flag}", "#{keypad_cursor_flag}",
		"#{mouse_standard_flag}", "#{mouse_button_flag}", "#{mouse_all_flag}", "#{mouse_sgr_flag}", "#{alternate_on}",
	}, "-e", "-N")
	if err == nil {
		err = m.pane.guestReading() // the user's shell is not ours to show
	}
	if err != nil {
		return terminal.Frame{}, err
	}
	if f[9] != "1" {
		lines, _ := terminal.Unstyle(rows)
		shell, _ := m.pane.marks.start(lines, number(f[0]), number(f[2]))
		clear(rows[:shell])
	}
	return terminal.Picture{
		Rows: rows, Cols: number(f[0]), CursorX: number(f[1]), CursorY: number(f[2]),
		Modes: map[terminal.Mode]bool{
			terminal.ModeShowCursor: f[3] == "1", terminal.ModeCursorKeys: f[4] == "1",
			// Every bare move of the mouse would cost a tmux call.
			terminal.ModeMouseClicks: f[5] == "1", terminal.ModeMouseDrags: f[6] == "1" || f[7] == "1",
			terminal.ModeMouseSGR: f[8] == "1",
			// tmux does not tell, so Send lets it decide for each paste.
			terminal.ModeBracketedPaste: true,
		},
	}.Frame(), nil
}

func (m *mirror) Send(ctx context.Context, input []byte) error {
	defer terminal.Nudge(m.typed)
	if text, ok := strings.CutPrefix(string(input), terminal.PasteStart); ok {
		return m.pane.Paste(ctx, strings.ReplaceAll(strings.TrimSuffix(text, terminal.PasteEnd), "\r", "\n"))
	}
	var commands strings.Builder
	for keys := range slices.Chunk(input, keysPerCommand) {
		fmt.Fprintf(&commands, "send-keys -t %s -H % x ; ", quote(m.pane.id), keys)
	}
	return m.pane.write(ctx, commands.String())
}

func (m *mirror) Close() {}
