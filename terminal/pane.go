// Package terminal is the contract between a session and the terminal in which
// its CLI runs, and the pure helpers that read a screen.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/sys/unix"
)

// Liveness has three answers. These two are certain; any other error means
// "unknown", and must never close a session or start a second CLI.
var (
	// ErrGone means that the pane no longer exists.
	ErrGone = errors.New("the pane is gone")
	// ErrExited means that the pane exists but its process has ended.
	ErrExited = errors.New("the pane's process has exited")
)

// The size of every pane that botmux starts.
const (
	Cols = 160
	Rows = 50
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

// Check reports why the spec cannot run, before a terminal is spent on it.
func (s Spec) Check() error {
	if s.ID == "" || strings.ContainsFunc(s.ID, unfitForID) {
		return fmt.Errorf("pane id %q must consist of letters, digits, - and _", s.ID)
	}
	if len(s.Argv) == 0 {
		return errors.New("no command to run")
	}
	if _, err := exec.LookPath(s.Argv[0]); err != nil {
		return err
	}
	info, err := os.Stat(s.Dir)
	if err != nil {
		return fmt.Errorf("working directory: %w", err)
	}
	if !info.IsDir() {
		return fmt.Errorf("working directory %s is not a directory", s.Dir)
	}
	return nil
}

func unfitForID(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
}

// Environ is Env for a terminal of the given type. It leaves out tmux's own
// variables, with which an agent's `tmux kill-server` would hit our server.
func (s Spec) Environ(term string) []string {
	env := slices.DeleteFunc(slices.Clone(s.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "TERM" || name == "TMUX" || name == "TMUX_PANE"
	})
	return append(env, "TERM="+term)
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
	// Paste sends each piece as one bracketed paste, having made it Pasteable.
	Paste(ctx context.Context, pieces ...string) error
	// Type sends one line as plain keystrokes, having made it Typeable.
	Type(ctx context.Context, line string) error
	// Press sends keys in order.
	Press(ctx context.Context, keys ...Key) error
	// Watch calls changed, which must not block, within a few seconds of the
	// pane printing, exiting or vanishing. It is a hint to look, and costs almost nothing while idle.
	// It need not report what this Pane's Screen has shown meanwhile.
	Watch(changed func()) (stop func())
	// Kill ends the process and its descendants, waits until they are gone and
	// removes the pane. It may be repeated.
	Kill(ctx context.Context) error
	// Attach opens a live view for a person. It never changes the pane's size.
	Attach(ctx context.Context) (View, error)
	// Scrollback is the screen and up to n rows above it, with their colours.
	Scrollback(ctx context.Context, n int) ([]string, error)
}

// A PlainReader is a Pane whose styles cost more to read than all else on its screen.
type PlainReader interface {
	// PlainScreen is Screen with no text taken for faint.
	PlainScreen(ctx context.Context) (Screen, error)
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
	Attached         bool  // somebody has the pane open in tmux
	// History means that Lines reach back into the scrollback, so this is no frame to compare with others.
	History bool
}

// Exit is how a pane's process ended.
type Exit struct {
	Status int    // -1 if unknown or killed by a signal
	Signal string // such as "SIGKILL"; empty unless killed by one
}

// ExitBySignal is the Exit of a process that the signal killed.
func ExitBySignal(signal syscall.Signal) *Exit {
	return &Exit{Status: -1, Signal: unix.SignalName(signal)}
}
