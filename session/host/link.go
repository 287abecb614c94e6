package host

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/sync/semaphore"

	"botmux/session/supervise"
)

const (
	// backlog is how many streams may be opened before the first is accepted. Each can hold 256 KB.
	backlog = 32
	// mostVisits is how many streams a worker may have open to the daemon.
	mostVisits  = 512
	longestName = 128
)

// A Handler serves the streams that are opened under one name. The stream is closed when it returns.
type Handler func(ctx context.Context, s *Stream) error

// Link is one connection between a daemon and a worker, from either end.
type Link struct {
	name string // of the other end
	mux  *yamux.Session
	room *semaphore.Weighted
	ctx  context.Context // ends with the link
	end  context.CancelFunc
}

func newLink(ctx context.Context, name string, conn io.ReadWriteCloser, keepAlive time.Duration,
	side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error),
) (*Link, error) {
	settings := yamux.DefaultConfig()
	settings.AcceptBacklog, settings.LogOutput, settings.StreamCloseTimeout = backlog, io.Discard, time.Minute
	settings.KeepAliveInterval, settings.ConnectionWriteTimeout = keepAlive, keepAlive
	mux, err := side(conn, settings)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	l := &Link{name: name, mux: mux, room: semaphore.NewWeighted(largeMessages)}
	l.ctx, l.end = context.WithCancel(ctx)
	context.AfterFunc(l.ctx, func() { _ = mux.Close() })
	return l, nil
}

func (l *Link) lost(err error) error {
	if err == nil {
		return nil
	}
	return Unreachable(l.name, linkLost)
}

// Open starts a stream to the other end's Handler of that name, with a first message. It is closed when ctx ends.
func (l *Link) Open(ctx context.Context, name string, first any) (*Stream, error) {
	return l.open(ctx, name, first, func() {})
}

func (l *Link) open(ctx context.Context, name string, first any, closed func()) (*Stream, error) {
	raw, err := l.mux.OpenStream()
	if err != nil {
		closed()
		return nil, l.lost(err)
	}
	s := l.stream(ctx, raw, closed)
	if err = s.Send(name); err == nil {
		err = s.Send(first)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (l *Link) stream(ctx context.Context, raw *yamux.Stream, closed func()) *Stream {
	end := sync.OnceFunc(func() { hangUp(raw); closed() })
	stop := context.AfterFunc(ctx, end)
	return &Stream{Stream: raw, link: l, release: func() { stop(); end() }}
}

// serve answers up to most streams at once. It returns why the link has ended, once all handlers have.
func (l *Link) serve(log *slog.Logger, most int64, find func(name string) Handler) error {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer l.end()
	for slots := semaphore.NewWeighted(most); ; {
		raw, err := l.mux.AcceptStreamWithContext(l.ctx)
		if err != nil {
			return err
		}
		if !slots.TryAcquire(1) {
			return errors.New("it has opened too many streams")
		}
		handlers.Go(func() {
			defer slots.Release(1)
			ctx, cancel := context.WithCancel(l.ctx)
			l.answer(ctx, log, l.stream(ctx, raw, func() {}), find)
			cancel()
			// Until the other side has closed it too, the stream can be filled, and so keeps its slot.
			_ = raw.SetReadDeadline(time.Time{})
			_, _ = io.Copy(io.Discard, raw)
		})
	}
}

func (l *Link) answer(ctx context.Context, log *slog.Logger, s *Stream, find func(name string) Handler) {
	defer s.Close()
	var name string
	err := s.ReceiveAtMost(longestName, &name)
	if handler := find(name); err == nil && handler == nil {
		err = s.Send(struct{ Failure *Failure }{FailureOf(errors.New("the botmux at the other end does not know " + name))})
	} else if err == nil {
		err = supervise.Guard(func() error { return handler(ctx, s) })
	}
	if errors.Is(err, supervise.ErrPanic) {
		log.Error("a call from the other machine failed", "peer", l.name, "call", name, "error", err)
	} else if err != nil {
		log.Debug("a call from the other machine ended", "peer", l.name, "call", name, "error", err)
	}
}
