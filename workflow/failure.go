package workflow

import (
	"cmp"
	"errors"

	"botmux/assets/texts"
)

// A Failure is why an attempt, a node or a run failed.
type Failure struct {
	Code    Code   `json:"errorCode"`
	Class   Class  `json:"errorClass"`
	Message string `json:"errorMessage"`
	// MessageZh is absent from older logs.
	MessageZh string `json:"errorMessageZh,omitempty"`
}

// Text is the failure as people read it. The Code is for scripts.
func (f *Failure) Text() texts.Text { return inBoth(f.Message, f.MessageZh) }

// inBoth pairs a phrase with its Chinese form. Either stands in for the other.
func inBoth(written, zh string) texts.Text {
	return texts.Text{Zh: cmp.Or(zh, written), En: cmp.Or(written, zh)}
}

func (f *Failure) Error() string { return f.Message }

// Class says who can mend a Failure.
type Class string

// The classes of Failure.
const (
	Retryable Class = "retryable"
	UserFault Class = "userFault"
	Fatal     Class = "fatal"
	Manual    Class = "manual" // a person must look
)

// Code names a kind of Failure.
type Code string

// The codes of a Failure.
const (
	WorkerCrashed       Code = "WorkerCrashed"
	LeaseExpired        Code = "LeaseExpired" // an agent ran out of time
	NetworkError        Code = "NetworkError" // an effect may or may not have happened
	ProviderRateLimited Code = "ProviderRateLimited"
	ProviderUnavailable Code = "ProviderUnavailable" // nothing was sent

	InputValidationFailed     Code = "InputValidationFailed"
	InputBindingFailed        Code = "InputBindingFailed"
	WaitDeadlineExceeded      Code = "WaitDeadlineExceeded"
	LoopMaxIterationsExceeded Code = "LoopMaxIterationsExceeded"
	NobodyToAsk               Code = "NobodyToAsk" // an agent needs a person, and the run has no chat
	ProviderRefused           Code = "ProviderRefused"

	LoopBodyFailed Code = "LoopBodyFailed"

	OutputSchemaViolation    Code = "OutputSchemaViolation"
	OutputTooLarge           Code = "OutputTooLarge"
	AgentStopped             Code = "AgentStopped" // by a person
	TTLExpired               Code = "TtlExpired"
	IdempotencyInputMismatch Code = "IdempotencyInputMismatch"
	InputUnrecoverable       Code = "InputUnrecoverable"
	CorruptLog               Code = "CorruptLog"
	UnknownProviderError     Code = "UnknownProviderError"
)

func (c Code) class() Class {
	switch c {
	case WorkerCrashed, LeaseExpired, NetworkError, ProviderRateLimited, ProviderUnavailable:
		return Retryable
	case InputValidationFailed, InputBindingFailed, WaitDeadlineExceeded, LoopMaxIterationsExceeded, NobodyToAsk, ProviderRefused:
		return UserFault
	case LoopBodyFailed:
		return Fatal
	default:
		return Manual
	}
}

// For makes a Failure in c's class.
func (c Code) For(why texts.Text) *Failure {
	return &Failure{Code: c, Class: c.class(), Message: why.En, MessageZh: why.Zh}
}

// FailureOf returns the Failure inside err, or else makes one with the fallback code.
func FailureOf(err error, fallback Code) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if text, ok := errors.AsType[texts.Text](err); ok {
		return fallback.For(text)
	}
	return fallback.For(texts.StepBroke.With(err))
}
