package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// eachRealCLI runs body in a world of each CLI that can be installed. The declared ones are installed only for a full run.
func eachRealCLI(t *testing.T, body func(t *testing.T, w *world)) {
	for id, program := range map[string]string{"claude-code": "claude", "codex": "codex", "gemini": "gemini", "opencode": "opencode"} {
		t.Run(id, func(t *testing.T) { withRealCLI(t, id, program, body) })
	}
	for _, id := range []string{"qwen", "pi", "copilot"} {
		t.Run(id, func(t *testing.T) {
			testtool.Full(t)
			withRealCLI(t, id, id, body)
		})
	}
}

func TestEachRealCLIRunsAToolThatSendsAndThenAnswers(t *testing.T) {
	t.Parallel()
	eachRealCLI(t, func(t *testing.T, w *world) {
		topic := w.start().open("[[run botmux send on-it]] [[say the result]]")
		w.answer(topic, "on-it")
		w.answer(topic, "the result")
		w.settled(topic)
		expect(t, "replies", len(w.Messages(sim.Under(topic), isReply)), 2)
		expect(t, "the model was taught our commands", w.lastRequest().Contains("botmux history"), true)
	})
}

func TestEachRealCLIGoesThroughATopicsLife(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	eachRealCLI(t, func(t *testing.T, w *world) {
		w.bots[0]["disableCliBypass"] = true
		topic := w.start().open("remember the walrus [[say first line]] [[say  last line]]")
		w.answer(topic, "last line")
		w.Redeliver() // the bot joined the group while it was offline, and a step waits for every ack
		first := w.pane()
		for _, step := range []func(*testing.T, *world, sim.Message){
			followUp, cliMessageWhileBusy, cliAllowedToSendItsAnswer, cliDenied, stopThenGoOn, cliModelError, cliOutlivesAKill,
		} {
			w.settled(topic)
			step(t, w, topic)
		}
		w.settled(topic)
		expect(t, "the CLI", w.pane(), first)
		closeAndResume(t, w, topic)
	})
}

func cliMessageWhileBusy(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, `[[say streaming now\n\n]] [[wait busy]]`)
	w.Wait(sim.Under(topic), sim.Titled("🔵"), sim.Containing("streaming now\n"))
	w.reply(topic, "sent while busy [[say second done]]")
	w.WaitAcked()
	w.model.Release("busy")
	w.answer(topic, "streaming now")
	w.answer(topic, "second done")
	expect(t, "submissions", w.submissions("sent while busy"), 1)
}

func cliRequest(w *world, topic sim.Message, prompt, button string) {
	w.t.Helper()
	w.Click(w.ann, w.Wait(sim.Under(topic), sim.After(w.reply(topic, prompt)), sim.WithButton(button)), button)
}

func cliAllowedToSendItsAnswer(t *testing.T, w *world, topic sim.Message) {
	cliRequest(w, topic, "[[run botmux send sent-itself]] [[say sent-itself]]", "允许")
	w.answer(topic, "sent-itself")
	w.settled(topic)
	w.reply(topic, "[[say after sending]]")
	w.answer(topic, "after sending")
	expect(t, "copies of an answer that was both sent and printed", w.answers(topic, "sent-itself"), 1)
}

func cliDenied(t *testing.T, w *world, topic sim.Message) {
	cliRequest(w, topic, "[[run touch denied]] [[say so be it]]", "拒绝")
	w.reply(topic, "[[say after denial]]")
	w.answer(topic, "after denial")
	_, err := os.Stat(filepath.Join(w.work, "denied"))
	expect(t, "nothing ran", os.IsNotExist(err), true)
}

func cliModelError(_ *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "[[fail 400]]")
	w.answer(topic, "told to fail")
}

func cliOutlivesAKill(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "through a crash [[wait crash]] [[say survived]]")
	w.reach("crash")
	w.kill()
	w.model.Release("crash")
	w.start().answer(topic, "survived")
	w.settled(topic)
	expect(t, "submissions", w.submissions("through a crash"), 1)
	expect(t, "answers", w.answers(topic, "survived"), 1)
}
