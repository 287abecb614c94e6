package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// spare waits until the only spare is another than those before, and takes input.
func (w *world) spare(before ...pane) (spare pane) {
	w.t.Helper()
	eventually(w.t, "a new spare", func() bool {
		_, spares := w.allPanes()
		if len(spares) != 1 {
			return false
		}
		spare = spares[0]
		return (len(before) == 0 || spare != before[0]) && strings.Contains(w.screen(spare), "permissions on")
	})
	return spare
}

func (w *world) noSpare() {
	w.t.Helper()
	eventually(w.t, "the spare to end", func() bool { _, spares := w.allPanes(); return len(spares) == 0 })
}

// opensOn opens a topic, and reports whether its CLI is that pane's.
func (w *world) opensOn(spare pane, text string) (topic sim.Message, used bool) {
	w.t.Helper()
	topic = w.open(text + " [[say ope]][[say ned]]")
	w.answer(topic, "opened")
	w.settled(topic)
	for _, s := range w.sessions() {
		used = used || s.RootID == topic.ID && s.PID == spare.pid
	}
	return topic, used
}

func usesASpareOnlyWhileItIsUpToDate(t *testing.T, w *world) {
	w.start().opensOn(pane{}, "")
	spare := w.spare()
	expect(t, "listed sessions", len(w.sessions()), 1)
	topic, used := w.opensOn(spare, `[[run echo "$BOTMUX_CHAT_ID $BOTMUX_ROOT_MESSAGE_ID" >place; botmux send --no-mention posted]]`)
	expect(t, "the new topic has the spare", used, true)
	place, err := os.ReadFile(filepath.Join(w.work, "place"))
	must(t, err)
	expect(t, "what the agent's commands are told", string(place), w.group.ID+" "+topic.ID+"\n")
	w.answer(topic, "posted")

	spare = w.spare(spare)
	must(t, os.WriteFile(filepath.Join(w.work, "CLAUDE.md"), []byte("Be brief."), 0o600))
	_, used = w.opensOn(spare, "")
	expect(t, "a topic has a spare that started before CLAUDE.md was written", used, false)
	expect(t, "that spare has ended", syscall.Kill(spare.pid, 0) != nil, true)

	w.spare(spare)
	w.stop()
	w.noSpare()
	expect(t, "the topics' CLIs", len(w.panes()), 3)
}

func TestANewTopicUsesASpareOnlyWhileThatIsUpToDate(t *testing.T) {
	t.Parallel()
	usesASpareOnlyWhileItIsUpToDate(t, newWorld(t))
}

func TestANewTopicUsesASpareOfTheRealClaudeCode(t *testing.T) {
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", usesASpareOnlyWhileItIsUpToDate)
}

func TestASpareFollowsTheSettingsOutlivesAKillAndGivesWay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, settings{"maxLiveWorkers": 3}).start()
	first, _ := w.opensOn(pane{}, "")
	spare := w.spare()
	w.bots[0]["model"] = "another"
	w.saveBots()
	spare = w.spare(spare)
	w.kill()
	_, used := w.start().opensOn(spare, "")
	expect(t, "the spare is used after a kill", used, true)
	expect(t, "the model", w.lastRequest().Model, "another")

	spare = w.spare(spare)
	w.reply(first, "/cd "+t.TempDir()) // its CLI ends, and its next is not one that a spare could be
	w.bots[0]["maxLiveWorkers"] = 2
	w.saveBots()
	w.reply(first, "[[say mov]][[say ed]]")
	w.answer(first, "moved")
	w.noSpare()
	expect(t, "the topics' CLIs, of which none was suspended for the spare", len(w.panes()), 2)

	w.bots[0]["maxLiveWorkers"] = nil
	w.saveBots()
	w.spare(spare)
	w.bots[0]["spareClis"] = 0
	w.saveBots()
	w.noSpare()
}

func TestATopicWithAnotherRoleOrModelGetsNoSpare(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	first, _ := w.opensOn(pane{}, "")
	spare := w.spare()
	other := w.open("/model other")
	w.Wait(sim.Under(other), sim.FromBot)
	w.reply(other, "[[say ans]][[say wered]]")
	w.answer(other, "answered")
	expect(t, "the model", w.lastRequest().Model, "other")
	expect(t, "the spare", w.spare(), spare)

	w.commandAnswers(w.ann, first, "/role set You are a walrus.", "")
	_, used := w.opensOn(spare, "")
	expect(t, "a topic has a spare that started without its role", used, false)
	expectIn(t, fmt.Sprint(w.lastRequest()), "You are a walrus.")
}

func TestAGuestGetsOnlyAConfinedSpare(t *testing.T) {
	testtool.Need(t, "bwrap")
	t.Parallel()
	w := newWorld(t)
	bob := w.AddUser("Bob")
	w.Join(w.group, bob, w.ann)
	w.bots[0]["oncallChats"] = []settings{{"chatId": w.group.ID, "workingDir": w.work}}
	w.start().opensOn(pane{}, "")
	spare := w.spare()
	for _, wanted := range []bool{false, true} {
		topic := w.Say(bob, w.group, `@Claude [[run echo "in $BOTMUX_ROOT_MESSAGE_ID"; cat `+w.home+`/bots.json]] [[say tri]][[say ed]]`)
		w.answer(topic, "tried")
		seen := fmt.Sprint(w.lastRequest().Results)
		expectIn(t, seen, "in "+topic.ID)
		expect(t, "the guest has read a secret", strings.Contains(seen, w.bot.Secret), false)
		for _, s := range w.sessions() {
			if s.RootID == topic.ID {
				expect(t, "confined", s.Sandboxed, true)
				expect(t, "it has the spare", s.PID == spare.pid, wanted)
			}
		}
		spare = w.spare(spare)
	}
	_, used := w.opensOn(spare, "")
	expect(t, "an operator has the confined spare", used, false)
}
