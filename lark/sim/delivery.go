package sim

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// push is an event on its way to an app.
type push struct {
	id       string
	app      *App
	payload  []byte
	attempts int
	timer    *time.Timer
	due      time.Time // of the next attempt; zero while an ack is awaited
	answer   chan *ack // set for a click, which is never redelivered; nil means too late
}

type ack struct {
	Code int    `json:"code"`
	Data []byte `json:"data"`
}

// Unacked counts the events that await an ack or a redelivery.
func (s *Server) Unacked() int {
	defer s.view()()
	return len(s.pushes)
}

// Redeliver pushes every unacknowledged event again now, without moving the clock.
func (s *Server) Redeliver() {
	defer s.edit()()
	for _, p := range s.pushes {
		if p.answer == nil {
			s.attempt(p)
		}
	}
}

func (s *Server) newPush(app *App, eventType string, createTime int64, event object) *push {
	p := &push{id: newID(""), app: app, payload: []byte(encode(object{
		"schema": "2.0",
		"header": object{
			"event_id": newID(""), "event_type": eventType, "app_id": app.AppID, "tenant_key": tenantKey,
			"create_time": strconv.FormatInt(createTime, 10),
		},
		"event": event,
	}))}
	s.pushes[p.id] = p
	return p
}

func (s *Server) attempt(p *push) {
	p.attempts++
	p.due = time.Time{}
	conns := p.app.conns
	if len(conns) == 0 {
		if s.rules.DropOffline {
			s.forget(p)
		} else {
			s.failed(p)
		}
		return
	}
	s.after(p, s.rules.AckDeadline, s.failed)
	if s.rules.HalfOpen {
		return
	}
	conn := conns[rand.IntN(len(conns))]
	parts := slices.Collect(slices.Chunk(p.payload, cmp.Or(s.rules.SplitBytes, len(p.payload))))
	for seq, part := range parts {
		conn.send(frame{seqID: uint64(p.attempts), service: serviceID, method: methodData, payload: part, headers: [][2]string{
			{"type", "event"}, {"message_id", p.id}, {"trace_id", p.id},
			{"sum", strconv.Itoa(len(parts))}, {"seq", strconv.Itoa(seq)},
		}})
	}
}

func (s *Server) failed(p *push) {
	delays := []time.Duration{15 * time.Second, 5 * time.Minute, time.Hour, 6 * time.Hour}
	if p.answer != nil || p.attempts > len(delays) || s.closed {
		s.forget(p)
		return
	}
	s.retryAt(p, s.now().Add(delays[p.attempts-1]))
}

func (s *Server) retryAt(p *push, due time.Time) {
	p.due = due
	if wait := due.Sub(s.now()); wait > 0 {
		s.after(p, wait, s.attempt)
	} else {
		s.attempt(p)
	}
}

// after replaces p's timer.
func (s *Server) after(p *push, wait time.Duration, step func(*push)) {
	p.stopTimer()
	var timer *time.Timer
	timer = time.AfterFunc(wait, func() {
		defer s.edit()()
		if p.timer == timer {
			step(p)
		}
	})
	p.timer = timer
}

func (p *push) stopTimer() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}

func (s *Server) forget(p *push) {
	p.stopTimer()
	delete(s.pushes, p.id)
	if p.answer != nil {
		close(p.answer)
	}
}

func (s *Server) acknowledge(f frame) {
	p := s.pushes[f.header("message_id")]
	if p == nil || !p.due.IsZero() || f.seqID != uint64(p.attempts) {
		return
	}
	var a ack
	valid := json.Unmarshal(f.payload, &a) == nil
	if p.answer != nil {
		p.answer <- &a
	}
	if valid && a.Code == 200 {
		s.forget(p)
	} else {
		s.failed(p)
	}
}
