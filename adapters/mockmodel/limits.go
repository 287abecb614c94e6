package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultLimit = time.Minute
	// usedPercent is how much of its five hours' allowance the account claims to have used, outside a limit.
	usedPercent = 42
)

// Limit has the account's allowance used up until then. A time that has passed lifts the limit.
func (s *Server) Limit(until time.Time) {
	s.update(func() { s.limited = until.Truncate(time.Second) })
}

func (s *Server) limitedUntil() (until time.Time, limited bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.limited, time.Now().Before(s.limited)
}

// strikes is true the first few times that a prompt reaches a directive. The time after, it is false and counts afresh.
func (s *Server) strikes(r *Request, times int) (again bool) {
	script := fmt.Sprint(s.remaining(r))
	s.update(func() {
		if s.struck[script]++; s.struck[script] > times {
			delete(s.struck, script)
		}
		again = s.struck[script] > 0
	})
	return again
}

// fails returns the status with which [[fail STATUS TIMES]] refuses this request, or 0.
func (s *Server) fails(r *Request, argument string) (status int) {
	code, count, _ := strings.Cut(argument, " ")
	if status, _ = strconv.Atoi(code); status < 400 || status >= 600 {
		status = http.StatusBadRequest
	}
	// An error that is not worth retrying is counted by messages, since Claude Code quietly tries once more all the same.
	final := status < 500 && status != http.StatusTooManyRequests
	repeated := final && slices.ContainsFunc(s.Requests(), func(was Request) bool { return was.Refused && was.Prompt == r.Prompt })
	if times, err := strconv.Atoi(count); err == nil && !repeated && !s.strikes(r, times) {
		return 0
	}
	return status
}

// runsOut reports whether [[limit LENGTH]] begins a limit. It does not for the same prompt's next try.
func (s *Server) runsOut(r *Request, argument string) bool {
	if !s.strikes(r, 1) {
		return false
	}
	length, _ := time.ParseDuration(argument)
	s.Limit(time.Now().Add(cmp.Or(length, defaultLimit) + time.Second))
	return true
}

// reportQuota sets the headers from which Claude Code and Codex, on a subscription, learn how much is left.
func reportQuota(h http.Header, percent int, resets time.Time) {
	const claude, codex = "Anthropic-Ratelimit-Unified-", "X-Codex-"
	short, long := strconv.FormatInt(resets.Unix(), 10), strconv.FormatInt(resets.Add(72*time.Hour).Unix(), 10)
	for name, value := range map[string]string{
		claude + "Status": "allowed", claude + "Reset": short, claude + "Representative-Claim": "five_hour",
		claude + "5h-Utilization": fmt.Sprint(float64(percent) / 100), claude + "5h-Reset": short,
		claude + "7d-Utilization": "0.17", claude + "7d-Reset": long,
		codex + "Primary-Used-Percent": strconv.Itoa(percent), codex + "Primary-Window-Minutes": "300", codex + "Primary-Reset-At": short,
		codex + "Secondary-Used-Percent": "17", codex + "Secondary-Window-Minutes": "10080", codex + "Secondary-Reset-At": long,
	} {
		h.Set(name, value)
	}
}

// refuseAtLimit answers as the protocol's vendor does once a subscription's allowance is used up.
func refuseAtLimit(w http.ResponseWriter, p protocol, until time.Time) {
	left := time.Until(until).Truncate(time.Second) + time.Second
	reportQuota(w.Header(), 100, until)
	reason := object{"type": "usage_limit_reached", "message": "The usage limit has been reached", "resets_at": until.Unix()}
	switch p.(type) {
	case anthropic:
		reason["type"] = "rate_limit_error"
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Overage-Status", "rejected")
		if left > 5*time.Hour {
			w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "seven_day")
		}
	case completions:
		w.Header().Set("Retry-After", fmt.Sprint(left.Seconds()))
	case gemini:
		reason = object{
			"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED",
			"message": "You have used up your quota on this model. Your quota will reset after " + left.String() + ".",
			"details": []object{
				{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
				{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprint(left.Seconds(), "s")},
			},
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusTooManyRequests)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": reason})
}
