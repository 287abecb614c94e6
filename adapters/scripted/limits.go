package scripted

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
)

const (
	maxRetries = 2
	retryPause = time.Second
	// longestWait is how far off a reset may be for the CLI to go on by itself.
	longestWait = 5 * time.Hour
	// goOnAfter stands for the minute or so that the real one lets pass after a reset.
	goOnAfter = 3 * time.Second
)

// limits is what the CLI knows of its calls to the model.
type limits struct {
	call     string // names the latest
	replies  int
	retrying string      // the status line
	goingOn  *time.Timer // set while it waits for a usage limit to reset
}

// statusLine names the status line's command among the hooks.
const statusLine = "StatusLine"

// tellFigures runs the status line, with a made-up price and quota.
func (c *cli) tellFigures(ctx context.Context) {
	const dollarsPerReply, window = 0.01, 200_000
	c.hook(ctx, statusLine, object{
		"model": object{"id": c.modelName}, "effort": object{"level": c.effort}, "context_window": object{"context_window_size": window},
		"cost":        object{"total_cost_usd": dollarsPerReply * float64(c.replies), "total_api_duration_ms": c.replies},
		"rate_limits": object{"five_hour": object{"used_percentage": 42, "resets_at": time.Now().Truncate(time.Hour).Add(3 * time.Hour).Unix()}},
	})
}

// refusal is the model's answer with an error status.
type refusal struct {
	status int
	reason string
	resets time.Time // of a usage limit
}

func (r refusal) Error() string { return fmt.Sprintf("%d %s", r.status, r.reason) }

func refusalOf(response *http.Response, body []byte) refusal {
	r := refusal{status: response.StatusCode, reason: adapters.Reason(strings.TrimSpace(string(body)))}
	if response.Header.Get("Anthropic-Ratelimit-Unified-Status") == "rejected" {
		resets, _ := strconv.ParseInt(response.Header.Get("Anthropic-Ratelimit-Unified-Reset"), 10, 64)
		r.resets = time.Unix(resets, 0)
	}
	return r
}

// askPatiently asks again after an error that may pass.
func (c *cli) askPatiently(ctx context.Context) (text string, call *block, err error) {
	defer func() { c.retrying = "" }()
	c.call = uuid.NewString()
	for attempt := 1; ; attempt++ {
		text, call, err = c.ask(ctx)
		if err == nil {
			c.replies++
		}
		r, _ := errors.AsType[refusal](err)
		if r.status < 500 && r.status != http.StatusTooManyRequests || !r.resets.IsZero() || attempt > maxRetries {
			return text, call, err
		}
		c.retrying = fmt.Sprintf("✻ %v · retrying in 1s · attempt %d/%d", r, attempt, maxRetries)
		c.draw()
		c.unlocked(func() { _ = adapters.Pause(ctx, retryPause) }) // the next call fails if the turn was stopped
	}
}

// fail ends a turn with an error. After a usage limit, the CLI goes on by itself.
func (c *cli) fail(err error) {
	text, record := "API Error: "+err.Error(), object{"type": "assistant", "isApiErrorMessage": true}
	if r, _ := errors.AsType[refusal](err); !r.resets.IsZero() {
		text = "You've hit your limit · resets " + r.resets.UTC().Format("3:04pm (UTC)")
		record["apiError"], record["quotaLimits"] = "usage_limit_reached", object{"resetsAt": r.resets.Unix()}
		if wait := time.Until(r.resets); wait < longestWait {
			c.goingOn = time.AfterFunc(wait+goOnAfter, c.goOn)
		}
	}
	record["message"] = message{"assistant", []block{{Type: "text", Text: text}}}
	c.record(record)
	c.print(answerMark + text)
}

func (c *cli) goOn() {
	c.Lock()
	defer c.Unlock()
	if c.goingOn != nil {
		c.say("user", block{Type: "text", Text: "Your claude.ai usage limit has reset."}, object{"isMeta": true, "origin": object{"kind": "auto-continuation"}})
		c.begin(nil, "system")
	}
}

func (c *cli) callOff() {
	if c.goingOn != nil {
		c.goingOn.Stop()
		c.goingOn = nil
	}
}
