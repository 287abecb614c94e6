package pty

import (
	"maps"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"botmux/terminal"
)

// maxReplies is how many answers to terminal queries wait for a program that does not read them.
const maxReplies = 32

// An emulator keeps a pane's screen. It wraps a library that blocks on terminal
// queries, can panic on odd output and misreads some titles.
type emulator struct {
	vt      *vt.Emulator
	replies chan string   // to the program's queries; closed with the emulator
	relayed chan struct{} // closed when vt is no longer read
	osc     oscFilter
	rows    []string // the screen as last rendered, for all who look; nil after a write
	history []string
	unswept int // bytes written to the alternate screen since its last sweep
	modes   map[terminal.Mode]bool
	title   string
	// clipboard is the program's latest request to copy, and copies counts them.
	clipboard string
	copies    int
}

func newEmulator() *emulator {
	e := &emulator{replies: make(chan string, maxReplies), modes: map[terminal.Mode]bool{}}
	e.osc.take = e.takeOSC
	e.build()
	return e
}

func (e *emulator) build() {
	screen, relayed := vt.NewEmulator(terminal.Cols, terminal.Rows), make(chan struct{})
	e.vt, e.relayed = screen, relayed
	screen.SetScrollbackSize(historyRows)
	screen.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { e.setMode(mode, true) },
		DisableMode: func(mode ansi.Mode) { e.setMode(mode, false) },
	})
	screen.RegisterCsiHandler('J', e.eraseHistory)
	go func() {
		defer close(relayed)
		buf := make([]byte, 256)
		for {
			n, err := screen.Read(buf)
			if err != nil {
				return
			}
			select {
			case e.replies <- string(buf[:n]):
			default:
			}
		}
	}()
}

func (e *emulator) discard() {
	_ = e.vt.Close()
	<-e.relayed
}

func (e *emulator) close() {
	e.discard()
	close(e.replies)
}

func (e *emulator) setMode(mode ansi.Mode, set bool) {
	if private, ok := mode.(ansi.DECMode); ok {
		e.modes[terminal.Mode(private)] = set
	}
}

func (e *emulator) takeOSC(number, data string) (taken bool) {
	switch number {
	case "0", "2":
		e.title = terminal.Typeable(data)
	case "52":
		if !strings.HasSuffix(data, "?") { // never a request to read
			e.clipboard = data
			e.copies++
		}
	case "10", "11", "12": // colour queries, which the library answers
		return false
	}
	return true
}

func (e *emulator) write(output []byte) {
	e.rows = nil
	defer func() {
		if recover() != nil { // a blank screen, until the program repaints, beats a dead daemon
			e.discard()
			e.build()
		}
	}()
	_, _ = e.vt.Write(e.sweepWithin(e.osc.filter(output)))
	e.takeHistory()
}

func (e *emulator) picture() terminal.Picture {
	if e.rows == nil {
		e.rows = make([]string, terminal.Rows)
		copy(e.rows, strings.Split(e.vt.Render(), "\n"))
	}
	cursor, modes := e.vt.CursorPosition(), maps.Clone(e.modes)
	modes[terminal.ModeShowCursor] = !e.vt.CursorHidden()
	return terminal.Picture{Rows: e.rows, Cols: terminal.Cols, CursorX: cursor.X, CursorY: cursor.Y, Modes: modes}
}
