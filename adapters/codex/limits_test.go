package codex

import (
	"fmt"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
)

func TestARepeatedCountIsNoNewCallAndALimitTakesItsQuotasTime(t *testing.T) {
	const (
		count = `{"payload":{"type":"token_count","info":{"total_token_usage":{"total_tokens":110},"model_context_window":1000,` +
			`"last_token_usage":{"input_tokens":100,"cached_input_tokens":60,"output_tokens":10,"total_tokens":110}},` +
			`"rate_limits":{"primary":{"used_percent":%d,"window_minutes":300,"resets_at":1798581712},"secondary":null}}}` + "\n"
		limit = `{"payload":{"type":"task_complete","error":{"message":"Try again at 1:00 AM.","codex_error_info":"usage_limit_exceeded"}}}` + "\n"
	)
	conn := adaptertest.Open(t, Adapter{}, install(t, t.TempDir(), fmt.Sprintf(count, 42)+fmt.Sprintf(count, 100)+limit))
	var queue bridge.Queue
	var settled []bridge.Settlement
	for _, e := range adaptertest.Drain(t, conn, adapters.Want{}).Events {
		settled = append(settled, queue.Apply(e, time.Time{})...)
	}
	if queue.Unbilled != (bridge.Spend{Input: 40, Cached: 60, Output: 10}) || queue.Gauge.Window != 1000 || queue.Quotas[0].Percent != 100 {
		t.Errorf("%+v", queue.Meter)
	}
	if len(settled) != 1 || settled[0].Limit == nil || settled[0].Limit.Resets.Unix() != 1798581712 {
		t.Errorf("%+v", settled)
	}
}

func TestWithoutAQuotaTheResetIsReadFromTheErrorsWords(t *testing.T) {
	at := time.Date(2026, 12, 29, 9, 0, 0, 0, time.Local)
	for words, want := range map[string]time.Time{
		"You’ve hit your usage limit. Try again at 10:01 PM.": time.Date(2026, 12, 29, 22, 2, 0, 0, time.Local),
		"Upgrade, or try again at Jan 1st, 2027 12:30 AM.":    time.Date(2027, 1, 1, 0, 31, 0, 0, time.Local),
		"Try again later.": {},
	} {
		if got := statedReset(words, at); !got.Equal(want) {
			t.Errorf("%s: %v", words, got)
		}
	}
}
