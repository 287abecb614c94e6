package gemini

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/terminal"
)

// longWait is the longest pause that Gemini sits out by itself. An error that asks for more is a quota's.
const longWait = 5 * time.Minute

var resetWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(quota will reset after|retry after|retry in) ((?:[\d.]+(?:ms|[hms]))+)`)
})

// limitIn reads an error that the transcript recorded at some time. It is nil unless a quota is used up.
func limitIn(words string, at time.Time) *bridge.Limit {
	if stated := resetWords().FindStringSubmatch(words); stated != nil {
		if wait, err := time.ParseDuration(stated[2]); err == nil && (wait > longWait || strings.HasPrefix(stated[1], "quota")) {
			return &bridge.Limit{Resets: at.Add(wait)}
		}
	}
	if strings.Contains(words, "exhausted your daily quota") {
		return &bridge.Limit{}
	}
	return nil
}

// limitKeys choose Stop in the dialog about a used-up quota. Only then does Gemini record the error.
func limitKeys(rows []string) []terminal.Key {
	if !adapters.Shows(rows, "/model to switch models.") || !adapters.Shows(rows, "Usage limit reached for ") && !adapters.Shows(rows, "Access resets at ") {
		return nil
	}
	if chosen := adapters.LastRow(rows, adapters.Starting("● ")); chosen >= 0 && strings.HasSuffix(rows[chosen], ". Stop") {
		return []terminal.Key{terminal.Enter}
	}
	return []terminal.Key{terminal.Down}
}

// retryIn reads the status above the input box. Unless its ui.errorVerbosity is "full", Gemini names neither the attempt nor the cause of a server's error.
func retryIn(above []string) (retry bridge.Retry) {
	row := adapters.LastRow(above, func(row string) bool { return strings.Contains(row, "(esc to cancel") })
	if row < 0 {
		return retry
	}
	status, _, _ := strings.Cut(above[row], "(esc to cancel")
	_, status, _ = strings.Cut(strings.TrimSpace(status), " ") // the spinner
	cause, attempts, counted := strings.Cut(status, "(Attempt ")
	if counted || strings.HasPrefix(status, "This is taking a bit longer") {
		retry = adapters.Attempts(attempts)
		cause, _, _ = strings.Cut(cause, " Cooling down")
		retry.Cause = strings.TrimSpace(cause)
	}
	return retry
}
