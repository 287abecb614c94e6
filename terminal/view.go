package terminal

import (
	"context"
	"errors"
	"fmt"
)

// ErrTooSlow ends a View whose reader fell too far behind. A new one starts from the current screen.
var ErrTooSlow = errors.New("the viewer is not keeping up")

// A View is one person's live window on a pane. The pane never waits for it.
// Next and Send may run at the same time, but each has one caller.
type View interface {
	// Next waits for something to draw. The first frames draw the whole screen
	// and set its modes. After an error the View is over.
	Next(ctx context.Context) (Frame, error)
	// Send passes on what the person's terminal produced, as it is.
	Send(ctx context.Context, input []byte) error
	Close()
}

// Frame is output for a terminal of the given size.
type Frame struct {
	Cols, Rows int
	Data       []byte
}

// Mode is the number of a DEC private mode.
type Mode int

// The modes that decide what a viewer's terminal shows and sends.
const (
	ModeCursorKeys     Mode = 1
	ModeShowCursor     Mode = 25
	ModeMouseClicks    Mode = 1000
	ModeMouseDrags     Mode = 1002
	ModeMouseMoves     Mode = 1003
	ModeMouseSGR       Mode = 1006
	ModeBracketedPaste Mode = 2004
)

// Picture is a whole screen, for views that repaint instead of passing output on.
type Picture struct {
	Rows             []string // with colours
	Cols             int
	CursorX, CursorY int
	Modes            map[Mode]bool
}

// Frame paints the picture over whatever a terminal shows.
func (p Picture) Frame() Frame {
	// No wrapping, line drawing as the alternate character set, and a clear screen.
	data := []byte("\x1b[?7l\x1b)0\x0f\x1b[m\x1b[H\x1b[J")
	for y, row := range p.Rows {
		data = fmt.Appendf(data, "\x1b[%dH%s", y+1, row)
	}
	data = fmt.Appendf(data, "\x1b[m\x1b[%d;%dH", p.CursorY+1, p.CursorX+1)
	// Resetting any mouse mode resets them all, so resets go first.
	modes := []Mode{ModeCursorKeys, ModeShowCursor, ModeMouseClicks, ModeMouseDrags, ModeMouseMoves, ModeMouseSGR, ModeBracketedPaste}
	var set []byte
	for _, mode := range modes {
		if p.Modes[mode] {
			set = fmt.Appendf(set, "\x1b[?%dh", mode)
		} else {
			data = fmt.Appendf(data, "\x1b[?%dl", mode)
		}
	}
	return Frame{Cols: p.Cols, Rows: len(p.Rows), Data: append(data, set...)}
}

// Nudge wakes whoever waits on a channel of capacity one, and never blocks. It suits Pane.Watch.
func Nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Unnudge takes back a [Nudge] that nobody has received yet.
func Unnudge(wake <-chan struct{}) {
	select {
	case <-wake:
	default:
	}
}
