package pty

import (
	"context"
	"time"

	"botmux/terminal"
)

// framePause lets a burst of output become one frame.
const framePause = 15 * time.Millisecond

// A view repaints from the emulator when its reader asks, so a slow one only skips frames.
type view struct {
	pane    *pane
	changed chan struct{}
	stop    func()
	copies  int
}

func (p *pane) Attach(context.Context) (terminal.View, error) {
	v := &view{pane: p, changed: make(chan struct{}, 1)}
	if err := p.look(func(e *emulator) { v.copies = e.copies }); err != nil {
		return nil, err
	}
	v.changed <- struct{}{}
	v.stop = p.Watch(func() { terminal.Nudge(v.changed) })
	return v, nil
}

func (v *view) Next(ctx context.Context) (frame terminal.Frame, err error) {
	time.Sleep(framePause)
	select {
	case <-ctx.Done():
		return frame, ctx.Err()
	case <-v.changed:
	}
	err = v.pane.look(func(e *emulator) {
		frame = e.picture().Frame()
		if v.copies != e.copies {
			frame.Data, v.copies = append(frame.Data, "\x1b]52;"+e.clipboard+"\a"...), e.copies
		}
	})
	return frame, err
}

func (v *view) Send(ctx context.Context, input []byte) error { return v.pane.write(ctx, string(input)) }

func (v *view) Close() { v.stop() }
