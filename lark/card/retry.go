package card

import (
	"strconv"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
)

// ActionRetry submits the messages of a failed turn again. It carries the Session, and a Notice's Again as ArgTurn.
const ActionRetry = "retry"

const maxCause = 200

// retryWords says which attempt the CLI is at, and why. It is empty unless the CLI is retrying.
func retryWords(view session.View) texts.Text {
	retry := view.Retry
	switch {
	case retry == bridge.Retry{} || view.Status != session.Working:
		return texts.Text{}
	case retry.Attempt == 0:
		return texts.CardRetryCause.With(Line(retry.Cause, maxCause))
	}
	attempt := strconv.Itoa(retry.Attempt)
	if retry.Of > 0 {
		attempt += "/" + strconv.Itoa(retry.Of)
	}
	return texts.CardRetryAttempt.With(attempt, Line(retry.Cause, maxCause))
}
