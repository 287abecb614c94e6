package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"botmux/control"
	"botmux/lark/sim"
)

func TestUsageDisplaySaysWhereTheFiguresGoAndReasoningEffortReachesTheModel(t *testing.T) {
	const figures = "mock · high · 1% · $0.01"
	for name, c := range map[string]struct {
		set              settings
		onCard, inAnswer bool
	}{
		"by default":       {onCard: true},
		"footer":           {set: settings{"usageDisplay": "footer"}, inAnswer: true},
		"off":              {set: settings{"usageDisplay": "off"}},
		"Node's older off": {set: settings{"showUsageInCardFooter": false}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, settings{"reasoningEffort": "high"}, c.set).start()
			topic := w.open("[[say noted]]")
			answer := w.answer(topic, "noted")
			w.settled(topic)
			finished := w.Wait(sim.Under(topic), isTurnCard)
			if strings.Contains(finished.Text, figures) != c.onCard || strings.Contains(answer.Text, figures) != c.inAnswer {
				t.Errorf("the card:\n%s\nthe answer:\n%s", finished.Text, answer.Text)
			}
			var rows []control.Session
			must(t, json.Unmarshal([]byte(w.botmux("list", "--json")), &rows))
			expect(t, "the effort sent, and those listed", w.lastRequest().Effort+" "+rows[0].Model+" "+rows[0].Effort, "high mock high")
		})
	}
}
