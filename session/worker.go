package session

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/bridge/tail"
	"botmux/session/backoff"
	"botmux/session/host"
	"botmux/session/shellenv"
	"botmux/session/supervise"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/pty"
	"botmux/terminal/tmux"
)

// WorkerSocketVar names the socket through which an unconfined CLI on another machine reaches the daemon.
const WorkerSocketVar = "BOTMUX_WORKER_SOCKET"

// Worker runs the drivers of a daemon on another machine. It keeps nothing that a later Worker would need.
type Worker struct {
	host.Build
	Home    config.Home // its own
	Environ []string
	// CLIs returns the built-in CLIs, with those that the daemon declares.
	CLIs func(host.Setup) adapters.Set
	Ops  []host.Served
	Log  *slog.Logger
}

// worker is a Worker at work.
type worker struct {
	Machine
	home  config.Home
	link  *host.Link
	setup atomic.Pointer[workerSetup]

	mu    sync.Mutex
	seats map[string]*seat // by session
}

type workerSetup struct {
	host.Setup
	clis adapters.Set
}

// Serve does the jobs that come over conn, until it or ctx ends. It leaves the CLIs in tmux running.
func (config Worker) Serve(ctx context.Context, conn io.ReadWriteCloser) error {
	w := &worker{home: config.Home, seats: map[string]*seat{}}
	w.setup.Store(&workerSetup{clis: config.CLIs(host.Setup{})})
	w.Machine = config.machine(func() adapters.Set { return w.setup.Load().clis })
	w.Sandboxes.Serve = w.relayAgent
	if server, is := w.Backends[Tmux].(*tmux.Server); is {
		defer server.Close()
	}
	ctx, cancel := context.WithCancel(ctx)
	group := supervise.NewGroup(ctx, w.Log)
	var err error
	if w.files, err = tail.NewWatcher(); err != nil {
		w.Log.Warn("cannot watch files, so transcripts are polled", "error", err)
	} else {
		defer w.files.Close()
		group.Go("file watcher", w.files.Run)
	}
	defer group.Wait()
	defer cancel()
	return host.Worker{
		Here: host.Here{Home: w.home, CLIs: w.Adapters, Log: w.Log}, Version: config.Version,
		Setup:     func(setup host.Setup) { w.setup.Store(&workerSetup{setup, config.CLIs(setup)}) },
		Connected: func(link *host.Link) { w.link = link },
		Ops:       slices.Concat(config.Ops, w.inquiries(), w.paneOps()),
		Handlers: map[string]host.Handler{
			driverStream: w.drive, fileStream: w.receiveFile, viewStream: w.show, watchStream: w.watch, joinStream: w.join,
		},
	}.Serve(ctx, conn)
}

func (config Worker) machine(clis func() adapters.Set) Machine {
	home := config.Home
	backends := map[string]terminal.Backend{PTY: &pty.Backend{}}
	if server, err := tmux.New(tmux.Config{Home: home.Dir, Self: config.Self, Standing: true}); err == nil {
		backends[Tmux] = server
	}
	// A sandbox must see neither the other workers' homes, nor a daemon's that they lie in.
	hidden := home.Dir
	for _, name := range []string{"workers", ".botmux"} {
		if parent := filepath.Dir(hidden); filepath.Base(parent) == name {
			hidden = parent
		}
	}
	return Machine{
		Adapters: clis, Backends: backends, Log: config.Log, Self: config.Self, BinDir: home.BinDir(), Environ: config.Environ,
		Attachments: home.AttachmentsDir(), RunDir: filepath.Join(home.RunDir(), "sessions"),
		Foreign:   func(Foreign) (terminal.Pane, error) { return nil, notOnAHost },
		Sandboxes: Sandboxes{Dir: home.Path("data", "sandboxes"), Botmux: hidden, Socket: func(id string) string { return home.Socket("session-" + id + "/own") }},
		shells:    shellenv.New(config.Environ, clis(), config.Log), afar: true,
	}
}

// machine is the worker's Machine as the daemon has last set it up.
func (w *worker) machine() *Machine {
	m := w.Machine
	m.Env = append(slices.Clone(w.setup.Load().Env), "BOTMUX_HOME="+w.home.Dir)
	return &m
}

// localize has what was ~ in bots.json mean this machine's user.
func (w *worker) localize(p Profile) Profile {
	theirs := w.setup.Load().UserDir
	ours := func(path string) string {
		if rest, within := strings.CutPrefix(path+"/", theirs+"/"); within && theirs != "" {
			return filepath.Join(w.home.UserDir(), rest)
		}
		return path
	}
	all := func(paths []string) (moved []string) {
		for _, path := range paths {
			moved = append(moved, ours(path))
		}
		return moved
	}
	p.Path, p.Shell = ours(p.Path), ours(p.Shell)
	p.Sandbox.ReadWrite, p.Sandbox.ReadOnly = all(p.Sandbox.ReadWrite), all(p.Sandbox.ReadOnly)
	p.Sandbox.Deny = append(all(p.Sandbox.Deny), p.Sandbox.Deny...) // whichever was meant
	return p
}

// A seat is the right to drive one session.
type seat struct {
	evict context.CancelFunc
	left  chan struct{}
}

// sit ends the session's earlier driver, and waits until it has gone. So a pane has one writer, even if a stream's end is late.
func (w *worker) sit(id string, evict context.CancelFunc) (leave func()) {
	own := &seat{evict, make(chan struct{})}
	w.mu.Lock()
	earlier := w.seats[id]
	w.seats[id] = own
	w.mu.Unlock()
	if earlier != nil {
		earlier.evict()
		<-earlier.left
	}
	return func() {
		close(own.left)
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.seats[id] == own {
			delete(w.seats, id)
		}
	}
}

// drive serves one farDriver.
func (w *worker) drive(ctx context.Context, s *host.Stream) error {
	var id string
	if err := s.Receive(&id); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer w.sit(id, cancel)()
	in := newInbox()
	d := new(newDriver(w.machine(), id, in, w.allowHost))
	defer d.release()
	jobs := make(chan farJob, 1)
	go func() {
		defer cancel()
		for next := (farJob{}); s.Receive(&next) == nil && len(jobs) == 0; next = (farJob{}) {
			jobs <- next
		}
	}()
	err := host.Reply(s, struct{}{}, nil)
	for ahead := 0; err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-in.screen:
			err = s.Send(farNews{Screen: true})
		case <-in.files:
			err = d.readAhead(ctx, s, &ahead)
		case next := <-jobs:
			err = w.do(ctx, s, d, next, &ahead)
		}
	}
	return err
}

func (w *worker) do(ctx context.Context, s *host.Stream, d *driver, next farJob, ahead *int) error {
	var r result
	work, err := next.job()
	if err == nil && ctx.Err() == nil {
		next.At.Profile = w.localize(next.At.Profile)
		err = supervise.Guard(func() error { r = d.do(ctx, work, next.At); return nil })
	}
	if err != nil {
		w.Log.Error("a job failed", "session", next.At.Info.ID, "job", next.Kind, "error", err)
		r = result{Failure: failureOf(err)}
	}
	if ctx.Err() != nil {
		return nil // it was cut short, and says nothing of the CLI
	}
	if r.Seen != nil {
		*ahead = 0
	}
	return errors.Join(err, sendNews(s, farNews{Result: &r, Now: time.Now()}, r.Seen))
}

// readAhead sends what the transcript has gained, or else only word of it.
func (d *driver) readAhead(ctx context.Context, s *host.Stream, sent *int) error {
	// A read may empty the note of a paste, which the core must hear of before it next types.
	if d.conn == nil || !d.Process.WasReady || *sent > mostAhead || d.note.get().Token != "" {
		return s.Send(farNews{Files: true})
	}
	seen := &observation{}
	if err := d.read(ctx, adapters.Want{}, seen); err != nil {
		return err // the daemon knows where the next driver must begin
	}
	*sent += seen.weight()
	return sendNews(s, farNews{Ahead: seen}, seen)
}

// sendNews cuts the texts of an observation that is too large, which would otherwise be read again for ever.
func sendNews(s *host.Stream, news farNews, seen *observation) error {
	err := s.Send(news)
	for longest := 1 << 20; errors.Is(err, host.ErrTooLarge) && seen != nil && longest > 0; longest >>= 4 {
		seen.Events = slices.DeleteFunc(seen.Events, func(e bridge.Event) bool { return e.Kind == bridge.Delta })
		for i := range seen.Events {
			seen.Events[i].Text = bridge.Shorten(seen.Events[i].Text, longest)
		}
		err = s.Send(news)
	}
	return err
}

// receiveFile stores an attachment where withOwnFiles expects it.
func (w *worker) receiveFile(_ context.Context, s *host.Stream) error {
	var file farFile
	if err := s.Receive(&file); err != nil {
		return err
	}
	path := w.ownFile(file.Session, file.Path)
	if _, err := os.Lstat(path); err == nil {
		return host.Reply(s, false, nil)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	draft, err2 := os.CreateTemp(filepath.Dir(path), ".part-")
	if err = errors.Join(err, err2); err != nil {
		return host.Reply(s, false, err)
	}
	defer os.Remove(draft.Name())
	if err = host.Reply(s, true, nil); err == nil {
		bytes := io.LimitReader(s, file.Size)
		_, err = io.CopyN(draft, bytes, file.Size)
		_, _ = io.Copy(io.Discard, bytes) // on a full disk, the daemon reads why only once it has sent all
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	return host.Reply(s, struct{}{}, err)
}

// relayAgent serves a session's socket by passing each connection on to the daemon.
func (w *worker) relayAgent(ctx context.Context, id string) error {
	socket := w.Sandboxes.Socket(id)
	if err := config.PrivateDir(filepath.Dir(filepath.Dir(socket))); err != nil { // it may lie in /tmp
		return err
	}
	listener, err := config.ListenPrivately(ctx, socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	var relays sync.WaitGroup
	defer relays.Wait()
	for slots := make(chan struct{}, mostVisitors/2); ; {
		slots <- struct{}{} // further callers wait
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		relays.Go(func() {
			defer func() { _, _ = conn.Close(), <-slots }()
			if s, err := w.link.Open(ctx, agentStream, id); err == nil {
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				host.Splice(conn, s)
			}
		})
	}
}

// allowHost leaves a question open while the daemon cannot answer it.
func (w *worker) allowHost(ctx context.Context, info Info, target string) bool {
	for {
		allowed, err := askAboutHost.Over(ctx, w.link, hostQuestion{info.ID, target})
		if err == nil || !backoff.Sleep(ctx, time.Second) {
			return allowed
		}
	}
}
