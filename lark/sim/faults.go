package sim

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
)

// Fault makes calls go wrong. Its first four fields pick the calls; left zero, they pick all.
type Fault struct {
	API        API
	App        *App
	Containing string // in the path or the JSON body
	Times      int    // how many calls it hits; 0 is every one until it is lifted

	Code         int // refuse with this code and Msg
	Msg          string
	Status       int    // the HTTP status; without Code, the body is not JSON
	Stall        bool   // hold the call until the fault is lifted; then it goes on, if its caller still waits
	LoseResponse bool   // carry the call out, then cut the connection
	OnHit        func() // runs as a call is hit, before anything else

	hits   int
	origin *Fault
}

// Inject adds a fault, and returns the way to lift it.
func (s *Server) Inject(fault Fault) (lift func()) {
	defer s.edit()()
	fault.origin = &fault
	s.faults = append(s.faults, &fault)
	return func() {
		defer s.edit()()
		s.faults = slices.DeleteFunc(s.faults, func(other *Fault) bool { return other == &fault })
	}
}

// faultFor names the caller, and returns the fault that hits call or the zero fault.
func (s *Server) faultFor(r *request, call *Call) Fault {
	defer s.view()()
	r.app = s.caller(r)
	for _, f := range s.faults {
		if (f.API == "" || f.API == call.API) && (f.App == nil || f.App == r.app) &&
			strings.Contains(call.Path+call.Body, f.Containing) && (f.Times == 0 || f.hits < f.Times) {
			f.hits++
			return *f
		}
	}
	return Fault{}
}

// stall waits as long as the fault asks, and reports whether the call goes on.
func (s *Server) stall(ctx context.Context, fault Fault) bool {
	if fault.OnHit != nil {
		fault.OnHit()
	}
	for fault.Stall {
		s.mu.Lock()
		changed, closed, active := s.changed, s.closed, slices.Contains(s.faults, fault.origin)
		s.mu.Unlock()
		if closed || !active {
			return !closed && ctx.Err() == nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (f Fault) refusal() *Error {
	if f.Code == 0 && f.Status == 0 {
		return nil
	}
	err := refuse(cmp.Or(f.Code, -1), "%s", cmp.Or(f.Msg, "injected fault"))
	if f.Code == codeAPIRate {
		err.header = http.Header{headerRateReset: {"1"}}
	}
	return err
}

// TryLater lists the general codes that ask for the same call again. They come with any HTTP status.
func TryLater() []int { return []int{11232, 11233, 11247, 1500, 2200, 5000, 10101, 18121} }
