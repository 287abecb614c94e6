package when

import "botmux/assets/texts"

// Cause is the stable name of a reason to refuse a phrase or a rule.
type Cause string

// The causes.
const (
	NoSchedule  Cause = "no-schedule"
	NoTime      Cause = "no-time"
	NoPrompt    Cause = "no-prompt"
	BadTime     Cause = "bad-time"
	BadDate     Cause = "bad-date"
	BadInterval Cause = "bad-interval"
	BadCron     Cause = "bad-cron"
	NeverFires  Cause = "never-fires"
	InPast      Cause = "in-past"
)

// Error is a refusal. Its Text names the cause and gives an example that works.
type Error struct {
	Cause Cause
	Text  texts.Text
}

func (e *Error) Error() string { return e.Text.Error() }
func (e *Error) Unwrap() error { return e.Text }

func refuse(cause Cause, why texts.Text) error {
	return &Error{cause, texts.WhenRefused.With(why, cause.example())}
}

func (c Cause) example() texts.Text {
	switch c {
	case BadDate:
		return texts.WhenExampleDate
	case BadInterval:
		return texts.WhenExampleInterval
	case BadCron, NeverFires:
		return texts.WhenExampleCron
	case InPast:
		return texts.WhenExampleOnce
	default:
		return texts.WhenExampleDaily
	}
}
