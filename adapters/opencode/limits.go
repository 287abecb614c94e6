package opencode

import (
	"context"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"botmux/bridge"
)

// longWait is the longest pause before a retry that counts as a passing error, whatever its words.
const longWait = 5 * time.Minute

// activity is what the API says of a conversation that is not idle.
type activity struct {
	Type, Message string
	Attempt       int
	Next          int64 // when a retry is due
	Action        struct{ Reason string }
}

// limit is set if the provider has asked OpenCode to wait for a usage limit to reset.
func (a activity) limit() *bridge.Limit {
	next := time.UnixMilli(a.Next)
	named := strings.HasSuffix(a.Action.Reason, "_limit") || strings.Contains(strings.ToLower(a.Message), "usage limit")
	// OpenCode's own pauses are shorter, and say nothing of a reset.
	if wait := time.Until(next); wait > longWait || named && wait > time.Duration(3<<min(max(a.Attempt-1, 0), 4))*time.Second {
		return &bridge.Limit{Resets: next}
	}
	return nil
}

// retrying tells of a retry. At a usage limit it ends the turn, which OpenCode would keep open for hours.
func (c *apiConn) retrying(ctx context.Context, status json.RawMessage) ([]bridge.Event, error) {
	var a activity
	if json.Unmarshal(status, &a) != nil || a.Type != "retry" {
		return nil, nil
	}
	limit := a.limit()
	if limit == nil {
		return []bridge.Event{{Kind: bridge.Retrying, Retry: bridge.Retry{Attempt: a.Attempt, Cause: a.Message}}}, nil
	}
	if err := c.api.post(ctx, sessionPath(c.conversation, "/abort"), object{}); err != nil {
		return nil, err
	}
	return []bridge.Event{c.history.end(bridge.Event{Kind: bridge.Failure, Text: a.Message, Limit: limit})}, nil
}

// limit reads the provider's last refusal, for which OpenCode has run out of retries.
func (f failure) limit() *bridge.Limit {
	var body struct {
		Error struct {
			Type   string
			Resets int64 `json:"resets_at"`
		}
	}
	if json.Unmarshal([]byte(f.Data.ResponseBody), &body) != nil || body.Error.Type != "usage_limit_reached" {
		return nil
	}
	if body.Error.Resets == 0 {
		return &bridge.Limit{}
	}
	return &bridge.Limit{Resets: time.Unix(body.Error.Resets, 0)}
}

var retryWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ ⬝■]*(.*) \[retrying .*attempt #(\d+)\]`) })

// retryIn reads the rows under the input box, for a process that has no API.
func retryIn(below []string) (retry bridge.Retry) {
	for _, row := range below {
		if words := retryWords().FindStringSubmatch(row); words != nil {
			retry.Attempt, _ = strconv.Atoi(words[2])
			retry.Cause = words[1]
		}
	}
	return retry
}
