package declared

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/bridge"
)

func TestRulesGiveUsageRetriesAndLimits(t *testing.T) {
	var rules transcript
	err := json.Unmarshal([]byte(`{"records": [
		{"event": "usage", "when": {"type": "reply"}, "id": "id", "model": "model", "input": "in", "cached": "hit", "output": "out", "cost": "usd"},
		{"event": "retrying", "when": {"type": "retry"}, "attempt": "n", "text": "why"},
		{"event": "limit", "when": {"type": "quota"}, "resets": "at", "text": "why"}
	]}`), &rules)
	if err != nil {
		t.Fatal(err)
	}
	limit := bridge.Event{Kind: bridge.Failure, Limit: &bridge.Limit{Resets: time.Unix(1_800_000_000, 0)}}
	for line, want := range map[string]bridge.Event{
		`{"type":"reply","id":"a","model":"m","in":100,"hit":60,"out":5,"usd":0.25}`: {
			Kind: bridge.Usage, ID: "a", Call: "a", Gauge: bridge.Gauge{Model: "m"}, Spent: bridge.Spend{Input: 40, Cached: 60, Output: 5, Cost: 0.25},
		},
		`{"type":"reply","usd":"NaN"}`:                 {Kind: bridge.Usage},
		`{"type":"retry","n":2,"why":"503"}`:           {Kind: bridge.Retrying, Text: "503", Retry: bridge.Retry{Attempt: 2, Cause: "503"}},
		`{"type":"quota","at":1800000000}`:             limit,
		`{"type":"quota","at":1800000000000}`:          limit,
		`{"type":"quota","at":"2027-01-15T08:00:00Z"}`: limit,
	} {
		if diff := cmp.Diff([]bridge.Event{want}, rules.parse([]byte(line))); diff != "" {
			t.Errorf("%s: %s", line, diff)
		}
	}
}
