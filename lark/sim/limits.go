package sim

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"
)

const headerRateReset = "X-Ogw-Ratelimit-Reset"

// QuotaUsed counts the calls that have been charged to the monthly quota.
func (s *Server) QuotaUsed() int {
	defer s.view()()
	return s.used
}

// meter charges a call to its API's rates and to the quota.
func (s *Server) meter(app *App, api API) *Error {
	key := app.AppID + string(api)
	if err := cmp.Or(s.limitAPI(key, 50, time.Second), s.limitAPI(key, 1000, time.Minute)); err != nil {
		return err
	}
	if !api.metered() {
		return nil
	}
	if s.rules.Quota > 0 && s.used >= s.rules.Quota {
		return refuse(codeQuota, "This month's API call quota has been exceeded")
	}
	s.used++
	return nil
}

func (s *Server) limitAPI(key string, limit int, window time.Duration) *Error {
	wait := s.take(key+window.String(), limit, window)
	if wait == 0 {
		return nil
	}
	err := refuse(codeAPIRate, "request trigger frequency limit")
	err.header = http.Header{
		headerRateReset:         {strconv.Itoa(int(math.Ceil(wait.Seconds())))},
		"X-Ogw-Ratelimit-Limit": {strconv.Itoa(limit)},
	}
	return err
}

// limitTarget allows five writes a second to one chat, or to one message, from all bots together.
func (s *Server) limitTarget(id string) *Error {
	if s.take(id, 5, time.Second) > 0 {
		return refuse(codeChatRate, "This operation triggers the frequency limit")
	}
	return nil
}

// take claims a place in a sliding window, or returns how long until there is one.
func (s *Server) take(key string, limit int, window time.Duration) time.Duration {
	if !s.rules.RateLimits {
		return 0
	}
	now, times := s.now(), s.rates[key]
	if len(times) == limit {
		if wait := times[0].Add(window).Sub(now); wait > 0 {
			return wait
		}
		times = times[1:]
	}
	s.rates[key] = append(times, now)
	return 0
}
