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

func TestCardsStopAtTheCallBudgetAndAnswersGoOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings{"monthlyCallBudget": 3}).start()
	w.answer(w.open("[[say one]]"), "one")
	dm, told := sim.In(w.DM(w.ann, w.bot)), sim.Containing("monthlyCallBudget")
	w.Wait(dm, told)
	w.stop()
	w.start()
	topic := w.open("[[say two]]")
	w.answer(topic, "two")
	expect(t, "live cards", len(w.Messages(sim.Under(topic), isTurnCard)), 0)

	w.stop()
	w.bots[0]["monthlyCallBudget"] = 10000
	w.start()
	w.Wait(sim.Under(w.open("[[say three]]")), isTurnCard)
	expect(t, "notices to the owner", len(w.Messages(dm, told)), 1)
}
