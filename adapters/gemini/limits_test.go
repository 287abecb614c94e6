package gemini

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/bridge"
)

func TestOnlyAUsedUpQuotaIsALimit(t *testing.T) {
	at := time.Unix(1_800_000_000, 0)
	for words, want := range map[string]*bridge.Limit{
		"[API Error: Your quota will reset after 3h2m1s.]":                 {Resets: at.Add(3*time.Hour + 2*time.Minute + time.Second)},
		"[API Error: You exceeded your quota. Please retry in 900.5s.]":    {Resets: at.Add(900500 * time.Millisecond)},
		"[API Error: You have exhausted your daily quota on this model.]":  {},
		"[API Error: Too many requests.\nSuggested retry after 60s.]":      nil,
		"[API Error: This project has exceeded its monthly spending cap.]": nil,
	} {
		if diff := cmp.Diff(want, limitIn(words, at)); diff != "" {
			t.Errorf("%s: %s", words, diff)
		}
	}
}
