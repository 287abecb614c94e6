// Package pty runs panes in plain ptys, for machines without tmux. They end with the daemon.
package pty

import (
	"context"
	"errors"
	"sync"

	"botmux/terminal"
)

// Backend is a terminal.Backend. The zero value is ready.
type Backend struct {
	panes sync.Map // session id -> *pane
}

// Start implements terminal.Backend.
func (b *Backend) Start(ctx context.Context, spec terminal.Spec) (terminal.Pane, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	if old, err := b.Find(ctx, spec.ID); err == nil {
		if err := old.Kill(ctx); err != nil {
			return nil, err
		}
	}
	p, err := start(spec)
	if err != nil {
		return nil, err
	}
	p.forget = func() { b.panes.CompareAndDelete(spec.ID, p) }
	b.panes.Store(spec.ID, p)
	return p, nil
}

// Find implements terminal.Backend.
func (b *Backend) Find(_ context.Context, id string) (terminal.Pane, error) {
	stored, _ := b.panes.Load(id)
	if p, ok := stored.(*pane); ok {
		return p, nil
	}
	return nil, terminal.ErrGone
}

// Close ends every pane and waits for it. A mere hang-up would leave a CLI at work beside the one that the next daemon starts.
func (b *Backend) Close(ctx context.Context) error {
	var panes []*pane
	for _, stored := range b.panes.Range {
		panes = append(panes, stored.(*pane))
	}
	failures := make([]error, len(panes))
	var ending sync.WaitGroup
	for i, p := range panes {
		ending.Go(func() { failures[i] = p.Kill(ctx) })
	}
	ending.Wait()
	return errors.Join(failures...)
}
