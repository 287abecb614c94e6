package card

import (
	"testing"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
)

func TestFiguresShowWhateverTheCLIHasTold(t *testing.T) {
	for want, c := range map[string]struct {
		gauge  bridge.Gauge
		tokens int
		cost   float64
	}{
		"Sonnet · high · 34% · $0.42":               {bridge.Gauge{Model: "claude-sonnet-5-6", Effort: "high", Window: 200_000}, 68_000, 0.4213},
		"Haiku · 1% · $0.01":                        {bridge.Gauge{Model: "us.anthropic.claude-3-5-haiku-20241022-v1:0", Window: 200_000}, 10, 0.0002},
		"gpt-6.2-sol · 100%":                        {bridge.Gauge{Model: "gpt-6.2-sol", Window: 10}, 12, 0},
		"pro · " + texts.CardTokens.With("1.2k").En: {bridge.Gauge{Model: "pro"}, 1234, 0},
		"": {},
	} {
		if got := Figures(session.Figures{Gauge: c.gauge, Cost: c.cost}, c.tokens, texts.En); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
