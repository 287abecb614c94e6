package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"botmux/adapters/mockmodel"
	"botmux/lark/feature/usage"
	"botmux/lark/sim"
)

func (w *world) usage() (report usage.Report) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.botmux("usage", "--json")), &report))
	return report
}

func TestMessagesAndSchedulesWaitForALimitAcrossAKillAndThenRunOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings{"models": []string{"mock-small"}}).start()
	w.model.Limit(time.Now().Add(time.Hour))
	topic := w.open("[[say o]][[say ne]]")
	notice := w.Wait(sim.Under(topic), sim.Titled("已达用量上限"))
	w.reply(topic, "[[say t]][[say wo]]")
	w.commandAnswers(w.ann, topic, "/schedule "+w.daily()+" [[say ti]][[say ck]]", "已添加")
	task := w.onlyTask().ID
	w.botmux("schedule", "run", task)
	w.Wait(sim.Is(notice), sim.Containing("等待中的消息（3）"))
	_, refusal, _ := w.try("schedule", "run", task)
	expectIn(t, refusal, "still waits for a usage limit")
	w.kill()
	w.start()
	expectIn(t, w.botmux("list", "--json"), `"limited"`)
	expect(t, "cards", len(w.Messages(sim.Under(topic), sim.FromBot, sim.OfType("interactive"), sim.Not(isTurnCard), sim.Not(isReply))), 1)

	w.model.Limit(time.Time{})
	w.Click(w.ann, notice, "换个模型")
	w.Click(w.ann, w.Wait(sim.Under(topic), sim.WithButton("mock-small")), "mock-small")
	w.answer(topic, "tick")
	w.settled(topic)
	expect(t, "the model", w.lastRequest().Model, "mock-small")
	expect(t, "submissions", [2]int{w.submissions("[[say wo]]"), w.submissions("<scheduled_task")}, [2]int{1, 1})

	replies := 0
	for _, r := range w.model.Requests() {
		if !r.Refused {
			replies++
		}
	}
	tokens := replies * (mockmodel.InputTokens + mockmodel.OutputTokens)
	eventually(t, "the last turn to be counted", func() bool { return w.usage().Total.Tokens >= tokens })
	w.kill()
	w.start()
	report := w.usage()
	expect(t, "tokens", [2]int{report.Total.Tokens, report.People[0].Tokens}, [2]int{tokens, tokens})
	expect(t, "cost", fmt.Sprint(report.Total.Cost), fmt.Sprint(float64(replies)/100))
	for _, part := range []string{usage.Count(tokens), "Ann", "claude", "is at its usage limit until"} {
		expectIn(t, w.botmux("usage"), part)
	}
	_, refusal, status := w.try("usage", "--days", "0")
	expect(t, "a refusal of 0 days", status != 0 && strings.Contains(refusal, "from 1 to 366"), true)
}
