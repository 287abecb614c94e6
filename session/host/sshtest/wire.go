package sshtest

import (
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"botmux/terminal/panetest"
)

// Wire is the network between ssh and sshd.
type Wire struct {
	Bytes atomic.Int64 // that have crossed it, either way
	delay atomic.Int64

	listener net.Listener
	mu       sync.Mutex
	thawed   *sync.Cond
	lines    []*line
	cut      bool
	stalled  bool
}

// line is one connection.
type line struct {
	near, far net.Conn
	frozen    bool
}

func newWire(t testing.TB) *Wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	panetest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	w := &Wire{listener: listener}
	w.thawed = sync.NewCond(&w.mu)
	return w
}

func (w *Wire) change(change func(), each func(*line)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	for _, l := range w.lines {
		each(l)
	}
	w.thawed.Broadcast()
}

// Cut ends every connection, and each new one.
func (w *Wire) Cut() {
	w.change(func() { w.cut = true }, func(l *line) { _, _, l.frozen = l.near.Close(), l.far.Close(), false })
}

// Stall lets nothing through, not even a connection's end, and tells neither side.
func (w *Wire) Stall() { w.change(func() { w.stalled = true }, func(l *line) { l.frozen = true }) }

// Reroute lets new connections work, while those that are stalled stay so.
func (w *Wire) Reroute() { w.change(func() { w.cut, w.stalled = false, false }, func(*line) {}) }

// Restore mends everything. What was held up arrives now.
func (w *Wire) Restore() {
	w.change(func() { w.cut, w.stalled = false, false }, func(l *line) { l.frozen = false })
}

// SetRoundTrip has every byte take half of that.
func (w *Wire) SetRoundTrip(d time.Duration) { w.delay.Store(int64(d / 2)) }

func (w *Wire) serve(open func() (net.Conn, error)) {
	for near, err := w.listener.Accept(); err == nil; near, err = w.listener.Accept() {
		far, err := open()
		if err != nil {
			_ = near.Close()
			continue
		}
		l := &line{near: near, far: far}
		w.mu.Lock()
		if l.frozen, w.lines = w.stalled, append(w.lines, l); w.cut {
			_, _ = near.Close(), far.Close()
		}
		w.mu.Unlock()
		go w.carry(l, near, far)
		go w.carry(l, far, near)
	}
}

func (w *Wire) carry(l *line, from, to net.Conn) {
	type packet struct {
		data []byte // nil for the end
		due  time.Time
	}
	packets := make(chan packet, 256)
	go func() {
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				packets <- packet{}
				return
			}
			packets <- packet{slices.Clone(buffer[:n]), time.Now().Add(time.Duration(w.delay.Load()))}
		}
	}()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		w.mu.Lock()
		for l.frozen {
			w.thawed.Wait()
		}
		w.mu.Unlock()
		if p.data == nil {
			_ = to.Close()
			return
		}
		w.Bytes.Add(int64(len(p.data)))
		if _, err := to.Write(p.data); err != nil {
			_ = from.Close()
		}
	}
}
