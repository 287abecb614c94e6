// Package mockmodel is a language model on loopback, for running the real CLIs
// without an account. It speaks Anthropic Messages, OpenAI Responses, OpenAI
// chat completions and Gemini, and does what the directives in the user's
// latest text say, in their order:
//
//	[[say TEXT]]           answer with exactly TEXT; \n is a line break
//	[[echo]]               answer with the user's text
//	[[empty]]              answer with nothing
//	[[slow]], [[slow 1s]]  pause between the words that follow
//	[[wait GATE]]          stall until Release(GATE)
//	[[fail 400]]           refuse the request with this status
//	[[fail 500 2]]         refuse it only the first two times
//	[[limit 1m]]           refuse it, and all others for that long, as at a usage limit; its next try then passes
//	[[run COMMAND]]        call the CLI's shell tool
//	[[ask Q | A | B]]      call the CLI's question tool, with options A and B
//	[[tool NAME JSON]]     call any tool
//
// A tool call ends a reply, and the script goes on when its result comes back.
// A last reply that says nothing reports that result, or introduces the mock.
package mockmodel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxBody     = 64 << 20
	maxRecorded = 1000
)

// Options tune a Server. The zero value answers at once.
type Options struct {
	// Pace is the pause between words where no directive sets one.
	Pace time.Duration
	// Cues are directives for a prompt that has none, by a phrase that it holds.
	Cues map[string]string
}

// Server is a running mock model. It is safe for concurrent use.
type Server struct {
	// URL is the address to give to a CLI, without a path.
	URL string

	options Options
	http    *http.Server

	mu       sync.Mutex
	requests []*Request
	released map[string]bool
	struck   map[string]int // how often each script has been refused
	limited  time.Time
	changed  chan struct{} // closed and replaced whenever the above change
}

// Start serves on a free loopback port until Close.
func Start(options Options) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the mock model: %w", err)
	}
	s := &Server{
		URL:      "http://" + listener.Addr().String(),
		options:  options,
		released: map[string]bool{},
		struck:   map[string]int{},
		changed:  make(chan struct{}),
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(anthropic{}))
	mux.Handle("POST /v1/responses", s.handler(responses{}))
	mux.Handle("POST /v1/chat/completions", s.handler(completions{}))
	mux.Handle("POST /v1beta/models/{call}", s.handler(gemini{}))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server and cuts off the replies in progress.
func (s *Server) Close() error { return s.http.Close() }

// Release opens a gate for good: replies that wait at it go on, and later ones pass.
func (s *Server) Release(gate string) {
	s.update(func() { s.released[gate] = true })
}

// Requests returns the latest requests of conversations, oldest first. It
// leaves out those that a CLI makes on the side, such as for a title.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := make([]Request, len(s.requests))
	for i, r := range s.requests {
		requests[i] = *r
	}
	return requests
}

// Await returns the oldest of Requests that matches, waiting for one if need be.
func (s *Server) Await(ctx context.Context, match func(Request) bool) (Request, error) {
	var found Request
	err := s.until(ctx, func() bool {
		i := slices.IndexFunc(s.requests, func(r *Request) bool { return match(*r) })
		if i >= 0 {
			found = *s.requests[i]
		}
		return i >= 0
	})
	return found, err
}

// AwaitGate returns once a reply has reached the gate.
func (s *Server) AwaitGate(ctx context.Context, gate string) error {
	_, err := s.Await(ctx, func(r Request) bool { return slices.Contains(r.Gates, gate) })
	return err
}

func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// until waits for a condition, which it evaluates under the lock.
func (s *Server) until(ctx context.Context, holds func() bool) error {
	for {
		s.mu.Lock()
		done, changed := holds(), s.changed
		s.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("wait for the mock model: %w", ctx.Err())
		}
	}
}

func (s *Server) handler(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		request := &Request{At: time.Now(), Key: cmp.Or(bearer, r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"))}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err == nil {
			err = p.parse(r.PathValue("call"), body, request)
		}
		if err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		request.findPrompt()
		out := p.reply(&wire{w: w}, request)
		if len(request.Tools) == 0 {
			out.text(sideAnswer(body))
			out.end(nil)
			return
		}
		s.update(func() {
			s.requests = append(s.requests[max(0, len(s.requests)-maxRecorded+1):], request)
		})
		status := http.StatusTooManyRequests
		if _, limited := s.limitedUntil(); !limited {
			reportQuota(w.Header(), usedPercent, time.Now().Truncate(time.Hour).Add(3*time.Hour))
			status = s.play(r.Context(), p, request, out)
		}
		if until, limited := s.limitedUntil(); limited && status != 0 {
			refuseAtLimit(w, p, until)
		} else if status != 0 {
			clear(w.Header())
			refuse(w, status, "the mock model was told to fail")
		}
		s.update(func() { request.Done, request.Refused = time.Now(), status != 0 })
	}
}

// refuse writes an error in a shape that the clients of all four protocols read.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{
		"type":  "error",
		"error": object{"type": "mock_error", "message": message},
	})
}
