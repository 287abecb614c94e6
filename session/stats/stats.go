// Package stats counts how long messages wait, for the daemon's /metrics.
package stats

import (
	"time"

	// Chosen because every hook starts this binary, to which Prometheus's own client would add 2.5 MB.
	"github.com/VictoriaMetrics/metrics"

	"botmux/bridge"
)

// Latencies are the histograms of this process.
var Latencies = metrics.NewSet()

var (
	buckets  = []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600}
	typed    = Latencies.NewPrometheusHistogramExt("botmux_turn_typed_seconds", buckets)
	answered = Latencies.NewPrometheusHistogramExt("botmux_turn_answered_seconds", buckets)
)

// Typed counts a message that its CLI has just taken from the input box.
func Typed(m bridge.Message, now time.Time) { observe(typed, m, now) }

// Settled counts each message whose answer s is. That may be an answer that the agent has sent itself.
func Settled(s bridge.Settlement, now time.Time) {
	ended := s.Ending == bridge.Answered || s.Ending == bridge.Delivered
	for _, m := range s.Messages {
		if s.Ending == bridge.Foretold || ended && m.Answered == "" {
			observe(answered, m, now)
		}
	}
}

func observe(histogram *metrics.PrometheusHistogram, m bridge.Message, now time.Time) {
	if !m.Accepted.IsZero() { // nobody waits for a start-up command
		histogram.Update(now.Sub(m.Accepted).Seconds())
	}
}
