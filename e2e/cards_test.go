package e2e

import (
	"testing"

	"botmux/lark/sim"
)

func TestAWarmTurnCostsOnlyItsCardAndItsAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[say cold]]")
	w.answer(topic, "cold")
	w.settled(topic)

	before := w.QuotaUsed()
	asked := w.reply(topic, "[[say warm]]")
	w.answer(topic, "warm")
	live := w.Wait(sim.After(asked), sim.Titled("就绪"))
	// A busy machine can stretch the turn, and each whole second of it may show one frame.
	frames := min(live.Edits-1, int(live.Updated.Sub(live.Created).Seconds()))
	expect(t, "calls besides frames", w.QuotaUsed()-before-frames, 3)
}
