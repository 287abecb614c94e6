// Package stats counts how long messages wait, for the daemon's /metrics.
package stats

import (
	"fmt"
	"math"
	"time"

	// Every hook starts this binary, so check GODEBUG=inittrace=1 and strace before an upgrade:
	// v1.40 and later read cgroup files as the program starts. client_golang adds 2.5 MB.
	"github.com/VictoriaMetrics/metrics"

	"botmux/bridge"
)

// Latencies are the histograms of this process.
var Latencies = metrics.NewSet()

var bucketSeconds = []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, math.Inf(1)}

// Typed counts a message that its CLI has just taken from the input box.
func Typed(m bridge.Message, now time.Time) { observe("botmux_turn_typed_seconds", m, now) }

// Settled counts each message whose answer s is. That may be an answer that the agent has sent itself.
func Settled(s bridge.Settlement, now time.Time) {
	ended := s.Ending == bridge.Answered || s.Ending == bridge.Delivered
	for _, m := range s.Messages {
		if s.Ending == bridge.Foretold || ended && m.Answered == "" {
			observe("botmux_turn_answered_seconds", m, now)
		}
	}
}

// observe keeps a histogram as counters, because Prometheus cannot query the library's own kind.
func observe(name string, m bridge.Message, now time.Time) {
	if m.Accepted.IsZero() { // a start-up command, for which nobody waits
		return
	}
	seconds := max(0, now.Sub(m.Accepted).Seconds())
	for _, limit := range bucketSeconds {
		if bucket := Latencies.GetOrCreateCounter(fmt.Sprintf(`%s_bucket{le="%v"}`, name, limit)); seconds <= limit {
			bucket.Inc()
		}
	}
	Latencies.GetOrCreateFloatCounter(name + "_sum").Add(seconds)
	Latencies.GetOrCreateCounter(name + "_count").Inc()
}
