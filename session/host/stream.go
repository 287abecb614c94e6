package host

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

// Limits on what the other side can make us hold.
const (
	// MaxMessage is the size, as JSON, of the largest input or output of an Op.
	MaxMessage = 16 << 20
	// MaxItems is how many entries all of a message's lists may have. Each may take far more memory than text.
	MaxItems = 200_000
	// Messages above smallMessage share a link's room for largeMessages.
	smallMessage  = 64 << 10
	largeMessages = 2 * MaxMessage
	longestError  = 8 << 10
)

// ErrTooLarge means that a message is over the limits.
var ErrTooLarge = errors.New("the message is too large for a link between machines")

// A Stream carries messages, or plain bytes, both ways. Many may send at once, and one may receive.
// Except from Read, an error of the link itself is an ErrAway.
type Stream struct {
	*yamux.Stream
	link    *Link
	sending sync.Mutex
	release func()
}

// Send writes one message.
func (s *Stream) Send(message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(body) > MaxMessage || tooManyItems(body) {
		return ErrTooLarge
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	_, err = s.Write(append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body))), body...))
	return err
}

func (s *Stream) Write(p []byte) (int, error) {
	n, err := s.Stream.Write(p)
	return n, s.link.lost(err)
}

// Receive reads one message.
func (s *Stream) Receive(into any) error { return s.ReceiveAtMost(MaxMessage, into) }

// ReceiveAtMost reads one message of up to limit bytes.
func (s *Stream) ReceiveAtMost(limit int, into any) error {
	var head [4]byte
	if _, err := io.ReadFull(s, head[:]); err != nil {
		return s.link.lost(err)
	}
	size := int64(binary.BigEndian.Uint32(head[:]))
	if size > int64(limit) {
		return ErrTooLarge
	}
	if size > smallMessage {
		if err := s.link.room.Acquire(s.link.ctx, size); err != nil {
			return s.link.lost(err)
		}
		defer s.link.room.Release(size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(s, body); err != nil {
		return s.link.lost(err)
	}
	if s.Shrink(); tooManyItems(body) {
		return ErrTooLarge
	}
	return json.Unmarshal(body, into)
}

// Close ends the stream for both sides, and waits for neither.
func (s *Stream) Close() error {
	s.release()
	return nil
}

// hangUp also ends a Read that waits, which closing alone would not do.
func hangUp(s *yamux.Stream) {
	_ = s.SetDeadline(time.Unix(1, 0))
	go s.Close() // it writes, and so waits on a stalled link
}

// UntilHangUp returns a context that ends when the other side closes the stream. Nothing else may read it afterwards.
func (s *Stream) UntilHangUp(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = s.Read(make([]byte, 1))
		cancel()
	}()
	return ctx
}

// Splice passes bytes both ways until either side ends, and closes both.
func Splice(a, b io.ReadWriteCloser) {
	var both sync.WaitGroup
	for _, ends := range [][2]io.ReadWriteCloser{{a, b}, {b, a}} {
		both.Go(func() {
			_, _ = io.Copy(ends[0], ends[1])
			_, _ = a.Close(), b.Close()
		})
	}
	both.Wait()
}

// tooManyItems counts the commas that stand directly in a list.
func tooManyItems(body []byte) bool {
	if len(body) < MaxItems {
		return false
	}
	var open []byte
	items, quoted := 0, false
	for i := 0; i < len(body) && items <= MaxItems; i++ {
		switch c := body[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			open = append(open, c)
		case len(open) == 0:
		case c == ']' || c == '}':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
		}
	}
	return items > MaxItems
}

// Failure is an error as plain data. It keeps a texts.Text, and what errors.Is says of the common errors.
type Failure struct {
	Words string
	Text  texts.Text `json:",omitzero"`
	Kinds []string   `json:",omitempty"`
}

func kinds() []error {
	return []error{
		fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, context.DeadlineExceeded, errors.ErrUnsupported, ErrTooLarge,
		terminal.ErrGone, terminal.ErrExited, terminal.ErrTooSlow,
	}
}

// FailureOf returns nil for nil.
func FailureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	f := &Failure{Words: err.Error()}
	f.Text, _ = errors.AsType[texts.Text](err)
	for _, kind := range kinds() {
		if errors.Is(err, kind) {
			f.Kinds = append(f.Kinds, kind.Error())
		}
	}
	return f
}

// Err returns the error again, cut to a length that a card can show. It is nil for nil.
func (f *Failure) Err() error {
	if f == nil {
		return nil
	}
	err := farError{words: bridge.Shorten(f.Words, longestError)}
	if f.Text != (texts.Text{}) {
		err.causes = []error{texts.Text{Zh: bridge.Shorten(f.Text.Zh, longestError), En: bridge.Shorten(f.Text.En, longestError)}}
	}
	for _, kind := range kinds() {
		if slices.Contains(f.Kinds, kind.Error()) {
			err.causes = append(err.causes, kind)
		}
	}
	return &err
}

type farError struct {
	words  string
	causes []error
}

func (e *farError) Error() string   { return e.words }
func (e *farError) Unwrap() []error { return e.causes }

// reply is the last message of a call. Out comes with an error too, since some functions return both.
type reply[Out any] struct {
	Out     Out
	Failure *Failure `json:",omitempty"`
}

// Reply answers with what a function has returned.
func Reply[Out any](s *Stream, out Out, err error) error {
	err = s.Send(reply[Out]{out, FailureOf(err)})
	if err != nil && !errors.Is(err, ErrAway) {
		return s.Send(struct{ Failure *Failure }{FailureOf(fmt.Errorf("the answer cannot be sent: %w", err))})
	}
	return err
}

// Await receives what the other side has passed to Reply.
func Await[Out any](s *Stream) (Out, error) {
	var r reply[Out]
	if err := s.Receive(&r); err != nil {
		return *new(Out), err
	}
	return r.Out, r.Failure.Err()
}
