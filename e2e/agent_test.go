package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

func TestTheScriptedCLIUsesTheAgentsCommands(t *testing.T) {
	t.Parallel()
	agentAtWork(t, newWorld(t))
}

func TestTheRealClaudeCodeUsesTheAgentsCommands(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		agentAtWork(t, w)
		expect(t, "the model is offered the skills", w.lastRequest().Contains("botmux-handoff"), true)
	})
}

func agentAtWork(t *testing.T, w *world) {
	topic := w.start().open("[[say only printed]]")
	for _, step := range []func(*testing.T, *world, sim.Message){
		agentAnswersExactlyOnce, agentSendsAFileAndReadsBack, agentSendsAcrossARestart, agentAsksAcrossARestart, agentKeepsItsInstructions,
	} {
		w.settled(topic)
		step(t, w, topic)
	}
}

func agentAnswersExactlyOnce(t *testing.T, w *world, topic sim.Message) {
	for _, turn := range [][2]string{
		{"[[run botmux send 'sent and **printed**']] [[say sent and **printed**]]", "sent and **printed**"},
		{"[[run botmux send 'all is said']] [[say BOTMUX_NOTHING_TO_SEND]]", "all is said"},
		{"[[run botmux send 'working on it']] [[say the result]]", "the result"},
	} {
		w.reply(topic, turn[0])
		w.answer(topic, turn[1])
		w.settled(topic)
	}
	for _, text := range []string{"only printed", "sent and **printed**", "all is said", "working on it", "the result"} {
		expect(t, "messages that say "+text, w.answers(topic, text), 1)
	}
	expect(t, "messages in all", w.answers(topic, ""), 5)
	expectIn(t, strings.Join(w.lastRequest().Results, ""), `"success":true`)
}

func agentSendsAFileAndReadsBack(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "[[run botmux history > h.json && botmux quoted "+topic.ID+" >> h.json && botmux bots list >> h.json && botmux send --file h.json]] [[say file done]]")
	sent := string(w.Wait(sim.Under(topic), sim.OfType("file")).Resources[0].Data)
	for _, part := range []string{`"scope": "thread"`, "working on it", `"resources": []`, `"isSelf": true`} {
		expectIn(t, sent, part)
	}
	w.answer(topic, "file done")
}

func agentSendsAcrossARestart(t *testing.T, w *world, topic sim.Message) {
	// Feishu takes the message, and the daemon dies before it hears so.
	lift := w.Inject(sim.Fault{API: sim.Reply, Containing: "CUT OFF", LoseResponse: true})
	w.reply(topic, "[[run echo cut off | tr a-z A-Z | botmux send]] [[say CUT OFF]]")
	w.answer(topic, "CUT OFF")
	w.kill()
	lift()
	w.start()
	w.settled(topic)
	expectIn(t, strings.Join(w.lastRequest().Results, ""), `"success":true`)

	w.reply(topic, "[[wait down]] [[run touch sending; botmux send 'while it was down']] [[say down done]]")
	w.reach("down")
	w.stop()
	w.model.Release("down")
	eventually(t, "the command to start", func() bool { _, err := os.Stat(filepath.Join(w.work, "sending")); return err == nil })
	w.start()
	w.answer(topic, "down done")
	expect(t, "copies of the first", w.answers(topic, "CUT OFF"), 1)
	expect(t, "copies of the second", w.answers(topic, "while it was down"), 1)
}

func agentAsksAcrossARestart(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, `[[run echo "chose $(botmux ask --options tea,coffee 'Which drink?')"]]`)
	asked := w.Wait(sim.Under(topic), sim.WithButton("coffee"))
	w.stop()
	w.start()
	w.kill()
	w.start()
	eve := w.AddUser("Eve")
	w.Join(w.group, eve, w.ann)
	expect(t, "a stranger's click", w.Click(eve, asked, "tea").Type, "error")
	w.Click(w.ann, asked, "coffee")
	w.answer(topic, "chose coffee")
	expect(t, "its cards", len(w.Messages(sim.Titled("需要你来回答"))), 1)
}

func agentKeepsItsInstructions(t *testing.T, w *world, topic sim.Message) {
	for _, command := range []string{"/compact", "/restart", "/clear"} {
		w.Wait(sim.Under(topic), isReply, sim.After(w.reply(topic, command)))
		w.reply(topic, "[[say after "+command+"]]")
		w.answer(topic, "after "+command)
		expect(t, "instructions after "+command, w.lastRequest().Contains("botmux quoted 消息ID"), true)
		w.settled(topic)
	}
}
