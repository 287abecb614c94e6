package tmux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"botmux/assets/texts"
	"botmux/terminal"
	"botmux/terminal/process"
)

// shellFormat identifies a foreign pane, which we may not tag, by its first process.
const shellFormat = "#{pane_pid}"

// UserSocket is the socket that a plain `tmux` uses for this user, given the value of TMUX_TMPDIR.
func UserSocket(tmpDir string) string {
	return filepath.Join(cmp.Or(tmpDir, "/tmp"), fmt.Sprintf("tmux-%d", os.Getuid()), "default")
}

// Foreign reaches panes in tmux servers that are not ours. It sets no option
// there, attaches to nothing and resizes nothing. The zero value is ready.
type Foreign struct {
	// Names, if set, returns what the CLI with this command line calls itself, and its usual command.
	Names func(argv []string) (title, command string)

	mu      sync.Mutex
	clients map[string]*client
}

// Listed is a pane of a foreign server.
type Listed struct {
	ID      string // tmux's %id
	Session string
	Address string // session:window.pane
	PID     int    // the pane's first process, usually a shell
}

func (f *Foreign) client(socket string) (*client, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.clients[socket] == nil {
		binary, err := findBinary()
		if err != nil {
			return nil, err
		}
		if f.clients == nil {
			f.clients = map[string]*client{}
		}
		f.clients[socket] = newClient(binary, socket)
	}
	return f.clients[socket], nil
}

// List returns the live panes of the server on socket, and none if no server
// runs there. A pane whose window is in several sessions is listed for each.
func (f *Foreign) List(ctx context.Context, socket string) ([]Listed, error) {
	c, err := f.client(socket)
	if err != nil {
		return nil, err
	}
	panes, err := c.listPanes(ctx, "#{pane_id}", shellFormat, "#{pane_dead}", "#{window_index}.#{pane_index}", "#{session_name}")
	if err != nil && !errors.Is(err, errNoServer) {
		return nil, err
	}
	var listed []Listed
	for _, p := range panes {
		if p[2] != "1" {
			listed = append(listed, Listed{ID: p[0], PID: number(p[1]), Session: p[4], Address: p[4] + ":" + p[3]})
		}
	}
	return listed, nil
}

// Pane returns the pane with tmux's id in which cli runs, or ErrGone if cli has
// ended. To the Pane, cli is the pane's process: input is refused unless cli would
// read it, and Kill ends cli but leaves the shell around it.
func (f *Foreign) Pane(socket, id string, cli process.ID) (terminal.Pane, error) {
	if digits, ok := strings.CutPrefix(id, "%"); !ok || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return nil, fmt.Errorf("%q is not a tmux pane id", id)
	}
	c, err := f.client(socket)
	if err != nil {
		return nil, err
	}
	if !cli.Alive() {
		return nil, terminal.ErrGone
	}
	panes, err := f.List(context.Background(), socket)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(panes, func(p Listed) bool { return p.ID == id })
	if i < 0 || !cli.Under(panes[i].PID) {
		return nil, fmt.Errorf("process %d runs, but not in pane %s of the tmux server at %s", cli.PID, id, socket)
	}
	return &foreignPane{marks: f.marksOf(cli), pane: pane{
		client: c, id: id, proof: shellFormat, want: fmt.Sprint(panes[i].PID), guest: &cli,
		vanished: func() bool { return !cli.Alive() },
	}}, nil
}

// foreignPane is a CLI in a pane that somebody else started. It never shows that person's shell.
type foreignPane struct {
	pane
	marks marks
}

func (p *foreignPane) PID() int { return p.guest.PID }

func (p *foreignPane) Kill(ctx context.Context) error { return p.guest.End(ctx) }

func (p *foreignPane) Screen(ctx context.Context) (terminal.Screen, error) {
	screen, err := p.pane.Screen(ctx)
	if err != nil {
		return screen, err
	}
	switch away := p.guestReading(); {
	case errors.Is(away, terminal.ErrExited) || screen.Exit != nil:
		return terminal.Screen{Width: screen.Width, Exit: cmp.Or(screen.Exit, &terminal.Exit{Status: -1})}, nil
	case away != nil:
		// The pane shows the user's shell, which must not pass for the CLI or be posted in a chat.
		notice := []string{texts.PaneInBackground.Zh, texts.PaneInBackground.En}
		return terminal.Screen{Lines: notice, Solid: notice, Width: screen.Width}, nil
	}
	if shell, _ := p.marks.start(screen.Lines, screen.Width, screen.CursorY); shell > 0 {
		fullScreen, _, err := p.capture(ctx, []string{"#{alternate_on}"}, "-E", "0")
		if err != nil || fullScreen[0] == "1" {
			return screen, err
		}
		clear(screen.Lines[:shell])
		clear(screen.Solid[:shell])
	}
	return screen, nil
}

func (p *foreignPane) Scrollback(ctx context.Context, n int) ([]string, error) {
	rows, _, err := p.ownRows(ctx, n)
	return rows, err
}

func (p *foreignPane) History(ctx context.Context, n int) ([]string, error) {
	rows, above, err := p.ownRows(ctx, n)
	if len(rows) == 0 {
		return nil, err
	}
	// Only tmux knows which rows were wrapped. Rows that scroll meanwhile move the start down, never up.
	_, rows, err = p.capture(ctx, nil, "-J", "-S", strconv.Itoa(-above))
	if p.guestReading() != nil {
		return nil, err
	}
	lines, _ := terminal.Unstyle(rows)
	return terminal.TrimBlank(lines), err
}

// ownRows returns the CLI's part of the screen and of n rows above it, and how far above the screen that begins.
func (p *foreignPane) ownRows(ctx context.Context, n int) (rows []string, above int, err error) {
	f, rows, err := p.capture(ctx, []string{"#{alternate_on}", "#{pane_height}", "#{pane_width}", "#{cursor_y}"}, "-e", "-S", strconv.Itoa(-max(n, searchedRows)))
	if err != nil || p.guestReading() != nil {
		return nil, 0, err
	}
	top := max(0, len(rows)-number(f[1]))
	from := top // above a full-screen CLI there is only the shell
	if f[0] != "1" {
		lines, _ := terminal.Unstyle(rows)
		start, certain := p.marks.start(lines, number(f[2]), top+number(f[3]))
		if from = max(start, top); certain {
			from = max(start, top-n)
		}
	}
	return rows[from:], top - from, nil
}

// exited reports whether the pane's guest has left it to the shell.
func (p *pane) exited() bool { return p.guest != nil && !p.guest.Alive() }

// guestReading says why input would go to the shell instead of the pane's guest.
func (p *pane) guestReading() error {
	switch away := p.guest != nil && !p.guest.Reading(); { // first, or one that exits in between would pass for suspended
	case p.exited():
		return terminal.ErrExited
	case away:
		return texts.PaneInBackground
	}
	return nil
}
