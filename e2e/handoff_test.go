package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/adapters/scratch"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// addCodex adds the real Codex as a second bot. With no directory of its own, it must start where the first works.
func (w *world) addCodex() *sim.App {
	home, err := scratch.New("codex", filepath.Dir(w.work), w.model.URL)
	must(w.t, err)
	w.env = append(home.Env, w.env...)
	return w.addBot("Codex", settings{"cliId": "codex", "defaultWorkingDir": nil})
}

// writeHandOffs puts a review's request and its result in files, since the mock model's directives do not nest.
func (w *world) writeHandOffs() {
	for name, text := range map[string]string{
		"there.txt": "Review the patch. [[run botmux send --mention-back --content-file back.txt]] [[say review sent]]",
		"back.txt":  "The patch is sound. [[say merged after review]]",
	} {
		must(w.t, os.WriteFile(filepath.Join(w.work, name), []byte(text), 0o600))
	}
}

func TestClaudeCodeHandsWorkToCodexAndGetsItBack(t *testing.T) {
	testtool.Full(t)
	testtool.Need(t, "codex")
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		codex := w.addCodex()
		w.writeHandOffs()
		w.start()

		topic := w.open("[[run botmux send --mention " + codex.OpenID(w.bot) + " --content-file there.txt]] [[say handed over]]")
		there := w.Wait(sim.Under(topic), sim.From(w.bot), sim.Mentioning(codex))
		back := w.Wait(sim.Under(topic), sim.From(codex), sim.Mentioning(w.bot))
		expectIn(t, there.Text, "Review the patch")
		expectIn(t, back.Text, "The patch is sound")
		for _, last := range []struct {
			bot  *sim.App
			text string
		}{{w.bot, "merged after review"}, {codex, "review sent"}} {
			answer := w.Wait(sim.Under(topic), sim.From(last.bot), isReply, sim.Containing(last.text), sim.Not(sim.Containing("[[")))
			expect(t, "mentions in an answer to a bot", len(answer.Mentions), 0)
		}
		w.settled(topic)
		w.Reply(w.ann, topic, "@Codex /status")
		expectIn(t, w.answer(topic, "已安装的版本").Text, "codex-cli ")
		expect(t, "CLIs", len(w.panes()), 2)
		expect(t, "turns", len(w.Messages(sim.Under(topic), isTurnCard)), 3)
		expect(t, "hand-offs that reached Codex", w.submissions("[来自机器人 Claude]"), 1)
		expect(t, "hand-offs that reached Claude Code", w.submissions("[来自机器人 Codex]"), 1)
	})
}
