package session

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"botmux/session/host"
	"botmux/terminal"
	processes "botmux/terminal/process"
)

const (
	viewStream  = "session.view"
	watchStream = "session.watch"
	joinStream  = "session.join"

	// paneWithin is a far pane's deadline, as a Backend's methods each have one.
	paneWithin  = 20 * time.Second
	largestSide = 1000 // of a terminal, in cells
)

// paneCall is one of a Pane's methods, with the arguments of any.
type paneCall struct {
	Session, Backend string
	PID              int // 0 for whichever pane the session has
	Method           string
	Lines            int
	Pieces           []string
	Keys             []terminal.Key
}

type paneAnswer struct {
	PID    int
	Screen terminal.Screen
	Lines  []string
}

var callPane = host.Op[paneCall, paneAnswer]{Name: "session.pane"}

// farPane is a pane on another machine.
type farPane struct {
	hosts *host.Hosts
	at    host.Address
	which paneCall
}

func (m *Manager) findAnyPane(ctx context.Context, info Info) (terminal.Pane, error) {
	if info.Host == "" {
		return m.findPane(ctx, info)
	}
	pane := farPane{m.Hosts, info.At(), paneCall{Session: info.ID, Backend: info.Backend}}
	found, err := pane.call(ctx, paneCall{})
	pane.which.PID = found.PID
	return pane, err
}

func (p farPane) call(ctx context.Context, call paneCall) (paneAnswer, error) {
	ctx, cancel := context.WithTimeout(ctx, paneWithin)
	defer cancel()
	call.Session, call.Backend, call.PID = p.which.Session, p.which.Backend, p.which.PID
	return callPane.Call(ctx, p.hosts, p.at, call)
}

func (p farPane) do(ctx context.Context, call paneCall) error {
	_, err := p.call(ctx, call)
	return err
}

func (p farPane) PID() int { return p.which.PID }

func (p farPane) Screen(ctx context.Context) (terminal.Screen, error) {
	answer, err := p.call(ctx, paneCall{Method: "screen"})
	return answer.Screen, err
}

func (p farPane) History(ctx context.Context, n int) ([]string, error) {
	answer, err := p.call(ctx, paneCall{Method: "history", Lines: n})
	return answer.Lines, err
}

func (p farPane) Scrollback(ctx context.Context, n int) ([]string, error) {
	answer, err := p.call(ctx, paneCall{Method: "scrollback", Lines: n})
	return answer.Lines, err
}

func (p farPane) Paste(ctx context.Context, pieces ...string) error {
	return p.do(ctx, paneCall{Method: "paste", Pieces: pieces})
}

func (p farPane) Type(ctx context.Context, line string) error {
	return p.do(ctx, paneCall{Method: "type", Pieces: []string{line}})
}

func (p farPane) Press(ctx context.Context, keys ...terminal.Key) error {
	return p.do(ctx, paneCall{Method: "press", Keys: keys})
}

func (p farPane) Kill(ctx context.Context) error {
	if err := p.do(ctx, paneCall{Method: "kill"}); !errors.Is(err, terminal.ErrGone) {
		return err
	}
	return nil
}

func (p farPane) Watch(changed func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		s, err := p.hosts.Open(ctx, p.at, watchStream, p.which)
		for err == nil && s.ReceiveAtMost(16, new(bool)) == nil {
			changed()
		}
		if ctx.Err() == nil {
			changed()
		}
	}()
	return cancel
}

func (p farPane) Attach(ctx context.Context) (terminal.View, error) {
	whole, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	s, err := p.hosts.Open(whole, p.at, viewStream, p.which)
	if err == nil {
		_, err = host.Await[struct{}](s)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return farView{s, cancel}, nil
}

type farView struct {
	stream *host.Stream
	end    func()
}

func (v farView) Next(ctx context.Context) (terminal.Frame, error) {
	defer context.AfterFunc(ctx, v.end)()
	frame, err := host.Await[terminal.Frame](v.stream)
	if err == nil && (min(frame.Cols, frame.Rows) < 1 || max(frame.Cols, frame.Rows) > largestSide) {
		err = errNonsense
	}
	return frame, err
}

func (v farView) Send(_ context.Context, input []byte) error { return v.stream.Send(input) }
func (v farView) Close()                                     { v.end() }

// Keys is what a person's terminal sends while it has joined a pane: input, or its size. The first names its type.
type Keys struct {
	Input      []byte `json:"input,omitempty"`
	Cols, Rows int    `json:",omitempty"`
	Term       string `json:"term,omitempty"`
}

// Join runs `botmux attach` for a session on another machine. It passes on what next returns until that
// fails, and writes the terminal's output to screen until the person detaches.
func (m *Manager) Join(ctx context.Context, id string, next func() (Keys, error), screen io.Writer) error {
	info, err := m.Info(id)
	if err != nil {
		return err
	}
	s, err := m.Hosts.Open(ctx, info.At(), joinStream, id)
	if err != nil {
		return err
	}
	defer s.Close()
	go func() {
		defer s.Close()
		for keys, err := next(); err == nil && s.Send(keys) == nil; {
			keys, err = next()
		}
	}()
	for {
		output, err := host.Await[[]byte](s)
		if err != nil || output == nil {
			return err
		}
		if _, err := screen.Write(output); err != nil {
			return err
		}
	}
}

func (w *worker) pane(ctx context.Context, which paneCall) (terminal.Pane, error) {
	pane, err := w.findPane(ctx, Info{ID: which.Session, Backend: which.Backend})
	if err == nil && which.PID != 0 && pane.PID() != which.PID {
		return nil, terminal.ErrGone
	}
	return pane, err
}

func (w *worker) paneOps() []host.Served {
	op := callPane
	op.Run = func(ctx context.Context, _ host.Here, call paneCall) (answer paneAnswer, err error) {
		pane, err := w.pane(ctx, call)
		if err != nil {
			return answer, err
		}
		switch answer.PID = pane.PID(); call.Method {
		case "screen":
			answer.Screen, err = pane.Screen(ctx)
		case "history":
			answer.Lines, err = pane.History(ctx, call.Lines)
		case "scrollback":
			answer.Lines, err = pane.Scrollback(ctx, call.Lines)
		case "paste":
			err = pane.Paste(ctx, call.Pieces...)
		case "type":
			err = pane.Type(ctx, call.Pieces[0])
		case "press":
			err = pane.Press(ctx, call.Keys...)
		case "kill":
			err = pane.Kill(ctx)
		}
		return answer, err
	}
	return []host.Served{op}
}

func (w *worker) askedPane(ctx context.Context, s *host.Stream) (terminal.Pane, error) {
	var which paneCall
	if err := s.Receive(&which); err != nil {
		return nil, err
	}
	return w.pane(ctx, which)
}

func (w *worker) watch(ctx context.Context, s *host.Stream) error {
	pane, err := w.askedPane(ctx, s)
	if err != nil {
		return err
	}
	changed := make(chan struct{}, 1)
	defer pane.Watch(func() { terminal.Nudge(changed) })()
	for ctx = s.UntilHangUp(ctx); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
			err = s.Send(true)
		}
	}
	return err
}

func (w *worker) show(ctx context.Context, s *host.Stream) error {
	var view terminal.View
	pane, err := w.askedPane(ctx, s)
	if err == nil {
		view, err = pane.Attach(ctx)
	}
	if err != nil {
		return host.Reply(s, struct{}{}, err)
	}
	defer view.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for input := []byte(nil); s.Receive(&input) == nil; input = nil {
			_ = view.Send(ctx, input) // Next tells of a pane that has gone
		}
	}()
	for err = host.Reply(s, struct{}{}, nil); err == nil; {
		frame, ended := view.Next(ctx)
		err = errors.Join(host.Reply(s, frame, ended), ended)
	}
	return err
}

// join runs `botmux worker --join` in a terminal like the person's.
func (w *worker) join(ctx context.Context, s *host.Stream) error {
	var id string
	var first Keys
	if err := errors.Join(s.Receive(&id), s.Receive(&first)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, w.Self, host.Subcommand, "--home", w.home.Dir, "--join", id)
	cmd.Env = append(slices.Clip(w.Environ), "TERM="+first.Term)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGHUP) }, 5*time.Second // so that it restores the pane's size
	tty, err := processes.StartInTerminal(cmd, first.Cols, first.Rows)
	if err != nil {
		return host.Reply[[]byte](s, nil, err)
	}
	defer tty.Close()
	go func() {
		defer cancel()
		for keys := (Keys{}); s.Receive(&keys) == nil; keys = (Keys{}) {
			if _, _ = tty.Write(keys.Input); keys.Cols > 0 {
				resize(tty, keys.Cols, keys.Rows)
			}
		}
	}()
	for output := make([]byte, 32<<10); ; {
		n, err := tty.Read(output)
		if err != nil {
			return host.Reply[[]byte](s, nil, cmd.Wait())
		}
		if host.Reply(s, output[:n], nil) != nil {
			cancel()
		}
	}
}

// resize avoids Fd, which would make the file block.
func resize(tty *os.File, cols, rows int) {
	if raw, err := tty.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
		})
	}
}
