package e2e

import (
	"testing"

	"botmux/lark/sim"
)

func TestAWarmTurnCostsOnlyItsCardItsAnswerAndOneUpdateOfTheCardBefore(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[say cold]]")
	w.answer(topic, "cold")
	w.settled(topic)
	earlier := w.Wait(sim.Under(topic), sim.Titled("就绪"), sim.WithButton("关闭会话"))

	before := w.QuotaUsed()
	asked := w.reply(topic, "[[say warm]]")
	w.answer(topic, "warm")
	live := w.Wait(sim.After(asked), sim.Titled("就绪"))
	w.Wait(sim.Is(earlier), sim.Not(sim.WithButton("关闭会话")))
	// A busy machine can stretch the turn, and each whole second of it may show one frame.
	frames := min(live.Edits-1, int(live.Updated.Sub(live.Created).Seconds()))
	expect(t, "calls besides frames", w.QuotaUsed()-before-frames, 4)
}
