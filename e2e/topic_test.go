package e2e

import (
	"slices"
	"strings"

	"botmux/adapters/mockmodel"
	"botmux/lark/sim"
)

// open has Ann open a topic in the group, addressed to the bot.
func (w *world) open(text string) sim.Message {
	w.t.Helper()
	return w.Say(w.ann, w.group, "@"+w.bot.Name+" "+text)
}

// reply has Ann go on in a topic.
func (w *world) reply(topic sim.Message, text string) sim.Message {
	w.t.Helper()
	return w.Reply(w.ann, topic, text)
}

// isReply picks a bot's answers and notices: unlike the cards of turns and requests, they have no state in a title.
func isReply(m sim.Message) bool {
	return sim.FromBot(m) && (m.Card == nil || (len(m.Card.Controls) == 0 || sim.Titled("出错了")(m)) && !isTurnCard(m) && !isRequestCard(m))
}

// isRequestCard picks the card of an approval or a question, open or not.
func isRequestCard(m sim.Message) bool {
	return m.Card != nil && strings.ContainsAny(m.Card.Title, "🔐📋❓✏⌨")
}

// isTurnCard picks the live or finished card of a turn.
func isTurnCard(m sim.Message) bool {
	return m.Card != nil && slices.ContainsFunc(turnStates, func(state string) bool { return strings.Contains(m.Card.Title, state) })
}

var turnStates = []string{"启动中", "工作中", "就绪", "等待输入", "失败", "已停止", "重试中", "等待额度"}

// answer waits for the answer or notice in a topic that holds text.
func (w *world) answer(topic sim.Message, text string) sim.Message {
	w.t.Helper()
	return w.Wait(sim.Under(topic), isReply, sim.Containing(text))
}

// answers counts the answers and notices in a topic that hold text.
func (w *world) answers(topic sim.Message, text string) int {
	return len(w.Messages(sim.Under(topic), isReply, sim.Containing(text)))
}

// settled waits until a topic has a turn's card, and none that is still live.
func (w *world) settled(topic sim.Message) {
	w.t.Helper()
	w.Until("every card to finish", func() bool {
		cards := w.Messages(sim.Under(topic), isTurnCard)
		return len(cards) > 0 && !slices.ContainsFunc(cards, sim.WithButton("停止"))
	})
}

// reach waits until a reply of the model has stalled at [[wait gate]].
func (w *world) reach(gate string) {
	w.t.Helper()
	eventually(w.t, "the model to reach "+gate, func() bool {
		return slices.ContainsFunc(w.model.Requests(), func(r mockmodel.Request) bool { return slices.Contains(r.Gates, gate) })
	})
}

// lastRequest is what the model was sent last.
func (w *world) lastRequest() mockmodel.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

// submissions is how often the user's text occurs in the conversation that holds it most often.
func (w *world) submissions(text string) (most int) {
	for _, request := range w.model.Requests() {
		count := 0
		for _, part := range request.Parts {
			if part.Role != mockmodel.Assistant {
				count += strings.Count(part.Text, text)
			}
		}
		most = max(most, count)
	}
	return most
}
