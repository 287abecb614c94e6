// Package terminal is the contract between a session and the terminal in which
// its CLI runs, and the pure helpers that read a screen.
package terminal

import (
	"context"
	"errors"
)

// Liveness has three answers. These two are certain; any other error means
// "unknown", and must never close a session or start a second CLI.
var (
	// ErrGone means that the pane no longer exists.
	ErrGone = errors.New("the pane is gone")
	// ErrExited means that the pane exists but its process has ended.
	ErrExited = errors.New("the pane's process has exited")
)

// A Backend runs one pane per session. Its methods are safe for concurrent use,
// and each has a deadline of its own.
type Backend interface {
	// Start runs spec in a new pane, first killing any pane with the same ID.
	Start(ctx context.Context, spec Spec) (Pane, error)
	// Find returns the pane that was started with id, exited or not, or ErrGone.
	Find(ctx context.Context, id string) (Pane, error)
}

// Spec says what a pane runs. No shell is involved.
type Spec struct {
	ID   string   // the session's id; its first 8 characters name a tmux session
	Argv []string // Argv[0] is an absolute path
	Env  []string // the whole environment, except for TERM
	Dir  string
}

// A Pane is one process in one terminal. It takes one writer at a time. The
// writing methods return ErrExited or ErrGone when nobody can read the input,
// and are never safe to repeat blindly.
type Pane interface {
	// PID is the process that the pane was started with.
	PID() int
	// Screen is what the pane shows now. It still works once the process has exited.
	Screen(ctx context.Context) (Screen, error)
	// History is the screen and up to n lines above it, with wrapped lines joined.
	History(ctx context.Context, n int) ([]string, error)
	// Paste sends each piece as one bracketed paste, without control characters other than LF and tab.
	Paste(ctx context.Context, pieces ...string) error
	// Type sends one line as plain keystrokes, without control characters.
	Type(ctx context.Context, line string) error
	// Press sends keys in order.
	Press(ctx context.Context, keys ...Key) error
	// Watch calls changed, which must not block, within a few seconds of the
	// pane printing, exiting or vanishing. It is a hint to look, and costs almost nothing while idle.
	Watch(changed func()) (stop func())
	// Kill ends the process and its descendants, waits until they are gone and
	// removes the pane. It may be repeated.
	Kill(ctx context.Context) error
}

// Screen is a pane's visible state.
type Screen struct {
	Lines []string // one per row, without trailing spaces
	// Solid is Lines with faint text blanked, which tells what was typed from a placeholder.
	Solid            []string
	Title            string
	Width            int
	CursorX, CursorY int
	Exit             *Exit // nil while the process runs
}

// Exit is how a pane's process ended.
type Exit struct {
	Status int    // -1 if unknown or killed by a signal
	Signal string // empty unless killed by one
}

// Key names a key. The names appear in card buttons and in CLI declarations.
type Key string

// The keys that botmux presses.
const (
	Enter     Key = "enter"
	AltEnter  Key = "alt+enter"
	Escape    Key = "esc"
	Tab       Key = "tab"
	ShiftTab  Key = "shift+tab"
	Space     Key = "space"
	Backspace Key = "backspace"
	Up        Key = "up"
	Down      Key = "down"
	Left      Key = "left"
	Right     Key = "right"
	CtrlC     Key = "ctrl+c"
	CtrlJ     Key = "ctrl+j"
	CtrlU     Key = "ctrl+u"
)
