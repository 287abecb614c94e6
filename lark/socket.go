package lark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/ws"

	"botmux/session/backoff"
	"botmux/session/supervise"
)

const (
	defaultPing = 90 * time.Second
	pongGrace   = 5 * time.Second
	maxFrame    = 16 << 20
	maxParts    = 10_000
	keepParts   = time.Minute
)

// A socket is one long connection, from its handshake to its end.
type socket struct {
	conn    *websocket.Conn
	service int32
	log     *slog.Logger
	ping    atomic.Int64          // a time.Duration, which each pong may change
	split   map[string]splitEvent // by transport id
}

// A splitEvent is one that comes in several frames, of which some are missing.
type splitEvent struct {
	parts [][]byte
	began time.Time
}

func newSocket(conn *websocket.Conn, service int32, config *ws.ClientConfig, log *slog.Logger) *socket {
	conn.SetReadLimit(maxFrame)
	s := &socket{conn: conn, service: service, log: log, split: map[string]splitEvent{}}
	s.ping.Store(int64(defaultPing))
	s.configure(config)
	return s
}

func (s *socket) configure(config *ws.ClientConfig) {
	if config != nil && config.PingInterval > 0 {
		s.ping.Store(int64(config.PingInterval) * int64(time.Second))
	}
}

// serve calls up, and hands each event to a goroutine of its own. It returns why the connection ended, once they all have.
func (s *socket) serve(ctx context.Context, up func()) error {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer func() {
		cancel()
		_ = s.conn.CloseNow()
		work.Wait()
	}()
	work.Go(func() {
		for s.write(ctx, ws.NewPingFrame(s.service)) == nil && backoff.Sleep(ctx, time.Duration(s.ping.Load())) {
			continue
		}
	})
	latest := make(chan struct{}) // closed once the latest message has been handled
	close(latest)
	for up(); ; {
		frame, err := s.read(ctx)
		if err != nil {
			return err
		}
		var config ws.ClientConfig
		switch {
		case frame.Method == int32(ws.FrameTypeData):
			if !s.join(&frame, time.Now()) {
				continue
			}
			if eventType(frame) != messageEvent {
				work.Go(func() { s.answer(ctx, frame) })
				continue
			}
			// Messages are stored one at a time anyway, so they keep their order. A click waits for none of them.
			before, done := latest, make(chan struct{})
			latest = done
			work.Go(func() {
				defer close(done)
				<-before
				s.answer(ctx, frame)
			})
		case json.Unmarshal(frame.Payload, &config) == nil: // a pong
			s.configure(&config)
		}
	}
}

func eventType(frame ws.Frame) string {
	var event struct {
		Header struct {
			Type string `json:"event_type"`
		}
	}
	_ = json.Unmarshal(frame.Payload, &event) // the dispatcher reports what cannot be read
	return event.Header.Type
}

// read returns the next frame. Two pings without any answer mean that the connection is dead.
func (s *socket) read(ctx context.Context) (ws.Frame, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Duration(s.ping.Load())+pongGrace)
	defer cancel()
	for {
		_, data, err := s.conn.Read(ctx)
		if ctx.Err() != nil {
			err = errors.New("pings are no longer answered")
		}
		var frame ws.Frame
		if err != nil || frame.Unmarshal(data) == nil {
			return frame, err
		}
		s.log.Warn("skipped an unreadable frame")
	}
}

func (s *socket) write(ctx context.Context, frame *ws.Frame) error {
	data, err := frame.Marshal()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageBinary, data)
}

// join reports whether frame completes an event, and if so gives it the whole payload.
func (s *socket) join(frame *ws.Frame, now time.Time) bool {
	headers := ws.Headers(frame.Headers)
	id, sum, seq := headers.GetString(ws.HeaderMessageID), headers.GetInt(ws.HeaderSum), headers.GetInt(ws.HeaderSeq)
	if sum <= 1 {
		return true
	}
	if sum > maxParts || seq < 0 || seq >= sum {
		return false
	}
	maps.DeleteFunc(s.split, func(_ string, e splitEvent) bool { return now.Sub(e.began) > keepParts })
	if len(s.split[id].parts) != sum {
		s.split[id] = splitEvent{make([][]byte, sum), now}
	}
	parts := s.split[id].parts
	if parts[seq] = frame.Payload; slices.ContainsFunc(parts, func(part []byte) bool { return part == nil }) {
		return false
	}
	delete(s.split, id)
	frame.Payload = bytes.Join(parts, nil)
	return true
}

// answer has an event handled, and then acknowledges it by sending its frame back with the outcome.
func (s *socket) answer(ctx context.Context, frame ws.Frame) {
	began, outcome := time.Now(), ws.NewResponseByCode(http.StatusOK)
	err := supervise.Guard(func() (err error) {
		outcome.Data, err = dispatch(ctx, frame.Payload)
		return err
	})
	if err != nil {
		outcome.StatusCode = http.StatusInternalServerError
	}
	frame.Headers = append(frame.Headers, ws.Header{Key: ws.HeaderBizRt, Value: strconv.FormatInt(time.Since(began).Milliseconds(), 10)})
	frame.Payload, _ = json.Marshal(outcome) // a number and bytes always encode
	if err := cmp.Or(err, s.write(ctx, &frame)); err != nil && ctx.Err() == nil {
		s.log.Warn("an event was not acknowledged", "error", err)
	}
}

// dispatch returns the answer to a callback, and nothing for any other event.
func dispatch(ctx context.Context, payload []byte) (data []byte, err error) {
	response, err := events.Do(ctx, payload)
	if _, unwanted := errors.AsType[*dispatcher.NotFoundEventHandlerErr](err); unwanted {
		return nil, nil
	}
	if err != nil || response == nil {
		return nil, err
	}
	return json.Marshal(response)
}
