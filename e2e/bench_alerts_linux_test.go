package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"botmux/lark/feature/alerts"
	"botmux/lark/sim"
)

// BenchmarkAlerts is a storm: 1,000 different alerts in a minute, from 20 webhooks that all send at the same moments.
func BenchmarkAlerts(b *testing.B) {
	const hooks, each, investigated = 20, 50, 20
	w := newWorld(b).start()
	w.Configure(func(r *sim.Rules) { r.RateLimits = true })
	var urls []string
	for i := range hooks {
		urls = append(urls, w.addWebhook(fmt.Sprint("source ", i), "--prompt", "[[say looked]]"))
	}
	times := make([]samples, hooks)
	var senders sync.WaitGroup
	start := time.Now()
	for i, url := range urls {
		senders.Go(func() {
			for n := range each {
				time.Sleep(time.Until(start.Add(time.Duration(n) * time.Minute / each)))
				labels := fmt.Sprintf(`{"alertname":"Down%d","instance":"host-%d-%d","severity":"critical"}`, n%7, i, n)
				body := fmt.Sprintf(`{"version":"4","status":"firing","groupKey":"%d","commonLabels":%s,"alerts":[{"status":"firing","labels":%[2]s,"annotations":{"summary":"It does not answer"}}]}`, n, labels)
				began := time.Now()
				if status, _ := postEvent(b, url, body, "Idempotency-Key", strconv.Itoa(n)); status != http.StatusAccepted {
					b.Errorf("an event got %d", status)
				}
				times[i] = append(times[i], time.Since(began))
			}
		})
	}
	senders.Wait()
	report("a webhook's 202, 1,000 events in a minute", slices.Concat(times...), "p95 50 ms")

	states := map[alerts.State]int{}
	eventually(b, "every investigation's answer", func() bool {
		clear(states)
		for _, d := range w.deliveries("--limit", "2000") {
			states[d.State]++
		}
		return states[alerts.Answered] == investigated
	})
	expect(b, "events that were summed up", states[alerts.Summed], hooks*each-investigated)
	w.Wait(sim.Titled(fmt.Sprint("另有 ", hooks*each-investigated)))
	report("what came of them", states, "none lost")
	report("the daemon's peak resident memory", fmt.Sprintf("%.1f MB", number(b, procFile(b, w.daemon.Process.Pid, "status"), "VmHWM:")/1024), "80 MB")
}
