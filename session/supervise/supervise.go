// Package supervise restarts long-lived work that fails, with a back-off of its own for each child.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"botmux/session/backoff"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 30 * time.Second
	// A child that has run this long starts again from firstPause.
	healthyAfter = time.Minute
)

// A Child runs until ctx ends or its work is done, and returns only once it has
// really stopped. An error or a panic has it started again; nil does not.
type Child func(ctx context.Context) error

// Group is a set of children that end with one context. A child may hold a Group of its own.
type Group struct {
	ctx context.Context // children are added over the group's whole life
	log *slog.Logger

	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// NewGroup returns an empty Group whose children end with ctx.
func NewGroup(ctx context.Context, log *slog.Logger) *Group {
	return &Group{ctx: ctx, log: log}
}

// Go starts a child, unless the group has ended.
func (g *Group) Go(name string, child Child) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.running.Go(func() { Keep(g.ctx, g.log, name, child) })
	}
}

// Wait blocks until the context has ended and every child has stopped.
func (g *Group) Wait() {
	<-g.ctx.Done()
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.running.Wait()
}

// Keep runs one child until it is done or ctx ends.
func Keep(ctx context.Context, log *slog.Logger, name string, child Child) {
	pauses := backoff.Pauses{First: firstPause, Longest: longestPause}
	for ctx.Err() == nil {
		began := time.Now()
		err := Guard(func() error { return child(ctx) })
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(began) > healthyAfter {
			pauses.Reset()
		}
		pause := pauses.Next()
		log.Error("failed, and will be restarted", "child", name, "in", pause, "error", err)
		backoff.Sleep(ctx, pause)
	}
}

// Guard runs fn, and turns a panic into an error. Its stack is for the log alone: see Panic.
func Guard(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Panic{fmt.Sprint(cause), string(debug.Stack())}
		}
	}()
	return fn()
}

// ErrPanic matches every Panic.
var ErrPanic = errors.New("internal error")

// Panic is a panic as an error.
type Panic struct{ cause, stack string }

func (p Panic) Error() string { return ErrPanic.Error() + ": " + p.cause }
func (p Panic) Unwrap() error { return ErrPanic }

// LogValue implements slog.LogValuer.
func (p Panic) LogValue() slog.Value { return slog.StringValue("panic: " + p.cause + "\n" + p.stack) }
