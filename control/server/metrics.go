package server

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"

	"botmux/control"
	"botmux/lark/api"
	"botmux/session"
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
	m := exposition{w}
	m.family("botmux_build_info", "gauge", "The running version.")(1, "version", status.Version)
	m.family("process_start_time_seconds", "gauge", "When the daemon started.")(status.Started.Unix())

	perBot := func(name, kind, help string, value func(control.BotStatus) int) {
		sample := m.family(name, kind, help)
		for _, bot := range status.Bots {
			sample(int64(value(bot)), "bot", bot.Name)
		}
	}
	perBot("botmux_bot_connected", "gauge", "Whether the bot has its long connection.", func(bot control.BotStatus) int {
		if bot.State == control.BotConnected {
			return 1
		}
		return 0
	})
	perBot("botmux_bot_warnings", "gauge", "Warnings that botmux status shows.", func(bot control.BotStatus) int { return len(bot.Warnings) })
	perBot("botmux_api_calls_total", "counter", "Metered Feishu calls; it restarts each month.", func(bot control.BotStatus) int { return bot.Calls })

	counts, waiting := map[session.Status]int64{}, 0
	for _, info := range sessions {
		counts[info.Status]++
		waiting += info.Waiting
	}
	sample := m.family("botmux_sessions", "gauge", "Stored sessions.")
	for _, s := range []session.Status{session.Starting, session.Working, session.NeedsInput, session.Ready, session.Asleep, session.Failed, session.Closed} {
		sample(counts[s], "status", string(s))
	}
	m.family("botmux_messages_waiting", "gauge", "Messages that no turn has taken up yet.")(int64(waiting))

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	m.family("go_goroutines", "gauge", "Goroutines that exist.")(int64(runtime.NumGoroutine()))
	m.family("go_memstats_heap_alloc_bytes", "gauge", "Heap bytes in use.")(int64(memory.HeapAlloc))
}

type exposition struct{ w io.Writer }

// family starts a metric, and returns the way to add a sample with at most one label.
func (m exposition) family(name, kind, help string) func(value int64, label ...string) {
	_, _ = fmt.Fprintf(m.w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return func(value int64, label ...string) {
		labels := ""
		if len(label) == 2 {
			labels = "{" + label[0] + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(label[1]) + `"}`
		}
		_, _ = fmt.Fprintf(m.w, "%s%s %d\n", name, labels, value)
	}
}
