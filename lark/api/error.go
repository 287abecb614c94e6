package api

import (
	"errors"
	"net/http"

	"botmux/assets/texts"
)

// Error is a failed call, as the caller gets it. A handler may return any
// error: a plain one is a 500, and a texts.Text a 409 in both languages.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code,omitempty"` // stable, for scripts
	Message string `json:"error"`
	Zh      string `json:"errorZh,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// ExitCode is the exit status of a command that fails with e.
func (e *Error) ExitCode() int {
	if e.Status == http.StatusForbidden {
		return 2
	}
	return 1
}

// Fail gives err an HTTP status and a code.
func Fail(status int, code string, err error) error {
	failure := &Error{Status: status, Code: code, Message: err.Error()}
	if text, ok := errors.AsType[texts.Text](err); ok {
		failure.Zh = text.Zh
	}
	return failure
}

// NotFound says that the call names something that does not exist.
func NotFound(err error) error { return Fail(http.StatusNotFound, "not_found", err) }

// Refuse says that a rule forbids the call. A command then exits with 2.
func Refuse(err error) error { return Fail(http.StatusForbidden, "refused", err) }

// AsError is err as a caller gets it.
func AsError(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if text, ok := errors.AsType[texts.Text](err); ok {
		return &Error{Status: http.StatusConflict, Message: err.Error(), Zh: text.Zh}
	}
	return &Error{Status: http.StatusInternalServerError, Message: err.Error()}
}

// ErrInterrupted means that a call may or may not have had its effect.
var ErrInterrupted = errors.New("the daemon stopped before it answered")

// CodeStopping marks the answer of a handler that the daemon's shutdown cut short.
const CodeStopping = "stopping"
