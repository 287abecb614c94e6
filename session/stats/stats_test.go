package stats

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"botmux/bridge"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEachMessageCountsOnceFromItsAcceptance(t *testing.T) {
	typed.Reset()
	answered.Reset()
	now := time.Now()
	ago := func(d time.Duration) bridge.Message { return bridge.Message{Accepted: now.Add(-d)} }
	settle := func(ending bridge.Ending, messages ...bridge.Message) {
		Settled(bridge.Settlement{Ending: ending, Messages: messages}, now)
	}
	Typed(ago(250*time.Millisecond), now)
	Typed(bridge.Message{Quiet: true}, now)
	early := ago(2 * time.Second)
	early.Answered = "digest"
	settle(bridge.Foretold, early)
	settle(bridge.Delivered, early)
	settle(bridge.Answered, ago(20*time.Second), ago(2*time.Hour))
	settle(bridge.Delivered, ago(4*time.Second))
	settle(bridge.Stopped, ago(time.Second))

	var out strings.Builder
	Latencies.WritePrometheus(&out)
	for _, line := range []string{
		`typed_seconds_bucket{le="0.1"} 0`, `typed_seconds_bucket{le="0.25"} 1`, "typed_seconds_sum 0.25", "typed_seconds_count 1",
		`answered_seconds_bucket{le="1"} 0`, `answered_seconds_bucket{le="5"} 2`, `answered_seconds_bucket{le="3600"} 3`,
		`answered_seconds_bucket{le="+Inf"} 4`, "answered_seconds_sum 7226", "answered_seconds_count 4",
	} {
		if !strings.Contains(out.String(), "botmux_turn_"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, out.String())
		}
	}
}
