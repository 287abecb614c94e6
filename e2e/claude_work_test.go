package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// The scripted CLI has none of this: custom commands, worktrees, and work that outlasts a turn.
func TestTheRealClaudeCodeWorksBeyondOneTurn(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	testtool.Need(t, "git")
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		commands := filepath.Join(strings.TrimPrefix(w.env[0], "HOME="), ".claude", "commands")
		must(t, os.MkdirAll(commands, 0o700))
		must(t, os.WriteFile(filepath.Join(commands, "mine.md"), []byte("[[say mine done]]"), 0o600))
		git := exec.Command("sh", "-c", "git init -q && git -c user.name=Ann -c user.email=ann@example.com commit -q --allow-empty -m first")
		git.Dir = w.work
		must(t, git.Run())
		w.bots[0]["disableCliBypass"], w.bots[0]["customPassthroughCommands"], w.bots[0]["maxLiveWorkers"] = true, []string{"/mine"}, 1
		s := requestScene{world: w, topic: w.start().open("[[say hello]]")}
		w.answer(s.topic, "hello")
		for _, step := range []func(){s.commandThatPromptsTheModel, s.worktreeMovesTheTranscript, s.backgroundAgentAsks, s.backgroundShellIsNotSuspended} {
			w.settled(s.topic)
			step()
		}
	})
}

func (s requestScene) commandThatPromptsTheModel() {
	s.reply(s.topic, "/mine")
	expect(s.t, "its answer is called local", strings.Contains(s.answer(s.topic, "mine done").Text, "终端本地对话"), false)
	expect(s.t, "notices that it ran", s.answers(s.topic, "/mine"), 0)
}

func (s requestScene) worktreeMovesTheTranscript() {
	s.reply(s.topic, `[[tool EnterWorktree {"name":"aside"}]] [[say entered]]`)
	s.answer(s.topic, "entered")
	s.Wait(sim.Under(s.topic), sim.Titled("🟢"), sim.Containing("EnterWorktree"))
	s.reply(s.topic, `[[run ls]] [[tool ExitWorktree {"action":"keep"}]] [[say came back]]`)
	s.answer(s.topic, "came back")
	s.Wait(sim.Under(s.topic), sim.Titled("🟢"), sim.Containing("**Bash**"))
	expect(s.t, "answers from before the move", s.answers(s.topic, "hello")+s.answers(s.topic, "entered"), 2)
}

func (s requestScene) backgroundAgentAsks() {
	for _, name := range []string{"允许", "拒绝"} {
		task := strings.NewReplacer("[", `\u005b`, "]", `\u005d`).Replace("[[wait " + name + "]] [[run touch " + name + "]]")
		s.reply(s.topic, `[[tool Agent {"description":"look","prompt":"`+task+`","run_in_background":true}]] [[say delegated `+name+`]]`)
		delegated := s.answer(s.topic, "delegated "+name)
		s.settled(s.topic)
		s.model.Release(name)
		request := s.Wait(sim.Under(s.topic), sim.After(delegated), isRequestCard, sim.WithButton(name), sim.Containing("touch "+name))
		s.Click(s.ann, request, name)
		s.Wait(sim.Under(s.topic), sim.After(request), isReply) // the agent's report begins a turn
		s.settled(s.topic)
		expect(s.t, "the command ran after "+name, s.exists(name), name == "允许")
	}
}

func (s requestScene) backgroundShellIsNotSuspended() {
	s.reply(s.topic, `[[tool Bash {"command":"sleep 600","run_in_background":true}]] [[say serving]]`)
	s.answer(s.topic, "serving")
	s.settled(s.topic)
	serving := s.pane()
	next := s.open("[[say one too many]]")
	s.Wait(sim.Under(next), isTurnCard, sim.Containing("排队"))
	s.bots[0]["maxLiveWorkers"] = 2
	s.saveBots()
	s.answer(next, "one too many")
	s.bots[0]["maxLiveWorkers"] = 1
	s.saveBots()
	eventually(s.t, "one CLI to be suspended", func() bool { return len(s.panes()) == 1 })
	expect(s.t, "the CLI that is left", s.pane(), serving)
}
