package e2e

import (
	"testing"

	"botmux/lark/sim"
)

func TestTheCardSwitchesOfBotsJSONTakeEffect(t *testing.T) {
	w := newWorld(t, settings{"brandLabel": "Team Rocket"})
	quiet := w.AddChat("Quiet", sim.TopicGroup, w.ann, w.bot)
	w.bots[0]["noCardChats"] = []string{quiet.ID}
	cardless := w.addBot("Cardless", settings{"disableStreamingCard": true})
	w.start()

	carded := w.open("[[say one]]")
	expectIn(t, w.answer(carded, "one").Text, "Team Rocket")
	w.settled(carded)
	for bot, chat := range map[*sim.App]*sim.Chat{w.bot: quiet, cardless: w.group} {
		topic := w.Say(w.ann, chat, "@"+bot.Name+" [[say two]]")
		w.answer(topic, "two")
		expect(t, bot.Name+"'s live cards", len(w.Messages(sim.Under(topic), isTurnCard)), 0)
		w.reply(topic, "/card")
		w.Wait(sim.Under(topic), isTurnCard)
	}
}
