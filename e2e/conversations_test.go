package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/control"
	"botmux/lark/sim"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
)

func TestAConversationFromATerminalIsAdoptedResumedAndForked(t *testing.T) {
	t.Parallel()
	t.Run("scripted", func(t *testing.T) { backAndSideways(t, newWorld(t), scriptedByHand()) })
	for id, cli := range realByHand {
		t.Run(id, func(t *testing.T) {
			testtool.Full(t)
			withRealCLI(t, id, strings.Fields(cli.command)[0], func(t *testing.T, w *world) { backAndSideways(t, w, cli) })
		})
	}
}

func backAndSideways(t *testing.T, w *world, cli handCLI) {
	git := exec.Command("sh", "-ec", "git init -q; git -c user.name=a -c user.email=a@b commit -qm first --allow-empty; echo unsaved >draft")
	git.Dir, git.Env = w.work, w.env
	must(t, git.Run())
	h := startByHand(w, cli)
	h.firstTurn()
	list := func(asked sim.Message) sim.Message {
		return w.Wait(sim.After(asked), sim.In(w.DM(w.ann, w.bot)), sim.Titled("接着哪段对话"))
	}
	// A CLI records its turn a moment after it shows it, and its other processes end a moment after it.
	listWith := func(topic sim.Message, ask, button string) (card sim.Message) {
		eventually(t, "a conversation with the button "+button, func() bool {
			card = list(w.reply(topic, ask))
			return sim.WithButton(button)(card)
		})
		return card
	}
	remembers := func(topic sim.Message, word string) bool {
		w.reply(topic, "[[say "+word+"]]")
		w.answer(topic, word)
		return strings.Contains(fmt.Sprint(w.lastRequest().Parts), "walrus")
	}

	search := "/resume 今天 " + filepath.Base(w.work)
	topic := w.open(search)
	list(topic)
	running := listWith(topic, search, "接入终端")
	expect(t, "one that is open can be carried on", sim.WithButton("继续")(running), false)
	w.Click(w.ann, running, "接入终端")
	w.Wait(sim.Under(topic), sim.Titled("已接入"))
	pid := w.sessions()[0].Foreign.PID
	w.Wait(sim.After(w.reply(topic, "/close")), sim.Titled("已断开"))
	h.tmux.Run(t, "kill-pane", "-t", cliPane)
	eventually(t, "the CLI to end", func() bool { id, err := process.Identify(pid); return err != nil || !id.Alive() })

	w.Click(w.ann, listWith(topic, "/resume", "继续"), "继续")
	w.answer(topic, "已接上对话")
	expect(t, "the resumed conversation has its history", remembers(topic, "resumed"), true)

	w.reply(topic, "[[wait forked]] [[say still the parent]]")
	w.reach("forked")
	opener := w.Wait(sim.After(w.reply(topic, "/fork [[run cat draft; pwd; touch sideways]]")), sim.Titled("🔀"))
	w.model.Release("forked")
	w.answer(topic, "still the parent")
	where := w.answer(opener, "unsaved")
	all := w.sessions()
	fork := all[slices.IndexFunc(all, func(s control.Session) bool { return s.RootID == opener.ID })]
	if _, err := os.Stat(filepath.Join(w.work, "sideways")); err == nil || fork.Branch == "" || !strings.Contains(where.Text, fork.Dir) {
		t.Errorf("the fork %+v said %q", fork, where.Text)
	}
	expect(t, "the fork has the history", remembers(opener, "the fork"), true)
	expect(t, "copies of the history", len(w.Messages(sim.Under(opener), isReply, sim.Containing("resumed"))), 0)
}
