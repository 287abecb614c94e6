package server

import (
	"strings"
	"testing"
	"time"

	"botmux/control"
	"botmux/session"
)

func TestMetricsCountSessionsAndQuoteNames(t *testing.T) {
	var out strings.Builder
	writeMetrics(&out,
		control.Status{
			Bots:    []control.BotStatus{{Name: "a\"b\n", State: control.BotConnected, Calls: 7}, {Name: `c\`, Warnings: []string{"w"}}},
			Hosts:   []control.HostStatus{{Name: "box", State: control.HostAway}, {Name: "pods", State: control.HostUnused}},
			Version: "1.2.3", Started: time.Unix(1800000000, 0),
		},
		[]session.Info{{Status: session.Working, Waiting: 2}, {Status: session.Working}, {Status: session.Closed}})
	for _, line := range []string{
		"# TYPE botmux_api_calls_total counter", `botmux_api_calls_total{bot="a\"b\n"} 7`, `botmux_bot_connected{bot="a\"b\n"} 1`,
		`botmux_sessions{status="working"} 2`, `botmux_sessions{status="ready"} 0`, "botmux_messages_waiting 2",
		`botmux_bot_connected{bot="c\\"} 0`, `botmux_bot_warnings{bot="c\\"} 1`, `botmux_build_info{version="1.2.3"} 1`,
		`botmux_host_away{host="box"} 1`, `botmux_host_away{host="pods"} 0`,
		"process_start_time_seconds 1800000000", "# TYPE go_goroutines gauge",
		"# TYPE botmux_turn_typed_seconds histogram", "# TYPE botmux_turn_answered_seconds histogram", "# TYPE go_memstats_heap_alloc_bytes gauge",
	} {
		if !strings.Contains(out.String(), "\n"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, out.String())
		}
	}
}
