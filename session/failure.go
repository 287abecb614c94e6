package session

import (
	"errors"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
)

// A fault is a way of falling short that the core tells apart. After any other error, the outcome of a write is unknown.
type fault string

const (
	errNotNow    fault = "the screen does not allow it now; no key was sent"
	errLeftover  fault = "an earlier paste can be cleared only after the turn"
	errSwept     fault = "an earlier paste has been cleared first"
	errStillHeld fault = "the text is still in the input box, or back in it"
	errNotHeld   fault = "the input box does not hold the text; Enter was not pressed"
	errStuck     fault = "the text stayed in the input box after Enter"
	errNoKey     fault = "the CLI has no key that submits"
	errInputLost fault = "the message's stored text cannot be read"
	errDiskFull  fault = "the disk is full"
)

func (f fault) Error() string { return string(f) }

// failure is a job's error as plain data.
type failure struct {
	Words string
	Fault fault
	Text  texts.Text // if it has words for the chat
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Words: err.Error()}
	f.Fault, _ = errors.AsType[fault](err)
	f.Text, _ = errors.AsType[texts.Text](err)
	if unbound, is := errors.AsType[adapters.UnboundError](err); is {
		f.Fault, f.Text = errNoKey, unbound.Text
	}
	return f
}

// shortened is a worker's failure, at a length that a card can show.
func (f *failure) shortened() *failure {
	short := func(words string) string { return bridge.Shorten(words, 4<<10) }
	return &failure{short(f.Words), fault(short(string(f.Fault))), texts.Text{Zh: short(f.Text.Zh), En: short(f.Text.En)}}
}

func (r result) err() error {
	if r.Failure == nil {
		return nil
	}
	return r.Failure
}

func (f *failure) Error() string { return f.Words }

func (f *failure) Unwrap() (causes []error) {
	if f.Text != (texts.Text{}) {
		causes = append(causes, f.Text)
	}
	return append(causes, f.Fault)
}
