package bot_test

import (
	"testing"
	"time"

	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/store/config"
)

func TestABotThatWasHandedWorkLeavesUnaddressedRepliesToTheFirst(t *testing.T) {
	w := newWorld(t)
	codex := w.AddBot("Codex")
	for _, app := range []*sim.App{w.Claude, codex} {
		w.Change(app, func(b *config.Bot) { b.MentionMode = config.MentionTopic })
	}
	w.Start(codex)
	opener := w.Say(w.Ann, w.Topics, "@Claude begin")
	w.Input(w.Claude, opener)
	w.Input(codex, w.Reply(w.Claude, opener, "@Codex review it"))
	w.Input(w.Claude, w.Reply(w.Ann, opener, "go on"))
	w.Input(codex, w.Reply(w.Ann, opener, "@Codex and you"))
	w.ExpectTexts("begin", "[from the bot Claude]\nreview it", "go on", "and you")

	alert := w.Say(codex, w.Topics, "@Claude look")
	w.Input(w.Claude, alert)
	w.Input(w.Claude, w.Reply(w.Ann, alert, "it is alone here"))
}

func TestABotsMessageThatCannotBeReadAgainHoldsItsTopicUpOnlyForAWhile(t *testing.T) {
	w := newWorld(t)
	outsider := w.AddApp("Alerts")
	w.Join(w.Topics, outsider, w.Ann)
	w.Start()
	w.Inject(sim.Fault{API: sim.Get, Status: 500})
	alert := w.Send(sim.Draft{From: outsider, Chat: w.Topics, Content: sim.Text("@Claude look"), At: time.Now().Add(-10 * time.Minute)})
	w.Input(w.Claude, w.Reply(w.Ann, alert, "@Claude what is this?"))
}

func TestAChainOfBotsStopsAtTheCapWithOneNotice(t *testing.T) {
	w := newWorld(t)
	codex := w.AddBot("Codex")
	w.Start(codex)
	opener := w.Say(w.Ann, w.Topics, "@Claude begin")
	w.Input(w.Claude, opener)
	for range topic.MaxChain/2 + 2 {
		w.Reply(w.Claude, opener, "@Codex yours")
		w.Reply(codex, opener, "@Claude yours")
	}
	w.Wait(sim.Under(opener), sim.Containing("turns in a row"))
	w.Inputs()
	w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude go on"))
	w.Input(codex, w.Reply(w.Claude, opener, "@Codex once more"))
	if inputs, notices := w.Inputs(), w.Messages(sim.Containing("turns in a row")); len(inputs) != topic.MaxChain+3 || len(notices) != 1 {
		t.Errorf("%d turns and %d notices", len(inputs), len(notices))
	}
}

func TestABotJoinsAnothersDirectoryUnlessItsSettingsSayNo(t *testing.T) {
	w := newWorld(t)
	codex, own := w.AddBot("Codex"), t.TempDir()
	w.Start(codex)
	for _, joins := range []bool{true, false} {
		w.Change(codex, func(b *config.Bot) { b.DefaultWorkingDir, b.SameDir = own, new(joins) })
		opener := w.Say(w.Ann, w.Topics, "@Claude first")
		first := w.Input(w.Claude, opener).Session.Dir
		if dir := w.Input(codex, w.Reply(w.Ann, opener, "@Codex second")).Session.Dir; dir != map[bool]string{true: first, false: own}[joins] {
			t.Errorf("with botToBotSameDir %v it starts in %s", joins, dir)
		}
	}
}
