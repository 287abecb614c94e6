package server

import (
	"io"
	"net/http"
	"runtime"
	"strings"

	"github.com/VictoriaMetrics/metrics"

	"botmux/control"
	"botmux/lark/api"
	"botmux/session"
	"botmux/session/stats"
)

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) error {
	status, err := s.status(r.Context(), api.None{})
	if err != nil {
		return err
	}
	sessions, err := s.Sessions.List()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	writeMetrics(w, status, sessions)
	return nil
}

// writeMetrics writes the daemon's figures in Prometheus's text format.
func writeMetrics(w io.Writer, status control.Status, sessions []session.Info) {
	set := metrics.NewSet()
	gauge := func(name string) *metrics.Gauge { return set.GetOrCreateGauge(name, nil) }
	gauge("botmux_build_info" + label("version", status.Version)).Set(1)
	gauge("process_start_time_seconds").Set(float64(status.Started.Unix()))
	for _, bot := range status.Bots {
		named := label("bot", bot.Name)
		if connected := gauge("botmux_bot_connected" + named); bot.State == control.BotConnected {
			connected.Set(1)
		}
		gauge("botmux_bot_warnings" + named).Set(float64(len(bot.Warnings)))
		set.GetOrCreateCounter("botmux_api_calls_total" + named).Add(bot.Calls)
	}
	for _, host := range status.Hosts {
		if away := gauge("botmux_host_away" + label("host", host.Name)); host.State == control.HostAway {
			away.Set(1)
		}
	}

	inStatus := func(s session.Status) *metrics.Gauge { return gauge("botmux_sessions" + label("status", string(s))) }
	for _, s := range []session.Status{session.Starting, session.Working, session.NeedsInput, session.Limited, session.Ready, session.Asleep, session.Failed, session.Closed} {
		inStatus(s).Set(0)
	}
	waiting := gauge("botmux_messages_waiting")
	for _, info := range sessions {
		inStatus(info.Status).Inc()
		waiting.Add(float64(info.Waiting))
	}

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	gauge("go_goroutines").Set(float64(runtime.NumGoroutine()))
	gauge("go_memstats_heap_alloc_bytes").Set(float64(memory.HeapAlloc))
	metrics.ExposeMetadata(true)
	set.WritePrometheus(w)
	stats.Latencies.WritePrometheus(w)
}

func label(name, value string) string {
	return "{" + name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"}`
}
