package codex

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// counts is the payload of a token_count record.
type counts struct {
	Info struct {
		Last   tokens `json:"last_token_usage"`
		All    tokens `json:"total_token_usage"`
		Window int    `json:"model_context_window"`
	}
	Limits struct{ Primary, Secondary quota } `json:"rate_limits"`
}

type tokens struct {
	Input  int `json:"input_tokens"` // includes Cached
	Cached int `json:"cached_input_tokens"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

type quota struct {
	Percent float64 `json:"used_percent"`
	Minutes int     `json:"window_minutes"`
	Resets  int64   `json:"resets_at"`
}

// usage names a call by the running total after it, since Codex repeats its last count whenever a quota changes.
func (c counts) usage() bridge.Event {
	last := c.Info.Last
	e := bridge.Event{Kind: bridge.Usage, Tokens: last.Total, Gauge: bridge.Gauge{Window: c.Info.Window}}
	if c.Info.All.Total > 0 {
		e.Call, e.Spent = strconv.Itoa(c.Info.All.Total), bridge.Spend{Input: last.Input - last.Cached, Cached: last.Cached, Output: last.Output}
	}
	for i, q := range []quota{c.Limits.Primary, c.Limits.Secondary} {
		if q.Minutes > 0 && q.Resets > 0 {
			e.Quotas[i] = bridge.Quota{Minutes: q.Minutes, Percent: q.Percent, Resets: time.Unix(q.Resets, 0)}
		}
	}
	return e
}

// exhaustedUntil is when the last of the quotas that are used up resets, or zero if none is.
func exhaustedUntil(quotas bridge.Quotas) (until time.Time) {
	for _, q := range quotas {
		if q.Percent >= 100 && q.Resets.After(until) {
			until = q.Resets
		}
	}
	return until
}

var resetWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`ry again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)
})

// statedReset reads the time in the error's words, which is in this machine's zone and leaves out the seconds and today's date.
func statedReset(message string, at time.Time) time.Time {
	words := resetWords().FindStringSubmatch(message)
	if words == nil {
		return time.Time{}
	}
	day := words[1] + words[2]
	if day == "" {
		day = at.Local().Format("Jan 2, 2006")
	}
	resets, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", day+" "+words[3], time.Local)
	if err != nil {
		return time.Time{}
	}
	return resets.Add(time.Minute)
}

// retryIn reads the status that stands above the input box while Codex tries a call again, with the cause under it.
func retryIn(above []string) (retry bridge.Retry) {
	status := adapters.LastRow(above, func(row string) bool { return strings.Contains(row, "esc to interrupt)") })
	if status < 0 || !strings.Contains(above[status], "Reconnecting") {
		return retry
	}
	retry = adapters.Attempts(above[status])
	if retry.Cause = "Reconnecting"; status+1 < len(above) && strings.HasPrefix(above[status+1], "  └ ") {
		retry.Cause = strings.TrimPrefix(above[status+1], "  └ ")
	}
	return retry
}
