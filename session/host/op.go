package host

import (
	"context"

	"botmux/session/supervise"
)

// An Op is a function that runs on whichever machine it is asked of. In and Out travel as JSON. Declare one as a
// package's variable, and list it in the feature's Ops, so that workers serve it.
type Op[In, Out any] struct {
	Name string // unique in botmux, such as "changes.snapshot"
	// Run may use nothing of the daemon but its arguments. ctx ends when the caller's does, or with the link.
	Run func(ctx context.Context, here Here, in In) (Out, error)
}

// Served is an Op of any type.
type Served interface {
	Handler(Here) (name string, handler Handler)
}

// Call runs the Op at an address, and on this machine directly. It waits for a link that is Connecting,
// and fails at once with ErrAway for one that is Away. See Failure for what is kept of an error.
func (op Op[In, Out]) Call(ctx context.Context, hosts *Hosts, at Address, in In) (out Out, err error) {
	if at.Host == "" {
		return op.Run(ctx, hosts.Here, in)
	}
	return op.over(ctx, func() (*Stream, error) { return hosts.Open(ctx, at, op.Name, in) })
}

// Over runs the Op at the other end of a link.
func (op Op[In, Out]) Over(ctx context.Context, link *Link, in In) (Out, error) {
	return op.over(ctx, func() (*Stream, error) { return link.Open(ctx, op.Name, in) })
}

func (Op[In, Out]) over(ctx context.Context, open func() (*Stream, error)) (out Out, err error) {
	s, err := open()
	if err == nil {
		defer s.Close()
		out, err = Await[Out](s)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return out, err
}

// Handler implements Served.
func (op Op[In, Out]) Handler(here Here) (string, Handler) {
	return op.Name, func(ctx context.Context, s *Stream) error {
		var in In
		var out Out
		err := s.Receive(&in)
		if err == nil {
			err = supervise.Guard(func() (err error) { out, err = op.Run(s.UntilHangUp(ctx), here, in); return err })
		}
		if ctx.Err() != nil {
			return err // our own shutdown has cut it short, which must look like a lost link and not like a result
		}
		if failed := Reply(s, out, err); failed != nil {
			return failed
		}
		return err
	}
}
